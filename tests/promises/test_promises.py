"""What was written against a release, or stored with one, works in every later one."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias._core.settings import read_toml
from arcbias._core.storage import file_digest
from arcbias.applications.negation.rules import NegationRules
from arcbias.applications.rule_files import load_rules
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.runtime.clusters.settings import cluster_named
from tests.support import ROOT, TWO, all_tables, job_of, manifest, write

RELEASED = ROOT / "tests/data/released"


@pytest.fixture(params=sorted(RELEASED.glob("format-*.zip")), ids=lambda file: file.name)
def stored(request, cli):
    shutil.unpack_archive(request.param)


def files(pattern):
    found = sorted(Path().glob(pattern))
    assert found
    return found


def test_a_run_opens_whole(cli, stored, study):
    for table in {file.stem for file in files("run/**/*.parquet")}:
        old, new = (arcbias.scan(run, table).collect() for run in ("run", study))
        assert old.schema.items() <= new.schema.items()
    assert cli("sql", "run", "SELECT count(*) FROM scores").out.split()[-1] == "20"
    assert cli("report", "run").code == 0
    assert "artificial" in Path("run/report.html").read_text()
    assert cli("export", "run", "--out", "export", "--parses").code == 0
    assert job_of("export/job.toml").artificial.treebanks == 4


def test_an_annotated_corpus_opens_whole(cli, no_figures):
    shutil.unpack_archive(RELEASED / "corpus-format-3.zip")
    assert cli("conllu", "run").out == Path("run.conllu").read_text("utf-8")
    counts = arcbias.count("run", "global { year = * }", "year")
    assert counts["key"].to_list() == ["2000", "2001"]
    assert arcbias.open_run("run").table("broken")["line"].to_list() == [4]
    assert cli("report", "run").code == 0


def test_models_parse_as_they_did(cli, stored):
    assert_parses_are_kept(cli)


def test_a_model_of_maltparsers_parses_as_it_did(cli, maltparser):
    shutil.unpack_archive(RELEASED / "maltparser-format-1.zip")
    assert_parses_are_kept(cli)


def test_a_model_of_covington_np_with_a_beam_parses_as_it_did(cli):
    shutil.unpack_archive(RELEASED / "beam-format-2.zip")
    assert arcbias.load("models/covington-np.model").settings["beam"] == 4
    assert_parses_are_kept(cli)


@pytest.mark.parametrize("sample", ["models-format-3.zip", "labels-format-3.zip"])
def test_models_of_format_3_parse_as_they_did(cli, sample):
    shutil.unpack_archive(RELEASED / sample)
    assert_parses_are_kept(cli)


@pytest.mark.parametrize("sample", ["text-format-2.zip", "text-format-3.zip"])
def test_a_model_of_plain_text_splits_and_parses_as_it_did(cli, sample):
    shutil.unpack_archive(RELEASED / sample)
    assert cli("parse", "text.model", "input.txt").out == Path("parsed.conllu").read_text("utf-8")


def test_a_model_gives_the_lemmas_and_the_confidence_that_it_did(cli):
    shutil.unpack_archive(RELEASED / "lemmas-format-3.zip")
    parsed = cli("parse", "text.model", "input.txt", "--confidence").out
    assert parsed == Path("parsed.conllu").read_text("utf-8")


def assert_parses_are_kept(cli):
    """The raw parse is the stored one, and by default each sentence gets one root."""
    for model in files("models/*.model"):
        raw = cli("parse", model, "models/input.conllu", "--no-single-root")
        assert raw.out == model.with_suffix(".conllu").read_text()
        cli("parse", model, "models/input.conllu", "--out", "parsed.conllu")
        roots = arcbias.read("parsed.conllu").filter(
            (pl.col("head") == 0) | (pl.col("deprel") == "root")
        )
        assert len(roots) == raw.out.count("\n\n")


def test_format_1_gets_uds_las_from_its_parses(run, cli, release):
    """A run of today is put back into that format, in which `las` compared whole labels."""
    for file in release.rglob("*-test.conllu"):
        write(file, file.read_text().replace("\tnoun\t", "\tnoun:sub\t"))
    run(*TWO)
    today, content = all_tables(), manifest()
    for name in ("seed_scores", "seed_noise", "slopes"):
        del today[name], content["tables"][name]
        content["files"] = [each for each in content["files"] if each["path"] != f"{name}.parquet"]
    del content["tables"]["treebanks"], content["trained_on"]
    assert (today["scores"]["las"] > today["scores"]["las_full_labels"]).all()
    for entry in content["files"]:
        old = pl.read_parquet(file := Path("out/paper", entry["path"]), hive_partitioning=False)
        old = old.with_columns(las="las_full_labels") if "las" in old else old
        old = old.with_columns(pl.col("^reading$").replace("matched", "custom"))
        old.drop(
            "las_full_labels",
            "delexicalised",
            "learner",
            "tagging",
            "train_trees",
            "seed",
            strict=False,
        ).write_parquet(file)
        entry["sha256"] = file_digest(file)
    content["job"]["treebanks"] = str(release)
    content["tables"]["predictions"].pop("seed")
    write(Path("out/paper/manifest.json"), json.dumps(content | {"format_version": 1}))
    today["arcs"] = today["arcs"].with_columns(comments=pl.lit(None, pl.String))
    run = arcbias.open_run("out/paper")
    assert run.tables == sorted(today)
    for name in run.tables:
        # Format 1 left no family out.
        same = pl.exclude("family") if name == "robustness" else pl.all()
        old, new = (each.select(same) for each in (run.table(name), today[name]))
        assert_frame_equal(old, new, check_column_order=False)
    assert str(release) not in Path(cli("report", "out/paper").out.strip()).read_text("utf-8")
    assert manifest()["format_version"] == 1


def test_settings_are_read(stored):
    for file in files("jobs/*.toml"):
        assert job_of(file).study == read_toml(file).get("study", "paper")
    for file in files("cluster/*.toml"):
        assert cluster_named(str(file)).kind == file.stem
    for folder, kind in {"negation": NegationRules, "simplify": SimplificationRules}.items():
        for file in files(f"{folder}/*.toml"):
            assert load_rules(kind, str(file), ()).model_fields_set
