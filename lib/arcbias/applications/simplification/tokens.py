"""A sentence as it is written, and its repair once words are gone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from arcbias.applications.fitting import key_of
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.applications.words import Word, fits


@dataclass(slots=True)
class Token:
    """One word, or several that are written as one."""

    form: str
    words: Sequence[Word]
    has_space: bool
    """After it."""


def text_of(tokens: Sequence[Token]) -> str:
    return "".join(token.form + _space_after(token) for token in tokens).rstrip(" ")


def _space_after(token: Token) -> str:
    return " " if token.has_space else ""


def with_removals_marked(tokens: Sequence[Token], gone: set[Word]) -> str:
    """The whole sentence, with what was removed as `[-this-]`."""
    pieces = []
    for is_gone, group in groupby(_split(tokens, gone), lambda token: token.words[0] in gone):
        run = list(group)
        pieces += [f"[-{text_of(run)}-]" if is_gone else text_of(run), _space_after(run[-1])]
    return "".join(pieces).rstrip(" ")


def repaired(tokens: Sequence[Token], gone: set[Word], rules: SimplificationRules) -> list[Token]:
    """The tokens that stay, with their spaces, spellings, contractions and capitals mended.

    That is done in place.
    """
    every = list(_split(tokens, gone))
    places = [place for place, token in enumerate(every) if token.words[0] not in gone]
    kept = [every[place] for place in places]
    _capitalise(every, places, kept)
    result = kept[:1]
    for (earlier, later), token in zip(pairwise(places), kept[1:], strict=True):
        last = result[-1]
        if later - earlier > 1:
            clings_left = token.words[0].is_punctuation and not every[later - 1].has_space
            clings_right = last.words[0].is_punctuation and not last.has_space
            last.has_space = not (clings_left or (clings_right and _opens(every, earlier)))
            last.form = _respelt(last, token, rules)
            if contraction := _contracted(last, token, rules):
                result[-1] = contraction
                continue
        result.append(token)
    result[-1].has_space = every[-1].has_space
    return result


def _split(tokens: Sequence[Token], gone: set[Word]) -> Iterator[Token]:
    """A contraction that loses some of its words comes apart."""
    for token in tokens:
        if len(token.words) == 1 or len({word in gone for word in token.words}) == 1:
            yield token
        else:
            yield from (Token(word.form, [word], True) for word in token.words[:-1])
            yield Token(token.words[-1].form, token.words[-1:], token.has_space)


def _opens(every: Sequence[Token], place: int) -> bool:
    """Whether a mark with no space after it belongs to what follows, as an opening bracket does."""
    return place == 0 or every[place - 1].has_space or every[place - 1].words[0].is_punctuation


def _capitalise(every: Sequence[Token], places: Sequence[int], kept: Sequence[Token]) -> None:
    """A word takes over the capital that began the sentence, or a quotation or question in it."""
    words = [(place, token) for place, token in zip(places, kept, strict=True) if _is_word(token)]
    for earlier, (later, token) in zip([-1, *dict(words)], words, strict=False):
        if later == earlier + 1:
            continue
        first = next(place for place in range(earlier + 1, later + 1) if _is_word(every[place]))
        is_name = every[first].words[0].upos == "PROPN" or every[first].form == "I"
        is_next = not any(first < place < later for place in places)
        began = earlier < 0 or (first > earlier + 1 and is_next and not is_name)
        is_capital = every[first].form[0].isupper() or (
            earlier < 0 and every[first].form[0].isdigit()
        )
        if first < later and began and is_capital and token.form[1:] == token.form[1:].lower():
            token.form = _capital(token.form)


def _respelt(token: Token, following: Token, rules: SimplificationRules) -> str:
    for spelling in rules.spellings:
        if key_of(token.form) == key_of(spelling.word) and fits(
            following.words[0], spelling.before
        ):
            return _cased_like(token.form, spelling.becomes)
    return token.form


def _contracted(first: Token, second: Token, rules: SimplificationRules) -> Token | None:
    """A capital on the second word is a name's, as in `de El Salvador`."""
    if form := rules.contractions.get(f"{key_of(first.form)} {second.form}"):
        return Token(_cased_like(first.form, form), [*first.words, *second.words], second.has_space)
    return None


def _is_word(token: Token) -> bool:
    return not token.words[0].is_punctuation


def _cased_like(model: str, form: str) -> str:
    return _capital(form) if model[0].isupper() else form


def _capital(form: str) -> str:
    return form[0].title() + form[1:]
