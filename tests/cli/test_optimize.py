import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.maltparser.java import run_java
from tests.drawing.browser import opened
from tests.support import NO_SIZE_RULE, made_up_text, manifest, sentence, table, ud_file, write

pytestmark = pytest.mark.slow


@pytest.fixture
def optimize(cli, scheduler, no_figures):
    """On made-up files, held out, into `o`, and with no report."""
    write(Path("mine.conllu"), made_up_text(0, 60))

    def call(*arguments, train="mine.conllu"):
        options = ["--out", "o", "--cache", "cache", "--cluster", scheduler]
        return cli("optimize", train, *options, "--validation", "held-out", *arguments)

    return call


def las(cli, gold, predicted):
    return json.loads(cli("score", gold, predicted, "--json").out)["las"]


def test_a_real_treebank_from_search_to_maltparser(cli, scheduler, ud, maltparser, browser):
    train, test = (ud_file(ud, "Tamil-TTB", split) for split in ("train", "test"))
    places = ["--out", "o", "--cache", "cache", "--cluster", scheduler]
    result = cli(
        "optimize", train, "--test", test, "--validation", "held-out", "--budget", 30, *places
    )
    default, best = table("scores", "o").filter(scored_on="test")["las"]
    assert best > default + 2
    assert f"Test LAS went from {default:.2f} with default arc-eager to {best:.2f}" in result.out
    assert table("gain", "o").filter(measure="las")["gain"][0] == pytest.approx(best - default)

    for name, algorithm, score in [("d", "arc-eager", default), ("b", "o/algorithm.toml", best)]:
        cli("train", train, "--algorithm", algorithm, "--model", name)
        cli("parse", name, test, "--out", "parsed")
        assert las(cli, test, "parsed") == pytest.approx(score, abs=0.005)
    cli("parse", "o/model", test, "--out", "again")
    assert Path("again").read_bytes() == Path("parsed").read_bytes()

    write(
        Path("train"), "".join(each.serialize() for each in arcbias.to_conllu(arcbias.read(train)))
    )
    java = [
        "-cp",
        ":".join(map(str, maltparser.installation.jars)),
        "org.maltparser.Malt",
        "-c",
        "malt",
    ]
    files = ["-f", "o/maltparser/options.xml", "-F", "o/maltparser/features.xml"]
    write(Path("test"), "".join(each.serialize() for each in arcbias.to_conllu(arcbias.read(test))))
    run_java([*java, *files, "-m", "learn", "-i", "train"])
    run_java([*java, "-m", "parse", "-i", "test", "-o", "theirs"])
    trials = table("trials", "o")
    assert (
        trials.filter("kept")["selection_las"][-1]
        >= trials.filter(step="learner")["selection_las"].item()
    )
    kept = map(json.loads, trials.filter("kept")["settings"])
    svm = arcbias.train(train, [each for each in kept if each["learner"] == "svm"][-1])
    assert las(cli, "test", "theirs") == pytest.approx(
        arcbias.score(test, svm.parse(test)).las, abs=0.5
    )

    with opened(browser, Path("o/report.html")) as page:
        assert "Test LAS went from" in page.inner_text("h1")
        assert page.locator("#trials-figure .mark-symbol path").count() == len(table("trials", "o"))
    assert cli("report", "o").code == 0
    assert Path("o/model").exists()


def test_the_test_set_changes_no_choice(optimize):
    trials = []
    for seed in (1, 2):
        write(Path("test.conllu"), made_up_text(seed, 20))
        optimize("--test", "test.conllu", "--budget", "20", "--cache", f"cache{seed}")
        trials.append(table("trials", "o"))
    result = optimize("--budget", "20")
    assert trials[0].equals(trials[1])
    assert trials[0].equals(table("trials", "o"))
    assert "The LAS that the search selected on went from" in result.out
    assert table("gain", "o").is_empty()


def test_a_larger_budget_goes_on_from_the_cache(optimize):
    assert "the budget was spent" in optimize("--budget", "4").out
    first = table("trials", "o")
    optimize("--budget", "9", "--objective", "las")
    assert (len(first), len(table("trials", "o"))) == (4, 9)
    assert manifest("o")["tasks"]["cached"] >= 5
    optimize("--budget", "0s")
    assert table("trials", "o")["step"].to_list() == ["default settings", "learner"]


def test_five_folds_score_every_sentence_once(optimize):
    optimize("--validation", "auto", "--budget", "1", "--objective", "lcm", "--stop-after", "data")
    folds = pl.read_parquet("cache/tasks/count_right/[!.]*/table.parquet")
    assert sorted(folds["sentence"]) == list(range(60))
    lcm = 100 * (folds["arcs"] == folds["words"]).mean()
    assert table("trials", "o")["selection_lcm"].to_list() == pytest.approx([lcm])


def test_stop_edit_and_go_on(optimize):
    assert "stopped after the phase algorithm" in optimize("--stop-after", "algorithm").out
    assert set(table("trials", "o")["phase"]) == {"data", "algorithm"}
    settings = Path("o/algorithm.toml")
    write(settings, 'system = "swap-lazy"\nallow_shift = true')
    refused = optimize()
    assert (refused.code, "swap-lazy has no option allow_shift" in refused.err) == (1, True)
    for line, cause in (
        ('learner = "neural"', "svm or perceptron"),
        ('tagging = "predicted"', "own tags"),
    ):
        write(settings, f'system = "swap-lazy"\n{line}')
        refused = optimize()
        assert (refused.code, cause in refused.err) == (1, True)
    write(settings, '\ufeffname = "mine"\r\nsystem = "swap-lazy"\r\nc = 1')
    for budget in ("16", "18"):
        assert optimize("--budget", budget).code == 0
        trials = table("trials", "o")
        edited = trials.filter(pl.col("step") != "learner", phase="features")
        assert set(edited["system"]) == {"swap-lazy"}
        assert trials.filter(step="your edit")["phase"].to_list() == ["algorithm"]
        assert Algorithm.of(settings).name == "mine"


def test_an_edit_is_not_lost_to_a_search_on_other_data(optimize):
    optimize("--budget", "1")
    write(Path("o/algorithm.toml"), 'system = "planar"')
    result = optimize(train=write(Path("other.conllu"), made_up_text(1, 30)))
    assert (result.code, "algorithm.toml is in the way" in result.err) == (1, True)


def test_a_job_names_the_settings(optimize, cli, release, scheduler):
    optimize("--budget", "3")
    shutil.copytree("o", "jobs/o")
    right = '{ name = "right", system = "arc-eager", root = "right" }'
    algorithms = f'algorithms = ["o/algorithm.toml", {right}, "2-planar", "stack-projective"]'
    write(Path("jobs/mine.toml"), algorithms)
    places = ["--treebanks", release, "--cache", "cache", "--cluster", scheduler]
    assert cli("run", "jobs/mine.toml", *places, *NO_SIZE_RULE).code == 0
    emd = table("emd", "out/mine").filter(bin="1-99", treebank="Alpha-One").drop_nulls("emd")
    assert list(emd["algorithm"]) == ["optimised-mine", "right", "2-planar", "stack-projective"]


def test_conll_x_with_fine_tags_only_no_forms_and_covered_roots(optimize):
    tree = sentence([3, 0, 0, 3], ["_"] * 4, list("NPVN"), ["sbj", "punc", "top", "obj"])
    rows = [line.split("\t") for line in (tree * 20).splitlines()]
    lines = ("\t".join([*row[:3], "_", *row[3:4], *row[5:8]]) if row[0] else "" for row in rows)
    result = optimize(train=write(Path("old.conll"), "\n".join(lines)))
    assert result.code == 0, result.err
    assert Algorithm.of(Path("o/algorithm.toml")).parser.tags == "xpos"
    assert {"root label", "covered roots"} <= set(table("trials", "o")["step"])
    for reason in ("FORM is empty", "LEMMA is empty", "UPOS is empty", "FEATS is empty"):
        assert reason in result.out


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        (made_up_text(0, 9), [], "too small to split: it has 9 sentences, and the search needs 10"),
        (sentence([2, 0], tags="__") * 20, [], "no tags: UPOS and XPOS are both empty"),
        (sentence([2, 1]) * 20, [], "mine.conllu:1: "),
        (None, ["--test", "mine.conllu"], "46 of the 46 test sentences of four words or more"),
        (None, ["--test", "nowhere"], "nowhere: cannot be read"),
        (None, ["--budget", "soon"], "budget: should be a number of trials, or a time"),
        (None, ["--objective", "f1"], "unknown objective 'f1'; choose from: las"),
        (None, ["--stop-after", "2"], "'data', 'algorithm' or 'features'"),
    ],
    ids=range(8),
)
def test_bad_input(optimize, text, arguments, message):
    if text:
        write(Path("mine.conllu"), text)
    result = optimize(*arguments)
    assert (result.code, message in result.err) == (1, True), result.err
    assert not Path("o/model").exists()
