import shutil
import tomllib
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import arcbias
from arcbias import ArcbiasError
from arcbias.drawing.latex import table_floats
from arcbias.statistics import score_differences, sentence_noise
from tests.support import COUNTS, job_of, write, write_languages

JOB = """\
study = "grid"
treebanks = "ud"
seeds = 3
algorithms = [{ system = "4-bit", epochs = [1, 4], pseudo_projective = ["none", "head"] }]
"""
SWEEP = {"system": "4-bit", "epochs": [1, 4]}


@pytest.fixture
def grid(tmp_path, monkeypatch, no_figures):
    """Aa-One has a dev split, and Bb-One has none."""
    monkeypatch.chdir(tmp_path)
    write_languages(tmp_path / "ud", {"Aa-One": 80, "Bb-One": 40})
    *trees, _ = Path("ud/UD_Aa-One/xx-ud-train.conllu").read_text().split("\n\n")
    for split, own in {"train": trees[:50], "dev": trees[50:]}.items():
        write(tmp_path / f"ud/UD_Aa-One/xx-ud-{split}.conllu", "\n\n".join(own) + "\n\n")
    write(tmp_path / "job.toml", JOB)
    return lambda **keys: arcbias.run("job.toml", workers=1, cache="cache", **keys)


def models():
    return len(list(Path("cache/tasks/fit").glob("[!.]*/model")))


def las_of(model, treebank):
    test = arcbias.read(f"ud/UD_{treebank}").filter(split="test")
    return arcbias.score(test, model.parse(test)).las


def test_the_test_score_is_that_of_the_best_setting_on_dev(grid):
    run = grid()
    assert len(JOB.splitlines()) < 15
    scores, summary = run.table("scores"), run.table("summary")
    assert scores.group_by("treebank", "split").len().sort("treebank", "split").rows() == [
        ("Aa-One", "dev", 12),
        ("Aa-One", "test", 3),
        ("Bb-One", "held-out", 12),
        ("Bb-One", "test", 3),
    ]
    for row in summary.iter_rows(named=True):
        own = scores.filter(treebank=row["treebank"])
        dev = (
            own.filter(pl.col("split") != "test")
            .group_by("setting", maintain_order=True)
            .agg(pl.mean("las"))
        )
        assert (row["setting"], row["dev"]) == dev.row(dev["las"].arg_max())
        assert {*own.filter("chosen")["setting"]} == {row["setting"]}
        keys = tomllib.loads(
            row["setting"].replace(", pseudo_projective=", '\npseudo_projective="') + '"'
        )
        trained = (
            arcbias.train(f"ud/UD_{row['treebank']}", "4-bit", seed=each, **keys)
            for each in range(3)
        )
        alone = [las_of(each, row["treebank"]) for each in trained]
        assert (row["las"], row["las_sd"]) == pytest.approx((np.mean(alone), np.std(alone, ddof=1)))
        assert 0 < row["train_seconds"] < 60 < row["words_per_second"]
    assert len(run.table("predictions")) == scores.filter(split="test")["words"].sum()


def test_a_new_value_trains_only_new_models_and_a_new_test_file_none(grid):
    keys = {"only": ["Aa-One"], "seeds": 2}
    grid(algorithms=[SWEEP], **keys)
    assert models() == 4
    before = grid(algorithms=[SWEEP | {"epochs": [1, 2, 4]}], **keys).table("scores")
    assert models() == 6

    # The new test set is what the setting that lost would give.
    loser = int(before.filter(~pl.col("chosen"))["setting"][0].removeprefix("epochs="))
    test = Path("ud/UD_Aa-One/xx-ud-test.conllu")
    parse = arcbias.train(test.parent, "4-bit", epochs=loser).parse(test)
    arcbias.write(parse, test, force=True)
    after = grid(algorithms=[SWEEP | {"epochs": [1, 2, 4]}], **keys).table("scores")
    assert models() == 6
    assert after.filter(split="dev").equals(before.filter(split="dev"))
    assert after["setting"].equals(before["setting"])
    assert not after["las"].equals(before["las"])


def test_each_model_is_trained_once_for_all_test_sets(grid):
    write_languages(Path("ud"), {"Cc-One": 30})
    Path("ud/UD_Cc-One/xx-ud-train.conllu").unlink()
    run = grid(algorithms=["4-bit"], seeds=1, train_on=["Aa-One", ["Aa-One", "UD_Bb-One"]])
    assert models() == 2
    summary = run.table("summary")
    assert len(summary) == 6
    for source, folders in {
        "Aa-One": ["ud/UD_Aa-One"],
        "Aa-One+Bb-One": ["ud/UD_Aa-One", "ud/UD_Bb-One"],
    }.items():
        model = arcbias.train(folders, "4-bit")
        for treebank, las in summary.filter(source=source)["treebank", "las"].rows():
            assert las == pytest.approx(las_of(model, treebank))
    assert run.table("scores").filter(split="dev")["treebank"].to_list() == [
        "Aa-One",
        "Aa-One+Bb-One",
    ]

    narrow = grid(algorithms=["4-bit"], seeds=1, train_on=["Aa-One"], test_on=["Cc-One"])
    assert narrow.table("summary")["treebank", "entry", "source"].rows() == [
        ("Cc-One", "4-bit", "Aa-One")
    ]
    assert (narrow.used, models()) == (["Aa-One", "Cc-One"], 2)
    with pytest.raises(ArcbiasError, match="train_on: Cc-One: no train split"):
        grid(train_on=["Cc-One"])


def test_a_test_set_that_a_source_has_seen_gets_no_score(grid):
    shutil.copy("ud/UD_Aa-One/xx-ud-dev.conllu", "ud/UD_Bb-One/xx-ud-test.conllu")
    run = grid(algorithms=["4-bit"], seeds=1, train_on=["Aa-One", "Bb-One"])
    assert run.table("summary").filter(treebank="Bb-One")["source"].to_list() == ["Bb-One"]
    assert "dev split of Aa-One" in run.table("skipped")["reason"].item()
    assert "4-bit, from Bb-One has a LAS of" in run.stored_page()["headline"]
    assert run.stored_page()["headline"].endswith("4-bit, from Aa-One cannot be ranked.")


def test_sentences_are_seen_with_other_trees_from_two_sources_and_by_a_models_file(grid):
    write_languages(Path("ud"), {"Cc-One": 30})
    sources = (arcbias.read(f"ud/UD_{each}/xx-ud-train.conllu") for each in ("Aa-One", "Bb-One"))
    halves = [each.filter(pl.col("sentence_length") > 3) for each in sources]
    for number, half in enumerate(halves):
        half = half.filter(pl.col("sentence").rank("dense") <= 10)
        arcbias.write(half.with_columns(deprel=pl.format("{}:new", "deprel")), f"{number}.conllu")
    texts = [Path(f"{number}.conllu").read_text() for number in range(2)]
    write(test := Path("ud/UD_Cc-One/xx-ud-test.conllu"), "".join(texts))
    run = grid(algorithms=["4-bit"], seeds=1, train_on=["Aa-One", ["Aa-One", "Bb-One"]])
    assert run.table("summary").filter(treebank="Cc-One")["source"].to_list() == ["Aa-One"]

    write(test, texts[0])
    arcbias.train("ud/UD_Aa-One", "4-bit").save("earlier.model")
    assert grid(algorithms=["earlier.model"]).failed == ["Cc-One"]
    with pytest.raises(ArcbiasError, match="no treebank was tested"):
        grid(algorithms=["4-bit"], seeds=1, train_on=["Aa-One"], test_on=["Cc-One"])


def test_a_copy_is_known_by_the_splits_that_are_used(grid):
    shutil.copytree("ud/UD_Aa-One", "ud/UD_Cc-One")
    shutil.copy("ud/UD_Aa-One/xx-ud-train.conllu", "ud/UD_Bb-One")
    for keys in ({}, {"train_on": ["Aa-One"]}):
        run = grid(algorithms=["4-bit"], seeds=1, **keys)
        assert run.table("summary")["treebank"].to_list() == ["Aa-One", "Bb-One"]
        assert run.table("skipped")["treebank", "reason"].rows() == [
            ("Cc-One", "it repeats Aa-One")
        ]


def test_a_models_file_a_parse_and_a_users_parser_stand_beside_ours(grid):
    (model := arcbias.train("ud/UD_Aa-One", COUNTS)).save("earlier.model")
    for name in ("Aa-One", "Bb-One"):
        arcbias.write(model.parse(f"ud/UD_{name}/xx-ud-test.conllu"), f"theirs/{name}.conllu")
    algorithms = [
        {"model": "earlier.model", "code": COUNTS},
        {"parses": "theirs/{treebank}.conllu"},
        {"parser": COUNTS, "smoothing": [0.1, 50.0]},
    ]
    run = grid(algorithms=algorithms, seeds=2)
    summary = run.table("summary").filter(treebank="Aa-One")
    assert summary["entry", "seeds", "source"].rows() == [
        ("earlier", 0, None),
        ("theirs", 0, None),
        ("counts", 2, "Aa-One"),
    ]
    assert summary["las"][:2].to_list() == pytest.approx([las_of(model, "Aa-One")] * 2)
    assert (
        run.table("differences").filter(first="earlier", second="theirs")["p"].to_list() == [1] * 3
    )
    assert "models that had been trained earlier" in " ".join(run.stored_page()["methods"])

    with pytest.raises(ArcbiasError, match="with the key code"):
        grid(algorithms=["earlier.model"])
    arcbias.train("ud/UD_Aa-One/xx-ud-test.conllu", "4-bit").save("cheat.model")
    assert grid(algorithms=["cheat.model"]).failed == ["Aa-One"]
    with pytest.raises(ArcbiasError, match="cannot be trained again"):
        job_of("paper", algorithms=["cheat.model"])


def test_the_table_for_a_paper_marks_the_best(grid):
    run = grid(algorithms=["absolute", "4-bit"], only=["Aa-One"])
    table = next(
        each for each in run.stored_page()["sections"][0]["blocks"] if each["kind"] == "Table"
    )
    las, sd = run.table("summary")["las", "las_sd"].row(1)
    latex = table_floats("las", table, "")
    assert rf"4-bit & \textbf{{{las:.2f} \ensuremath{{\pm}} {sd:.2f}}}" in latex
    assert latex.count("textbf") == 1
    assert run.stored_page()["headline"].endswith("and its lead holds.")


def test_lists_that_sweep_and_lists_that_do_not():
    def settings(**keys):
        job = job_of("grid", algorithms=[keys])
        again = job_of(
            "grid", algorithms=job.model_dump(mode="json", exclude_none=True)["algorithms"]
        )
        assert again.all_algorithms == job.all_algorithms
        return job.algorithms[0].name, list(job.algorithms[0].settings)

    assert settings(system="fast", features=["lean", "form(s1)"]) == ("fast", [""])
    assert settings(system="arc-eager", features=[["default"], ["lean"]])[1] == [
        'features=["default"]',
        'features=["lean"]',
    ]
    assert settings(system="accurate", beam=[1, 2]) == ("accurate", ["beam=1", "beam=2"])
    assert settings(system=["arc-eager", "4-bit", "mst"])[0] == "arc-eager/4-bit/mst"
    assert settings(system="arc-eager", allow_reduce=[True, False])[1][0] == "allow_reduce=true"
    assert settings(system=["fast", "accurate"])[1] == ["system=fast", "system=accurate"]
    assert len(settings(system="arc-eager", learner=["svm", "perceptron"])[1]) == 2


@pytest.mark.parametrize(
    ("algorithms", "cause"),
    [
        ([{"system": "fast", "epochs": []}], "epochs: cannot be empty"),
        ([{"system": "fast", "epochs": [2, 2]}], "epochs=2 twice"),
        ([{"system": "fast", "epochs": [2, 0]}], "epochs: should be greater"),
        ([{"system": "fast", "epoch": [2, 3]}], "epochs"),
        ([{"system": "fast", "name": ["a", "b"]}], "cannot be swept"),
        ([{"system": "accurate", "epochs": [*range(1, 99)], "beam": [*range(1, 99)]}], "limit"),
        (["mst", "mst"], "named twice"),
    ],
)
def test_mistakes_in_a_sweep(algorithms, cause):
    with pytest.raises(ArcbiasError, match=cause):
        job_of("grid", algorithms=algorithms)


def compared(right, words):
    """`right` is by entry, seed and sentence."""
    tallies = [
        (
            name,
            pl.DataFrame(
                {"sentence": range(len(words)), "words": words, "predicted": words, "arcs": each}
            ),
        )
        for name, own in zip("ab", right, strict=True)
        for each in own
    ]
    scores = [
        ("T", name, seed, 100 * each.sum() / words.sum())
        for name, own in zip("ab", right, strict=True)
        for seed, each in enumerate(own)
    ]
    by_seed = pl.DataFrame(scores, ["treebank", "entry", "seed", "score"], orient="row")
    noise = sentence_noise(tallies, "las").with_columns(treebank=pl.lit("T"))
    return score_differences(by_seed, noise).row(0, named=True)


def test_with_one_seed_the_test_is_the_paired_t_test():
    right = np.random.default_rng(0).binomial(10, [[[0.8]], [[0.75]]], (2, 1, 60))
    found, expected = (
        compared(right, np.full(60, 10)),
        stats.ttest_rel(10 * right[0, 0], 10 * right[1, 0]),
    )
    assert (found["p"], found["low"], found["high"]) == pytest.approx(
        (expected.pvalue, *expected.confidence_interval())
    )


def test_the_mean_of_two_treebanks_has_welchs_test():
    generator = np.random.default_rng(0)
    gaps = {"small": generator.normal(3, 5, 8), "large": generator.normal(1, 5, 2000)}
    scores = [(name, *row) for name in gaps for row in (("a", 0, gaps[name].mean()), ("b", 0, 0.0))]
    noise = [(name, "a", "b", stats.sem(own) ** 2, float(len(own))) for name, own in gaps.items()]
    found = score_differences(
        pl.DataFrame(scores, ["treebank", "entry", "seed", "score"], orient="row"),
        pl.DataFrame(noise, ["treebank", "first", "second", "variance", "sentences"], orient="row"),
    ).row(-1, named=True)
    expected = stats.ttest_ind(gaps["small"] / 2, -gaps["large"] / 2, equal_var=False)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval())


def test_equal_parsers_seldom_differ_though_their_seeds_do():
    generator, words = np.random.default_rng(0), np.full(300, 20)
    chances = generator.normal(0.75, 0.02, (100, 2, 4, 1))
    p = np.array([compared(generator.binomial(words, each), words)["p"] for each in chances])
    assert (p < 0.05).mean() <= 0.1
