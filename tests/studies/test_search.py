"""The search, with a judge that trains nothing."""

import math

import pytest

from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.registry import SHIPPED
from arcbias.tools.optimize.edits import Edit, Standing, Step
from arcbias.tools.optimize.phases import STEPS
from arcbias.tools.optimize.proposals import additions, values, window
from arcbias.tools.optimize.search import Search
from arcbias.tools.optimize.survey import Survey

RICH = Survey(100, 1000, 10, 5, ["root", "punct"], {})


def finished(rounds):
    """What a generator returns."""
    while True:
        try:
            next(rounds)
        except StopIteration as end:
            return end.value


def searching(worth, system="arc-eager", relaxed=False, budget=math.inf, survey=RICH):
    """`worth` has what each feature adds, or is a function of the algorithm."""

    def score(algorithm):
        if callable(worth):
            return worth(algorithm)
        return sum(worth.get(text, 0) for text in algorithm.parser.feature_texts())

    def judge(algorithms):
        yield []
        return [{"las": score(each)} for each in algorithms]

    search = Search(
        judge,
        lambda made: budget - made,
        survey,
        "las",
        relaxed,
    )
    finished(search.impose("start", "", Algorithm.of(system)))
    return search


def kept(search):
    return [trial.change for trial in search.trials[1:] if trial.kept]


@pytest.mark.parametrize(
    ("relaxed", "changes"),
    [(False, ["add upos(b4)"]), (True, ["add upos(b4)", "add upos(b6)"])],
)
def test_greedy_stops_at_a_rejection_and_relaxed_goes_on(relaxed, changes):
    worth = {"upos(b3)": 1, "upos(b4)": 1, "upos(b5)": 0.05, "upos(b6)": 1, "upos(b7)": 1}
    search = searching(worth, relaxed=relaxed)
    finished(search.take(Step("", window("upos", "right"), is_choice=True)))
    assert kept(search) == changes


def test_a_window_loses_its_outermost_position_if_that_costs_nothing():
    search = searching({}, "swap-lazy")
    finished(search.take(Step("", window("upos", "left"), is_choice=True)))
    assert kept(search) == ["drop upos(s2), drop upos(s2)+upos(s1)+upos(s0)"]


def test_what_gains_alone_is_tried_again_on_top_of_the_best():
    def worth(algorithm):
        features = algorithm.parser.feature_texts()
        return max(("lemma(s0)" in features) * 2, "xpos(s0)" in features) + (
            "feats(s0)" in features
        )

    search = searching(worth)
    finished(search.take(Step("", additions("xpos({a}) lemma({a}) feats({a})"))))
    assert kept(search) == ["add lemma(s0)", "add feats(s0)"]
    assert search.best.scores == {"las": 3}


@pytest.mark.parametrize(
    ("system", "edit", "least"),
    [
        ("arc-eager", Edit(drop=("upos(s0)",)), 0),
        ("arc-eager", Edit(add=("lemma(s0)",)), 0.051),
        ("arc-eager", Edit({"root": "none"}), 0.001),
        ("covington", Edit({"root": "none"}), 0.051),
        ("covington", Edit({"c": 0.2}), 0.001),
    ],
)
def test_what_an_edit_must_gain(system, edit, least):
    algorithm = Algorithm.of(system)
    assert edit.is_worth(least, algorithm)
    assert not edit.is_worth(least - 0.001, algorithm)


def test_a_budget_keeps_the_best_of_what_it_allows():
    search = searching(lambda algorithm: algorithm.parser.c, budget=3)
    step = Step("", values("c", 0.2, 0.4, 0.8), is_choice=True)
    assert finished(search.take(step)) == finished(search.take(step)) == "the budget was spent"
    assert (len(search.trials), search.best.algorithm.parser.c) == (3, 0.4)


def test_steps_on_an_empty_column_are_left_out():
    idle = {name: f"{name} is empty" for name in ("form", "lemma", "xpos", "feats")}
    search = searching({}, survey=RICH._replace(idle_columns=idle))
    reasons = {step.title: finished(search.take(step)) for step in STEPS["features"]}
    assert (reasons["lemmas"], reasons["morphology"]) == ("lemma is empty", "feats is empty")
    assert not [trial for trial in search.trials if any(name in trial.change for name in idle)]


@pytest.mark.parametrize("system", SHIPPED)
def test_every_feature_that_a_step_proposes_is_one_of_the_system(system):
    algorithm = Algorithm.of(system)
    for step in STEPS["features"]:
        edits = [edit for line in step.propose(Standing(algorithm, RICH)) for edit in line]
        assert any(edit.applied(algorithm) for edit in edits), step.title
        for edit in edits:
            algorithm.changed(features=["default", *edit.add])


@pytest.mark.parametrize(("share", "systems"), [(0, 5), (10, 9), (16, 9)])
def test_the_share_of_crossing_trees_decides_what_is_tried(share, systems):
    search = searching({}, survey=RICH._replace(nonprojective_trees=share))
    for step in STEPS["algorithm"][:2]:
        finished(search.take(step))
    tried = [trial.algorithm for trial in search.trials]
    assert len({each.parser.system for each in tried}) == systems
    is_plain = [
        each.parser.pseudo_projective == "none" for each in tried[1:] if each.group == "projective"
    ]
    assert set(is_plain) == {0: {True}, 10: {True, False}, 16: {False}}[share]
