"""Which words of a sentence go: optional complements, and the punctuation that only they needed."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from arcbias._core.jit import Flags
from arcbias.applications.fitting import Fitting
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.applications.words import Word, fits


def is_optional(rules: SimplificationRules, fitting: Fitting) -> Flags:
    return fitting.of(rules.prune) & ~fitting.of(rules.keep)


def pruned(sentence: Sequence[Word], rules: SimplificationRules) -> set[Word]:
    """The chosen words go with their subtrees.

    Punctuation goes by its place in the text, as treebanks attach it in many ways.
    """
    gone: set[Word] = set()
    for word in sentence:
        if word.is_chosen and word.head and word not in gone:
            gone.update([each for each in word.subtree() if not each.is_punctuation])
    if not gone or all(word in gone or word.is_punctuation for word in sentence):
        return set()
    partners = _partners(sentence, rules.pairs)
    runs = groupby(sentence, lambda word: word in gone or word.is_punctuation)
    gaps = [gap for _, run in runs if not gone.isdisjoint(gap := list(run))]
    idle = [mark for gap in gaps for mark in _idle_marks(gap, gone, partners, rules)]
    return gone.union(mark for mark in idle if mark.head)


def _partners(sentence: Sequence[Word], pairs: Sequence[str]) -> dict[Word, Word]:
    """The other half of each bracket, quotation mark and the like that has one."""
    partners, marks = {}, [word for word in sentence if word.is_punctuation]
    forms = {word.form for word in marks}
    for opening, closing in map(str.split, pairs):
        unclosed: list[Word] = []
        for word in marks if opening in forms else ():
            if word.form == closing and unclosed:
                partners[word] = unclosed.pop()
                partners[partners[word]] = word
            elif word.form == opening:
                unclosed.append(word)
    return partners


def _idle_marks(
    gap: list[Word], gone: set[Word], partners: dict[Word, Word], rules: SimplificationRules
) -> Iterator[Word]:
    """A gap is all between two words that stay, or between one and the sentence's edge."""
    before, after = gap[0].neighbour(-1), gap[-1].neighbour(1)
    words = [word for word in gap if word in gone]
    if not (marks := [word for word in gap if word not in gone]):
        return iter(())
    halves = {half for pair in rules.pairs for half in pair.split()} - set(rules.separators)
    staying, separators = [], []
    for mark in marks:
        is_inside = words[0].index < mark.index < words[-1].index
        if mark in partners:
            # A pair goes if nothing that stays is in it.
            staying += [mark] if partners[mark] not in marks else []
        elif mark.form in (*rules.separators, *rules.stops):
            separators += [] if is_inside else [mark]
        elif mark.form in halves or not (
            is_inside or (before is None and mark.index > words[0].index)
        ):
            staying.append(mark)
    # No separator stands just inside a pair, or before a full stop.
    for mark in staying:
        side = 1 if partners.get(mark, mark).index > mark.index else -1
        separators = [each for each in separators if (each.index - mark.index) * side < 0]
    if before and after and separators:
        staying += _needed(separators, words, before, after, gone, rules)[:1]
    return (mark for mark in marks if mark not in staying)


def _needed(
    separators: list[Word],
    words: list[Word],
    before: Word,
    after: Word,
    gone: set[Word],
    rules: SimplificationRules,
) -> list[Word]:
    """A comma stays if the phrase that it closes or opens does, and a stop always."""
    strong = [mark for mark in separators if mark.form in rules.stops]
    closes = any(
        fits(phrase, rules.set_off) and _was_opened(phrase, rules)
        for phrase in _phrases_ending(before, 1, gone)
    )
    opened = [each for each in _phrases_ending(after, -1, gone) if fits(each, rules.set_off)]
    # If the words that went were its first, the phrase's comma is before them.
    began_it = any(each in opened for each in words[0].ancestors())
    needed = (
        mark
        for mark in separators
        if closes or (opened and (mark.index < words[0].index) == began_it)
    )
    return strong or list(needed)


def _phrases_ending(word: Word, side: int, gone: set[Word]) -> Iterator[Word]:
    """The heads of the phrases that now have this word at their right (1) or left (-1) edge."""
    for head in (word, *word.ancestors()):
        kept = (each for each in head.subtree() if each not in gone and not each.is_punctuation)
        if any((each.index - word.index) * side > 0 for each in kept):
            return
        yield head


def _was_opened(phrase: Word, rules: SimplificationRules) -> bool:
    """Whether it comes before its head, or has a separator before it."""
    first = min(
        (each for each in phrase.subtree() if not each.is_punctuation), key=lambda each: each.index
    )
    previous = first.neighbour(-1)
    is_fronted = phrase.head is not None and phrase.index < phrase.head.index
    return is_fronted or (previous is not None and previous.form in rules.separators)
