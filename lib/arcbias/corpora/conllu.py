"""Cut CoNLL-U into its documents, as text. Reading the sentences is left to the workers."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from arcbias.treebank import documents
from arcbias.treebank.documents import Passage, passages_of
from arcbias.treebank.lines import DECLARATION

NEW_DOCUMENT = r"#[ \t]*newdoc(?:[ \t]+id[ \t]*=(.*))?[ \t]*$"
_NEW_DOCUMENT = re.compile(NEW_DOCUMENT, re.MULTILINE)
_DECLARED = re.compile(f"(?m){DECLARATION}.*\n")
_BLANK_LINE = re.compile(r'\n[\t ,;"]*\n')


class Start(NamedTuple):
    """Where a document starts."""

    line: int
    is_marked: bool
    """Whether it has a `# newdoc`."""
    name: str | None


def passages_of_conllu(blocks: Iterable[str]) -> Iterator[tuple[Start, Passage, str]]:
    """From blocks of whole sentences. Each comes with the `# global.columns` in force before it."""
    declaration = ""
    for start, own in groupby(_by_document(blocks), itemgetter(0)):
        for passage in passages_of(map(itemgetter(1), own), None, _after_a_sentence):
            if re.search(r"(?m)^[^#\s]", passage.text):
                yield start, passage._replace(line=start.line + passage.line - 1), declaration
            if "global.columns" in passage.text:
                declaration = [declaration, *_DECLARED.findall(passage.text)][-1]


def _by_document(blocks: Iterable[str]) -> Iterator[tuple[Start, str]]:
    start, line = Start(1, False, None), 1
    for block in blocks:
        block, done = block.removeprefix("\ufeff"), 0
        for mark in _NEW_DOCUMENT.finditer(block) if "newdoc" in block else ():
            if not mark.start() or block[mark.start() - 1] in "\n\ufeff":
                first = max(done, _first_comment(block, mark.start()))
                yield start, block[done:first]
                line, done = line + block.count("\n", done, first), first
                start = Start(line, True, (mark[1] or "").strip() or None)
        yield start, block[done:]
        line += block.count("\n", done)


def _first_comment(text: str, place: int) -> int:
    """Where the comments start that stand directly above a place."""
    place = text.rfind("\n", 0, place) + 1
    while place and text[above := text.rfind("\n", 0, place - 1) + 1] == "#":
        place = above
    return place


def _after_a_sentence(text: str, start: int) -> int | None:
    blank = _BLANK_LINE.search(text, start + documents.PASSAGE)
    return blank.end() if blank and blank.end() < len(text) else None
