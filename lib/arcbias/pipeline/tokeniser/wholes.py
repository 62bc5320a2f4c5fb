"""What is one token in every language, though a treebank may have none to learn that from."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from unicodedata import normalize

import regex

from arcbias._core.errors import ArcbiasError

Span = tuple[int, int]

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts that put no spaces between words."""
NUMBER = re.compile(r"\d(?:[.,:\u066b\u066c]?\d)+")
"""A number or a time. Nothing cuts it, but it can be part of a longer token."""
_CLUSTER, _LONGEST_CLUSTER = regex.compile(r"\X"), 200
_DOMAINS = "com|org|net|edu|gov|info|io|eu|uk|de|fr|es|it|nl|ch|at|se|pl|cz|ru|ca|au|br|cn|jp"
"""Those by which a name with no `www.` is taken for an address."""
_SIGN_OF_ADDRESS = re.compile(rf"[:.@](?:(?<=:)//|(?<=[wW]{{3}}\.)|(?<=@)|(?:{_DOMAINS})\b)")
_SPACE = re.compile(r"[\s\u3002\uff0c]")
_NEAR, _LONGEST_ADDRESS = 100, 4000
_WORD = rf"[[\w\-]--[{UNSPACED}]]"
_OF_A_PATH = rf"[[!#-;=?-~\w]--[{UNSPACED}]]|(?<=[/=_\#(])[\w&&[{UNSPACED}]]++"
"""Prose in an unspaced script can follow an address at once, so such letters must start a part."""
_ADDRESS = regex.compile(
    rf"(?V1)(?<![[\w]--[{UNSPACED}]])(?:(?i:(?:https?|s?ftp|file)://|www\.)(?:{_OF_A_PATH})++"
    rf"|(?:mailto:)?(?=\w)(?:{_WORD}|[.+%'])++@{_WORD}++(?:\.{_WORD}++)+"
    rf"|(?=\w)(?:{_WORD}++\.)+(?<=\w\w\.)(?:{_DOMAINS})(?:\.[a-z]{{2}})?(?![\w@])(?:/(?:{_OF_A_PATH})*+)?)"
)
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_EMOJI = regex.compile(r"(?=\p{ExtPict}|\p{RI}|[#*0-9]\ufe0f?\u20e3)")
_SIGN_OF_EMOJI = re.compile("[\xa9\xae\u203c-\u3299\U0001f000-\U0001ffff]")
_OF_A_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]{{2}}")
_ALWAYS_APART = regex.compile(r"[\p{Terminal_Punctuation}\p{Ps}\p{Pe}\u2014\u2026]")


def addresses(text: str) -> Iterator[Span]:
    """Web and e-mail addresses, without the punctuation that follows them."""
    done = 0
    for sign in _SIGN_OF_ADDRESS.finditer(text):
        if sign.start() >= done:
            start = max(done, sign.start() - _NEAR, text.rfind(" ", done, sign.start()))
            done = match.start() if (match := _SPACE.search(text, sign.end())) else len(text)
            found = _ADDRESS.finditer(text, start, done) if done - start < _LONGEST_ADDRESS else ()
            yield from ((each.start(), each.start() + len(_trimmed(each[0]))) for each in found)


def _trimmed(address: str) -> str:
    """A last bracket stays if the address has opened it."""
    while (last := address[-1]) in ".,;:!?'*" or (
        last in _BRACKETS and address.count(_BRACKETS[last]) < address.count(last)
    ):
        address = address[:-1]
    return address


def emoji(text: str) -> Iterator[Span]:
    done = 0
    for sign in () if text.isascii() else _SIGN_OF_EMOJI.finditer(text):
        start = max(done, sign.start() - 2 * (sign[0] == "\u20e3"))
        if sign.start() >= done and _EMOJI.match(text, start):
            yield start, (done := end_of_cluster(text, start))


def end_of_cluster(text: str, start: int) -> int:
    """In the whole text, the search would count back through all flags before it."""
    cluster = _CLUSTER.match(text[start : start + _LONGEST_CLUSTER])
    return start + (cluster.end() if cluster else 1)


def new_signs(text: str, known: str) -> Iterator[tuple[Span, bool]]:
    """Runs of a sign that the treebank lacks, and whether each is a token.

    One inside a word, as in *R&D*, is none. Its span has the letters on both sides.
    """
    for match in _signs_but(known).finditer(text):
        start, end = match.span()
        is_inside = start > 0 and _OF_A_WORD.fullmatch(text[start - 1] + text[end : end + 1])
        if is_inside and not _ALWAYS_APART.match(match[0]):
            yield (start - 1, end + 1), False
        else:
            yield (start, end), True


@lru_cache(8)
def _signs_but(known: str) -> regex.Pattern[str]:
    others = "".join(f"\\U{ord(each):08X}" for each in f"{known}#@_")
    return regex.compile(rf"(?V1)([[\p{{P}}\p{{S}}]--[{others}]])\1*")


def abbreviation_pattern(entries: Iterable[str]) -> regex.Pattern[str] | None:
    """Each as it is written, or with a capital first. One with no full stop gets one at its end."""
    if isinstance(entries, str) or not all(isinstance(each, str) for each in entries):
        raise ArcbiasError('abbreviations should be a list of texts, such as ["Mr.", "e.g."]')
    own = [" ".join(each.split()) + "." * ("." not in each) for each in entries if each.strip()]
    return _pattern_of(frozenset(own)) if own else None


@lru_cache(8)
def _pattern_of(entries: frozenset[str]) -> regex.Pattern[str]:
    spellings = {
        normalize(form, own)
        for each in entries
        for own in (each, each[0].upper() + each[1:])
        for form in ("NFC", "NFD")
    }
    choices = (regex.escape(each, literal_spaces=True) for each in sorted(spellings, key=len)[::-1])
    either = "|".join(choices).replace(" ", r"\s+")
    return regex.compile(rf"(?<![\w.])(?:{either})(?:(?<!\w)|(?!\w))")
