"""Write an algorithm as the files that MaltParser takes."""

from typing import NamedTuple
from xml.etree import ElementTree

from arcbias.parsers.features.parser import SvmSettings
from arcbias.parsers.maltparser.features import feature_file

OPTIONS_FILE, FEATURES_FILE = "options.xml", "features.xml"


class Names(NamedTuple):
    """What MaltParser calls a system, the group of its options, and its origins."""

    algorithm: str
    family: str
    origins: dict[str, str]


_NIVRE = {"s": "Stack", "b": "Input"}
_COVINGTON = {"l": "Left", "r": "Right", "lc": "LeftContext", "rc": "RightContext"}
_STACK = {"s": "Stack", "n": "Lookahead", "swapped": "Input"}
NAMES = {
    "arc-standard": Names("nivrestandard", "nivre", _NIVRE),
    "arc-eager": Names("nivreeager", "nivre", _NIVRE),
    "covington": Names("covproj", "covington", _COVINGTON),
    "covington-np": Names("covnonproj", "covington", _COVINGTON),
    "swap-eager": Names("stackeager", "stack", _STACK),
    "stack-projective": Names("stackproj", "stack", _STACK),
    "swap-lazy": Names("stacklazy", "stack", _STACK),
    "planar": Names("planar", "planar", _NIVRE),
    "2-planar": Names("2planar", "planar", {**_NIVRE, "s": "ActiveStack", "i": "InactiveStack"}),
}


def maltparser_files(parser: SvmSettings, root_label: str | None) -> dict[str, str]:
    """For its options `-f` and `-F`. They cannot say that the root is on the right."""
    origins = NAMES[parser.system.name].origins
    return {
        OPTIONS_FILE: _option_file(parser, root_label),
        FEATURES_FILE: feature_file(parser.feature_model(), origins),
    }


def _option_file(parser: SvmSettings, root_label: str | None) -> str:
    names = NAMES[parser.system.name]
    switches = {"allow_root": parser.root == "left"} if "none" in parser.system.roots else {}
    switches |= {name: name in parser.options for name in parser.system.option_names}
    groups: dict[str, dict[str, str]] = {
        "input": {"format": "conllu"},
        "singlemalt": {"parsing_algorithm": names.algorithm},
        names.family: {name: str(is_on).lower() for name, is_on in switches.items()},
        "pproj": {
            "marking_strategy": parser.pseudo_projective,
            "covered_root": parser.covered_roots,
        },
        "graph": {"root_label": f"DEPREL={root_label}"} if root_label else {},
        "lib": {"options": f"-s_4_-c_{parser.c}"},
    }
    experiment = ElementTree.Element("experiment")
    container = ElementTree.SubElement(experiment, "optioncontainer")
    for name, options in groups.items():
        if options:
            group = ElementTree.SubElement(container, "optiongroup", groupname=name)
            for option, value in options.items():
                ElementTree.SubElement(group, "option", name=option, value=value)
    ElementTree.indent(experiment)
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(experiment, "unicode")}\n'
    )
