"""The errors that a user can cause, and the wording that their messages share."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path


class ArcbiasError(ValueError):
    """A fault in the input or the surroundings. Its message is all that the user needs."""


class TreebankError(ArcbiasError):
    """A treebank that cannot be read. `line` counts from 1, and is None if no line is to blame."""

    def __init__(self, path: Path | None, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path = path
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


def unknown(what: str, name: object, valid: Iterable[str]) -> ArcbiasError:
    """The error for a mistyped name, which lists the valid ones."""
    names = list(valid)
    lowered = {each.lower(): each for each in names}
    close = get_close_matches(str(name).lower(), lowered, n=1)
    hint = f" (did you mean {lowered[close[0]]!r}?)" if close else ""
    return ArcbiasError(f"unknown {what} {name!r}{hint}; choose from: {', '.join(names)}")


def cause_of(error: BaseException) -> str:
    """What to tell the user of any error."""
    if isinstance(error, MemoryError):
        return f"out of memory{f' ({error})' if str(error) else ''}; allow more, or use less data"
    return str(error) if isinstance(error, ArcbiasError) else f"{type(error).__name__}: {error}"


def public_address(address: str) -> str:
    """With no password and no query, even if their characters were not escaped."""
    scheme, _, rest = address.partition("//")
    place = re.split("[?#]", rest)[0]
    # After a ?, an @ may as well end a password as belong to the query.
    return f"{scheme}//{'...' if '@' in rest[len(place) :] else place.rpartition('@')[2]}"


def without_secrets(text: str) -> str:
    """A message that may quote an address, with no password and no query."""
    return re.sub(r"(/[^\s?#]*)[?#][^\s'\"]*", r"\1", re.sub(r"//[^?]*@", "//", text))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """A number with its noun: `1 word`, `1,200 words`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def skipped_note(sentences: int) -> str:
    """What a result's line ends with if sentences were left out of it."""
    return f"; skipped {counted(sentences, 'broken sentence')}" if sentences else ""
