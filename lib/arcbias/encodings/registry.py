"""Find an encoding by its name or its file, and tell it from a transition system."""

from os import PathLike

from arcbias._core.user_code import UserFile, names_python_file
from arcbias.encodings.coding import coder_of
from arcbias.encodings.contract import check_contract
from arcbias.encodings.encoding import Encoding
from arcbias.encodings.shipped.bits import FOUR_BIT, SEVEN_BIT
from arcbias.encodings.shipped.brackets import BRACKETS
from arcbias.encodings.shipped.hexatags import HEXATAGS
from arcbias.encodings.shipped.positions import ABSOLUTE, RELATIVE, TAG_RELATIVE
from arcbias.systems.definitions import Definition, Registry
from arcbias.systems.registry import SYSTEMS
from arcbias.systems.system import System

SHIPPED_ENCODINGS = {
    each.name: each
    for each in (ABSOLUTE, RELATIVE, TAG_RELATIVE, BRACKETS, FOUR_BIT, SEVEN_BIT, HEXATAGS)
}
ENCODINGS = Registry(Encoding, "encoding", SHIPPED_ENCODINGS, check_contract)

SpellingLike = System | Encoding | str | PathLike[str]
"""What the key `system` takes."""


def check_encoding(encoding: Encoding | str | PathLike[str]) -> None:
    """Test an encoding, and raise ArcbiasError with the first fault that is found.

    It encodes every tree of up to five words, and some longer ones. Each tree of the encoding's
    class must come back from its labels, and each of those must be permitted at its place. Other
    trees, and labels that spell no tree, must raise no error. Lastly the functions must compile.

    arcbias runs this test by itself before it first uses an encoding of yours.
    """
    ENCODINGS.check(found := ENCODINGS.find(encoding))
    coder_of(found)


def find_spelling(given: SpellingLike) -> System | Encoding:
    """A transition system or an encoding."""
    if names_python_file(given):
        is_encoding = UserFile.at(str(given)).value("ENCODING") is not None
    elif isinstance(given, str):
        is_encoding = not SYSTEMS.ships(given) and (
            ENCODINGS.ships(given) or given in ENCODINGS.names()
        )
    else:
        is_encoding = isinstance(given, Encoding)
    return ENCODINGS.find(given) if is_encoding else SYSTEMS.find(given)


def ensure_checked(spelling: System | Encoding) -> None:
    if isinstance(spelling, Encoding):
        ENCODINGS.ensure_checked(spelling)
    else:
        SYSTEMS.ensure_checked(spelling)


def is_shipped(spelling: Definition) -> bool:
    return SYSTEMS.is_shipped(spelling) or ENCODINGS.is_shipped(spelling)
