"""The steps of the search, in order."""

from typing import Any

from arcbias.tools.optimize.edits import Step
from arcbias.tools.optimize.job import Phase
from arcbias.tools.optimize.proposals import (
    additions,
    forms_with_tags,
    other_options,
    position_by_position,
    removals,
    root_labels,
    schemes,
    settings,
    values,
    window,
    with_perceptron,
)

# With the root on the left, arc-eager would lose before its options had their turn.
_PROJECTIVE: list[dict[str, Any]] = [
    *({"system": name} for name in ("stack-projective", "covington", "arc-standard", "planar")),
    {"system": "arc-eager", "root": "none"},
]
_NON_PROJECTIVE: list[dict[str, Any]] = [
    *({"system": name} for name in ("covington-np", "swap-lazy", "swap-eager", "2-planar")),
    *({**choice, "pseudo_projective": "head"} for choice in _PROJECTIVE),
    {"system": "arc-eager", "root": "left", "pseudo_projective": "head"},
]

_UNDER_A_BEAM: list[dict[str, Any]] = [
    {"system": "swap-lazy", "pseudo_projective": "none"},
    {"system": "stack-projective"},
]

STEPS: dict[Phase, list[Step]] = {
    "data": [
        Step("root label", root_labels, "root labels", is_choice=True),
        Step(
            "covered roots",
            values("covered_roots", "left", "right", "head"),
            "covered roots",
            is_choice=True,
        ),
    ],
    "algorithm": [
        Step("projective systems", settings(*_PROJECTIVE), "few crossing arcs", is_choice=True),
        Step("non-projective systems", settings(*_NON_PROJECTIVE), "crossing arcs", is_choice=True),
        Step("options", other_options),
        Step("lifting scheme", schemes, "crossing arcs", is_choice=True),
    ],
    "features": [
        # By what a trial gains on average, so that a small budget is spent well.
        Step("morphology", position_by_position("split(feats(_))")),
        Step("the other tags", position_by_position("{other}(_)")),
        Step("lemmas", position_by_position("lemma(_)")),
        Step("tags to the right", window("{tag}", "right"), is_choice=True),
        Step("forms to the left", window("form", "left"), is_choice=True),
        Step(
            "forms of dependents",
            additions(
                "form(ldep({a})) form(rdep({a})) form(ldep({b})) form(rdep({b}))"
                " form(ldep({b}))+{tag}({a})+{tag}({b}) form(ldep({a}))+{tag}({a})+{tag}({b})"
            ),
        ),
        Step(
            "forms of neighbours",
            additions("form(pred({a})) form(succ({a})) form(pred({b})) form(succ({b}))"),
        ),
        Step(
            "tags of dependents",
            additions(
                "{tag}(ldep({a})) {tag}(rdep({a})) {tag}(ldep({b})) {tag}(rdep({b}))"
                " {tag}(head({a}))"
            ),
        ),
        Step("tags to the left", window("{tag}", "left"), is_choice=True),
        Step("forms with tags", forms_with_tags),
        Step("fewer relations and conjunctions", removals),
        Step(
            "both targets with a dependent",
            additions(
                "{tag}({a})+{tag}({b})+deprel(ldep({a})) {tag}({a})+{tag}({b})+deprel(rdep({a}))"
                " {tag}({a})+{tag}({b})+deprel(ldep({b})) {tag}({a})+{tag}({b})+deprel(rdep({b}))"
            ),
        ),
        Step(
            "both targets together",
            additions(
                "feats({a})+feats({b}) feats({a})+{tag}({b}) {tag}({a})+feats({b})"
                " {other}({a})+{other}({b}) lemma({a})+{tag}({b}) {tag}({a})+lemma({b})"
            ),
        ),
        Step(
            "tags of neighbours",
            additions("{tag}(pred({a})) {tag}(succ({a})) {tag}(pred({b})) {tag}(succ({b}))"),
        ),
        Step("distance", additions("distance({a},{b}) distance({a},{b})+{tag}({a})+{tag}({b})")),
        Step("forms to the right", window("form", "right"), is_choice=True),
        Step("cost of an error", values("c", 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8), is_choice=True),
    ],
}

AFTER_ACCURATE = [
    Step("system under a beam", with_perceptron(*_UNDER_A_BEAM), is_choice=True),
    Step("beam", values("beam", 16), is_choice=True),
]
"""The search ends by trying the algorithm `accurate`. These follow, if that has won."""
