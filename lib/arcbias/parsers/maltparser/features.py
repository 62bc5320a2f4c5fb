"""Write a feature model in MaltParser's notation."""

from collections.abc import Mapping, Sequence
from functools import reduce

from arcbias.systems.features import DEPENDENTS, DISTANCES, SPLIT, Address, Atom, Feature, Link

_COLUMNS = {"upos": "UPOSTAG", "xpos": "XPOSTAG"}


def feature_file(features: Sequence[Feature], origins: Mapping[str, str]) -> str:
    """The XML that MaltParser's option `-F` takes. `origins` has its name for each of ours."""
    lines = "".join(
        f"    <feature>{_feature(feature, origins)}</feature>\n" for feature in features
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<featuremodels>\n  <featuremodel name="arcbias">\n{lines}'
        "  </featuremodel>\n</featuremodels>\n"
    )


def is_expressible(feature: Feature, origins: Mapping[str, str]) -> bool:
    """Whether MaltParser has all its attributes and addresses."""
    addresses = [end for atom in feature for end in (atom.address, atom.other) if end]
    return all(
        not atom.is_derived and atom.attribute not in DEPENDENTS for atom in feature
    ) and all(
        end.origin in origins and {Link.LDEP2, Link.RDEP2}.isdisjoint(end.steps)
        for end in addresses
    )


def _feature(feature: Feature, origins: Mapping[str, str]) -> str:
    atoms = (_atom(atom, origins) for atom in feature)
    return reduce(lambda first, second: f"Merge({first}, {second})", atoms)


def _atom(atom: Atom, origins: Mapping[str, str]) -> str:
    address = _address(atom.address, origins)
    if atom.other and atom.attribute == "arc":
        return f"OutputArc(HEAD, {address}, {_address(atom.other, origins)})"
    if atom.other:
        return (
            f"Distance({address}, {_address(atom.other, origins)}, {'|'.join(map(str, DISTANCES))})"
        )
    if not atom.column:
        return f"OutputColumn(DEPREL, {address})"
    value = f"InputColumn({_COLUMNS.get(atom.column, atom.column.upper())}, {address})"
    return rf"Split({value}, \|)" if atom.attribute == SPLIT else value


def _address(address: Address, origins: Mapping[str, str]) -> str:
    text = f"{origins[address.origin]}[{address.position}]"
    for step in address.steps:
        text = f"{step.name.lower()}({text})"
    return text
