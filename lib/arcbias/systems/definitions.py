"""What a transition system and an encoding share: each is written once, and found by its name."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from arcbias._core.code_digests import code_digest
from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.libraries import installed, installed_names
from arcbias._core.user_code import UserFile, names_python_file, place_of


class ContractError(ArcbiasError):
    """A way in which a system or an encoding breaks its contract."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Definition:
    """A way to spell a tree."""

    noun: ClassVar[str]
    """What messages call it. A file defines it under this name in capitals."""
    compiled_rule: ClassVar[str]
    """What its functions may do, for the message about one that does not compile."""

    name: str = field(kw_only=False)
    """What results and models call it. The shipped names are taken."""
    reference: str | None = field(default=None, init=False)
    """The name or the path under which it was found, unless it was given as an object."""
    _find_again: Callable[[], "Definition"] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not re.fullmatch(r"\w[\w+-]*", self.name):
            self._refuse("its name should be made of letters, digits, - and +")

    def _refuse(self, fault: str | None) -> None:
        if fault:
            raise ArcbiasError(f"the {self.noun} {self.name}: {fault}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Definition) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker finds it again by itself, and checks that it has found the same."""
        if self._find_again:
            return _found, (self._find_again, {}, self.digest)
        return _found, (type(self), self._parts, self.digest)

    def found_as(self, reference: str, find_again: Callable[[], "Definition"]) -> Self:
        """A copy that knows where it came from."""
        copy = replace(self)
        vars(copy).update(reference=reference, _find_again=find_again)
        return copy

    @cached_property
    def digest(self) -> str:
        """A hash of its code and all its fields, for the keys of tasks and of compiled code."""
        return code_digest(*self._parts.values())

    @property
    def fingerprint(self) -> list[str]:
        return [self.name, self.digest]

    @property
    def option_names(self) -> list[str]:
        return []

    @property
    def _parts(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self) if each.init}

    @contextmanager
    def explaining_compilation(self) -> Iterator[None]:
        """Numba's own account of a function that it cannot compile runs to pages."""
        from numba.core.errors import NumbaError, UnsupportedBytecodeError

        try:
            yield
        except (NumbaError, UnsupportedBytecodeError) as error:
            text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
            own = Path(__file__).parents[1]
            places = (
                f"{Path(file).name}:{line}"
                for file, line in re.findall(r'File "([^"]+)", line (\d+)', text)
                if not Path(file).resolve().is_relative_to(own) and "numba" not in Path(file).parts
            )
            first = next(each for each in self._parts.values() if hasattr(each, "__code__"))
            raise ArcbiasError(
                f"{next(places, place_of(first))}: a step of {self.name} does not compile:"
                f" {_innermost_cause(text)}. {self.compiled_rule}"
            ) from None


Kind = TypeVar("Kind", bound=Definition)


class Registry(Generic[Kind]):
    """The definitions of one kind: shipped, installed, or in a user's file."""

    def __init__(
        self,
        kind: type[Kind],
        title: str,
        shipped: Mapping[str, Kind],
        test: Callable[[Kind], None],
    ) -> None:
        self._kind, self._title, self._shipped, self._test = kind, title, shipped, test
        self._passed = {each.digest for each in shipped.values()}

    def find(self, given: Definition | str | PathLike[str]) -> Kind:
        """By its name, or by the path of the Python file that defines it."""
        if isinstance(given, self._kind):
            return self._unreserved(given)
        if names_python_file(given):
            return self._unreserved(_in_file(self._kind, UserFile.at(str(given))))
        return self.named(given.name if isinstance(given, Definition) else str(given))

    def named(self, name: str) -> Kind:
        """A shipped or an installed one. No file is run for it, so the name may be anyone's."""
        if name in self._shipped:
            return self._shipped[name]
        if name not in self.names():
            hint = ", or give the path of a .py file"
            raise ArcbiasError(f"{unknown(self._title, name, self.names())}{hint}")
        return _installed(self._kind, name)

    def names(self) -> list[str]:
        """The shipped names, and those that installed packages offer."""
        return list(dict.fromkeys([*self._shipped, *installed_names(_group_of(self._kind))]))

    def ships(self, name: str) -> bool:
        return name in self._shipped

    def is_shipped(self, own: Definition) -> bool:
        return self._shipped.get(own.name) == own

    def check(self, own: Kind) -> None:
        """Run the contract test."""
        self._test(own)
        self._passed.add(own.digest)

    def ensure_checked(self, own: Kind) -> None:
        """Run the contract test, unless this code has passed it here or in another process."""
        if own.digest in self._passed:
            return
        from arcbias._core.compiler import kernel_folder

        if not (mark := kernel_folder() / f"{own.digest}.passed").exists():
            self._test(own)
            with suppress(OSError):
                mark.parent.mkdir(parents=True, exist_ok=True)
                mark.touch()
        self._passed.add(own.digest)

    def _unreserved(self, own: Kind) -> Kind:
        if own.name in self._shipped and not self.is_shipped(own):
            raise ArcbiasError(
                f"{own.name} is the name of a shipped {own.noun}; give yours another"
            )
        return own


def _group_of(kind: type[Definition]) -> str:
    """That of its entry points."""
    return f"arcbias.{kind.noun}s"


def _in_file(kind: type[Kind], file: UserFile) -> Kind:
    own: Kind = file.defined(kind.noun.upper(), kind)
    return own.found_as(str(file.path), partial(_in_file, kind, file))


def _installed(kind: type[Kind], name: str) -> Kind:
    own = installed(_group_of(kind), name)
    if not isinstance(own, kind) or own.name != name:
        raise ArcbiasError(
            f"the entry point {name} should lead to an arcbias.{kind.__name__} of that name"
        )
    return own.found_as(name, partial(_installed, kind, name))


def _found(
    find: Callable[..., Definition], arguments: Mapping[str, Any], digest: str
) -> Definition:
    own = find(**arguments)
    if own.digest != digest:
        raise ArcbiasError(f"a worker has other code for the {own.noun} {own.name} than the run")
    return own


def _innermost_cause(text: str) -> str:
    report = re.split(r"Failed in nopython mode pipeline \(step: .*\)", text)[-1]
    first = re.split(r"\n\s*\n|\n\s*During|\. ", report.strip())[0]
    return " ".join(first.split())[:200].rstrip(".:")
