import json
import random
import shutil
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import pytest
from scipy import stats

import arcbias
from arcbias.engine.stored_run import Focus
from arcbias.reports.run import Run
from arcbias.statistics.intervals import findings
from arcbias.studies.experiments.pages.word_order import PAGE
from tests.drawing.browser import opened
from tests.support import (
    HOSTILE,
    UNDRAWN,
    all_tables,
    assert_same_tables,
    made_up_text,
    manifest,
    sentence,
    table,
    write,
    write_languages,
)

QUICK = {
    "root-position": ['algorithms=["arc-eager", "mst"]'],
    "homogeneity": ["parts=4"],
    "sentence-length": ["groups=4"],
    "learning-curves": ["steps=3", 'algorithms=["arc-eager", "covington", "mst"]'],
    "n-version": ["candidates=4", "min_sentences=3"],
    "word-order": ['algorithms=["arc-eager", "covington"]', 'orders=["mirrored", "heads-last"]'],
}


@pytest.fixture
def experiment(cli, scheduler, tmp_path):
    """Run one on the folder `ud`, into `out/NAME`, undrawn. Gives a reader of its tables."""
    write_languages(tmp_path / "ud", {"Aa-One": 70})

    def call(name, *settings, out=None, code=0):
        out = out or f"out/{name}"
        assignments = [
            part
            for each in ("min_train_words=300", *QUICK[name], *settings)
            for part in ("--set", each)
        ]
        places = ["--treebanks", "ud", "--cache", "cache", "--cluster", scheduler, "--out", out]
        with mock.patch(*UNDRAWN):
            call.result = cli("run", name, *places, *assignments)
        assert call.result.code == code, call.result.err
        return lambda wanted: table(wanted, out)

    return call


def split(name):
    return Path(f"ud/UD_Aa-One/xx-ud-{name}.conllu")


def effect(tables, name, measure="LAS"):
    return tables("effects").filter(effect=name, measure=measure)["value"].item()


@pytest.mark.parametrize("name", QUICK)
def test_each_gives_a_page_and_leaves_small_treebanks_out(name, experiment, cli, browser):
    write_languages(Path("ud"), {HOSTILE[1]: 60, "Tiny-One": 5})
    tables = experiment(name)
    ((treebank, status, reason),) = tables("skipped")["treebank", "status", "reason"].rows()
    assert (treebank, status, "it needs 300" in reason) == ("Tiny-One", "excluded", True)
    assert set(tables("findings")["over"]) == {"treebanks"}
    assert "On 2 treebanks" in experiment.result.out
    assert cli("report", f"out/{name}").code == 0
    with opened(browser, Path(f"out/{name}/report.html")) as page:
        assert page.locator("figure svg").count() >= 2
        assert "Tiny-One" in page.inner_text("body")
    first = all_tables(f"out/{name}")
    experiment(name, out="again")
    assert manifest("again")["tasks"]["computed"] == 0
    assert_same_tables(first, all_tables("again"))

    experiment(name, "min_train_words=100000", out="empty")
    assert "No treebank took part" in experiment.result.out
    assert {name: each.schema for name, each in all_tables("empty").items()} == {
        name: each.schema for name, each in first.items()
    }
    assert cli("report", "empty").code == 0


@pytest.mark.parametrize("name", QUICK)
@pytest.mark.parametrize("text", [sentence([0]), sentence([0], ["."]) * 12, made_up_text(0, 12)])
def test_a_degenerate_treebank_is_measured_or_left_out(name, text, experiment):
    write(split("train"), text)
    write(split("test"), sentence([0], ["."]))
    tables = experiment(name, "min_train_words=0", "preset=conll-x")
    assert tables("skipped").is_empty() != tables("scores").is_empty()


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("homogeneity", ["best_models", "scores"]),
        ("sentence-length", ["groups"]),
        ("n-version", ["words", "specialists"]),
    ],
)
def test_no_choice_sees_the_test_data(name, choices, experiment):
    first = experiment(name)
    write(split("test"), made_up_text("other", 40))
    shutil.rmtree("cache")
    second = experiment(name, out="other")
    for each in choices:
        assert len(first(each))
        assert first(each).equals(second(each))
    assert name == "homogeneity" or not first("scores").equals(second("scores"))
    for model in Path("out", name).glob("models/*"):
        assert model.read_bytes() == Path("other/models", model.name).read_bytes()


def test_a_treebank_that_fails_does_not_stop_the_others(experiment):
    write(Path("ud/UD_Bb-One/xx-ud-train.conllu"), sentence([0, 1], tags=["_", "_"]) * 200)
    write(Path("ud/UD_Bb-One/xx-ud-test.conllu"), sentence([0]))
    write(Path("ud/UD_Cc-One/xx-ud-test.conllu"), sentence([0]))
    tables = experiment("n-version", code=1)
    failed, excluded = tables("skipped")["status", "reason"].rows()
    assert (failed[0], "no tags" in failed[1]) == ("failed", True)
    assert excluded == ("excluded", "no train split")
    assert set(tables("scores")["treebank"]) == {"Aa-One"}


@pytest.mark.parametrize(
    ("name", "setting", "message"),
    [
        ("root-position", 'algorithms=["swap-lazy"]', "the root of swap-lazy cannot move"),
        ("word-order", 'orders=["mirror"]', "did you mean 'mirrored'"),
        ("word-order", "parser=mst", "takes an algorithm with transitions"),
        ("n-version", 'algorithms=["arc-eager", "mst"]', "takes one algorithm"),
        ("homogeneity", "parts=1", "parts: should be greater"),
        ("homogeneity", "parser=none", "unknown parser 'none'"),
    ],
)
def test_bad_keys(name, setting, message, experiment):
    experiment(name, setting, code=1)
    assert message in experiment.result.err


def test_a_cut_that_is_too_fine_says_what_it_needs(experiment):
    reason = experiment("homogeneity", "parts=50")("skipped")["reason"].item()
    longest = arcbias.read(split("train"))["sentence_length"].max()
    assert reason.endswith(f"take up to {100 * longest:,}")


def test_root_position_scores_as_train_and_score_do(experiment, cli):
    tables = experiment("root-position")
    cli("train", split("train"), "--algorithm", "arc-eager", "--set", "root=right", "--model", "m")
    cli("parse", "m", split("test"), "--out", "parsed.conllu")
    gold, parsed = (arcbias.read(file)["head"] for file in (split("test"), "parsed.conllu"))
    row = tables("scores").filter(algorithm="arc-eager", root="right").row(0, named=True)
    assert row["uas"] == pytest.approx(100 * (gold == parsed).mean(), abs=1)
    assert row["root_precision"] == pytest.approx(
        100 * (gold.filter(parsed == 0) == 0).mean(), abs=3
    )
    assert row["root_recall"] == pytest.approx(100 * (parsed.filter(gold == 0) == 0).mean(), abs=3)
    left = tables("scores").filter(algorithm="arc-eager", root="left")["las"].item()
    assert effect(tables, "arc-eager: right − left") == pytest.approx(row["las"] - left)
    shifts = dict(tables("emd").filter(bin="1-99")["root", "shift"].rows())
    assert shifts["left"] == 0 < min(shifts["right"], shifts["none"])
    assert set(tables("emd")["algorithm"]) == {"arc-eager"}


def test_homogeneity_finds_two_dialects(experiment):
    tags = ["NOUN", "NOUN"]
    write(split("train"), sentence([0, 1], tags=tags) * 80 + sentence([2, 0], tags=tags) * 80)
    split("test").unlink()
    tables = experiment("homogeneity")
    cells = tables("scores").filter(cut="in order")["model", "part", "las"].rows()
    assert cells == [
        (model, part, 100 * ((model > 2) == (part > 2)))
        for model in range(1, 5)
        for part in range(1, 5)
        if model != part
    ]
    best = tables("best_models").filter(cut="in order")
    assert best["part", "best_model", "chosen_las"].rows() == [
        (1, 2, 100),
        (2, 1, 100),
        (3, 4, 100),
        (4, 3, 100),
    ]


def test_sentence_length_compares_at_equal_words(experiment):
    write_languages(Path("ud"), {"Aa-One": 200})
    tables, words = experiment("sentence-length"), arcbias.read(split("train"))
    scores, longest = tables("scores"), words["sentence_length"].max()
    spreads = scores.group_by("design", "step").agg(
        pl.col("train_words").max() - pl.col("train_words").min()
    )
    assert spreads["train_words"].max() <= longest
    sentences = dict(scores.filter(design="equal words")["sentences", "train_sentences"].rows())
    assert sentences["long"] < sentences["random"] < sentences["short"]
    ranked = tables("groups").sort("rank")
    assert ranked["las"].is_sorted(descending=True)
    curve = scores.filter(sentences="best first")["train_words"]
    assert (curve.is_sorted(), curve[-1]) == (True, len(words))
    counts = scores.filter(sentences="one length")["step", "train_words"].rows()
    assert counts
    assert all(count == len(words.filter(sentence_length=length)) for length, count in counts)


def test_learning_curves_mark_gains_and_rank_the_parsers(experiment):
    tables = experiment("learning-curves", "seeds=2")
    assert set(tables("findings")["over", "n"].rows()) == {("seeds", 2)}
    scores = tables("scores").filter(seed=1)
    curve = scores.filter(algorithm="mst")
    assert curve["las_gain"].equals(curve["las"].diff())
    assert curve["train_words"][-1] == len(arcbias.read(split("train")))
    idle = tables("effects").filter(seed=1, effect="LCM: steps that gain nothing")["value"].item()
    assert idle == pytest.approx(100 * (scores["lcm_gain"] <= 0).sum() / 6)
    first = tables("ranking").filter(seed=1, step=3, measure="macro_las", rank=1)["score"][0]
    assert first == scores.filter(step=3)["macro_las"].max()


def two_readings(seed, size):
    """`to` is a `mark` before a verb, but only the rare verbs' tag says so, and no feature of the
    general parser reads it. A specialist for that context has seen nothing else."""
    generator, text = random.Random(seed), ""
    for _ in range(size):
        is_verb = generator.random() < 0.3
        tags, label = ["PART", "VERB" if is_verb else "NOUN"], "mark" if is_verb else "case"
        text += sentence([2, 0], ["To", "w"], tags, [label, "root"])
    return text


def test_n_version_keeps_a_specialist_that_wins_and_parse_uses_it(experiment, cli):
    write(split("train"), two_readings(0, 200))
    write(split("test"), two_readings(1, 50))
    blind = {"name": "blind", "system": "arc-eager", "features": ["form(s0)", "form(b0)"]}
    inline = ", ".join(f"{key} = {json.dumps(value)}" for key, value in blind.items())
    tables = experiment("n-version", f"algorithms=[{{{inline}}}]")
    assert tables("words")["word", "share"].rows() == [("to", 100)]
    assert tables("specialists")["side", "tag", "kept"].rows() == [
        ("after", "VERB", True),
        ("before", "", False),
    ]
    general, joined = tables("scores").filter(scored_on="test")["las"]
    assert general < joined == 100
    parsed = cli("parse", "out/n-version/models/Aa-One.model", split("test"))
    assert parsed.out == split("test").read_text()
    assert "with 1 specialist" in parsed.err


def test_word_order_shows_the_treebank_that_is_asked_for(experiment, cli):
    for name in ("train", "test"):
        write(split(name).parents[1] / f"UD_Zz-Two/{name}.conllu", made_up_text(name, 150))
    experiment("word-order", "bin=1-99")
    page = PAGE(Run(Path("out/word-order"), Focus(treebank="Zz")))
    (scatter,) = (figure for figure in page.figures if figure.name == "scatter")
    assert set(scatter.chart.data["treebank"]) == {"Zz-Two"}


def test_word_order_correlates_within_one_treebank(experiment):
    tables = experiment("word-order", "bin=1-99")
    points = tables("emd").filter(bin="1-99")
    assert points["order"].unique(maintain_order=True).to_list() == [
        "original",
        "mirrored",
        "heads-last",
    ]
    emd, uas = (points[name].to_numpy().reshape(3, 2) for name in ("emd", "delta_uas"))
    # With two algorithms, r_within is the correlation of their differences.
    expected = np.corrcoef(emd[:, 0] - emd[:, 1], uas[:, 0] - uas[:, 1])[0, 1]
    assert effect(tables, "projective", "r_within") == pytest.approx(expected)
    assert effect(tables, "projective", "r") == pytest.approx(
        np.corrcoef(emd.ravel(), uas.ravel())[0, 1]
    )


def test_findings_average_seeds_first_and_give_students_interval():
    rows = [("a", 0, 1.0), ("a", 1, 3.0), ("b", 0, -1.0), ("c", 0, 5.0), ("d", 0, None)]
    effects = pl.DataFrame(rows, ["treebank", "seed", "value"], orient="row")
    row = findings(effects.with_columns(measure=pl.lit("m"), effect=pl.lit("e"))).row(0, named=True)
    assert (row["mean"], row["n"], row["positive"]) == (2, 3, 2)
    expected = stats.ttest_1samp([2, -1, 5], 0).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(expected)


def test_learning_curves_give_a_share_an_interval_that_it_can_have_and_each_line_a_dash(experiment):
    write_languages(Path("ud"), {"Bb-One": 60})
    shares = experiment("learning-curves")("findings").filter(measure="percent")
    assert 0 == shares["low"].min() < shares["high"].max() <= 100
    line = arcbias.open_run("out/learning-curves").figure("las").to_dict()["spec"]["layer"][0]
    dashes = line["encoding"]["strokeDash"]["scale"]["range"]
    assert len({*map(tuple, dashes)}) == 3
