"""What was written against a release, or stored with one, works in every later one."""

import shutil
from pathlib import Path

import pytest

import arcbias
from arcbias.applications.negation.rules import NegationRules
from arcbias.applications.rule_files import load_rules
from arcbias.applications.simplification.rules import SimplificationRules
from arcbias.runtime.clusters.settings import cluster_named
from arcbias.runtime.job import read_job
from arcbias.settings import read_toml
from arcbias.studies.registry import job_for
from tests.support import ROOT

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


def test_models_parse_as_they_did(cli, stored):
    for model in files("models/*.model"):
        assert cli("parse", model, "models/input.conllu", "--out", "parsed.conllu").code == 0
        assert Path("parsed.conllu").read_text() == model.with_suffix(".conllu").read_text()


def test_settings_are_read(stored):
    for file in files("jobs/*.toml"):
        assert job_for(read_job(file, (), {})).study == read_toml(file).get("study", "paper")
    for file in files("cluster/*.toml"):
        assert cluster_named(str(file)).kind == file.stem
    for folder, kind in {"negation": NegationRules, "simplify": SimplificationRules}.items():
        for file in files(f"{folder}/*.toml"):
            assert load_rules(kind, str(file), ()).model_fields_set
