"""The kinds of proposal that steps are made of. Features are templates for `Standing.filled`."""

from collections.abc import Mapping
from typing import Any

from arcbias.tools.optimize.edits import (
    Chain,
    Edit,
    Proposals,
    Standing,
    is_svm,
    parser_of,
    switches_of,
)

_SIDES = ("left", "right")
_MOST_POSITIONS = 3


def settings(*choices: Mapping[str, Any]) -> Proposals:
    return lambda standing: [[Edit(choice)] for choice in choices]


def with_perceptron(*choices: Mapping[str, Any]) -> Proposals:
    """Settings that the SVM has had its turn with."""
    return lambda standing: settings(*choices)(standing) if not is_svm(standing.algorithm) else []


def values(key: str, *choices: Any) -> Proposals:
    return settings(*({key: choice} for choice in choices))


def additions(templates: str) -> Proposals:
    return lambda standing: [[Edit(add=(text,))] for text in standing.filled(templates).split()]


def position_by_position(template: str) -> Proposals:
    """`_` stands for the address."""
    return lambda standing: [
        [
            Edit(add=(standing.filled(template).replace("_", address),))
            for address in standing.outwards(side)[: _MOST_POSITIONS + 1]
        ]
        for side in _SIDES
    ]


def window(attribute: str, side: str) -> Proposals:
    """Drop the outermost position with its n-grams, or else extend the window."""

    def propose(standing: Standing) -> list[Chain]:
        atoms = [f"{standing.filled(attribute)}({each})" for each in standing.outwards(side)]
        features = parser_of(standing.algorithm).feature_texts()
        width = max((place + 1 for place, atom in enumerate(atoms) if atom in features), default=0)
        outermost = tuple(
            text for text in features if width and atoms[width - 1] in text.split("+")
        )
        wider = [Edit(add=(atom,)) for atom in atoms[width : width + _MOST_POSITIONS]]
        return [[Edit(drop=outermost)], wider]

    return propose


def root_labels(standing: Standing) -> list[Chain]:
    return values("root_label", *standing.survey.root_labels)(standing)


def other_options(standing: Standing) -> list[Chain]:
    others = {"left": "none", "none": "left", "right": "left", True: False, False: True}
    return [[Edit({key: others[own]})] for key, own in switches_of(standing.algorithm).items()]


def schemes(standing: Standing) -> list[Chain]:
    if not parser_of(standing.algorithm).system.projective:
        return []
    return values("pseudo_projective", "baseline", "head", "path", "head+path")(standing)


def removals(standing: Standing) -> list[Chain]:
    features = parser_of(standing.algorithm).feature_texts()
    return [[Edit(drop=(text,))] for text in features if "deprel" in text or "+" in text]


def forms_with_tags(standing: Standing) -> list[Chain]:
    forms = (
        text
        for text in parser_of(standing.algorithm).feature_texts()
        if text.startswith("form(") and "+" not in text
    )
    templates = (f"{form}+{{tag}}({{{target}}})" for form in forms for target in "ab")
    return additions(" ".join(templates))(standing)
