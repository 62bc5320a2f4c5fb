import json
import shutil

import polars as pl
import pytest

import arcbias
from arcbias._core.storage import file_digest
from arcbias.runtime.folder import RunFolder
from arcbias.runtime.manifest import read_manifest, table_file
from tests.support import write

A, B = table_file("arcs", "A"), table_file("arcs", "B")


def store(path, *names, value=1):
    folder = RunFolder(path)
    with folder.writing():
        for name in names:
            pl.LazyFrame({"x": [value], "treebank": "-"}).sink_parquet(
                folder.staging / name, mkdir=True
            )
        folder.commit({name: file_digest(folder.staging / name) for name in names}, {})


def test_a_new_run_replaces_the_old_and_spares_the_users_files(tmp_path):
    run = tmp_path / "a [b] x=*"
    store(run, "scores.parquet", A, B)
    mine = [
        write(run / "notes.txt", "mine"),
        shutil.copy(run / A, run / "arcs/copy.parquet"),
    ]
    store(run, "scores.parquet", B, value=2)
    assert all(file.exists() for file in mine)
    assert not (run / A).parent.exists()
    assert arcbias.scan(run, "arcs").collect()["x"].to_list() == [2]


@pytest.mark.parametrize("name", ["manifest.json", "scores.parquet", "arcs", A])
def test_anothers_file_is_never_overwritten(tmp_path, name):
    write(tmp_path / name, "{}")
    with pytest.raises(arcbias.ArcbiasError, match="is in the way"):
        store(tmp_path, "scores.parquet", A)
    assert (tmp_path / name).read_text() == "{}"


def test_a_table_that_the_user_changed_is_theirs(tmp_path):
    store(tmp_path, "scores.parquet", "old.parquet")
    write(tmp_path / "old.parquet", "edited")
    store(tmp_path, "scores.parquet")
    assert (tmp_path / "old.parquet").read_text() == "edited"
    write(tmp_path / "scores.parquet", "edited")
    with pytest.raises(arcbias.ArcbiasError, match="is in the way"):
        store(tmp_path, "scores.parquet")


def test_a_stop_in_mid_commit_does_not_open_and_is_mended(tmp_path, monkeypatch):
    store(tmp_path, "a.parquet", "b.parquet")
    move = shutil.move
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", lambda old, new: move(old, new) if new.stem == "a" else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            store(tmp_path, "a.parquet", "b.parquet", value=2)
    with pytest.raises(arcbias.ArcbiasError, match="run it again"):
        arcbias.scan(tmp_path, "a")
    store(tmp_path, "a.parquet", "b.parquet", value=3)
    assert arcbias.scan(tmp_path, "b").collect()["x"].item() == 3


def test_one_run_at_a_time(tmp_path):
    with RunFolder(tmp_path).writing(), pytest.raises(arcbias.ArcbiasError, match="another run"):
        store(tmp_path, "a.parquet")


def test_scan_says_what_is_wrong(tmp_path):
    with pytest.raises(arcbias.ArcbiasError, match="not a run folder"):
        arcbias.scan(tmp_path, "a")
    store(tmp_path, "scores.parquet", A)
    with pytest.raises(arcbias.ArcbiasError, match="choose from: arcs, scores"):
        arcbias.scan(tmp_path, "score")
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    write(tmp_path / "manifest.json", json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(arcbias.ArcbiasError, match="upgrade arcbias"):
        arcbias.scan(tmp_path, "scores")


def test_attached_files_are_replaced_and_never_outlive_their_tables(tmp_path):
    def attach(made_from, *names):
        folder = RunFolder(tmp_path)
        with folder.writing():
            folder.attach(dict.fromkeys(names, b"page"), made_from)

    store(tmp_path, "scores.parquet")
    first = read_manifest(tmp_path)
    attach(first, "report.html", "figures/old.svg")
    attach(first, "report.html", "figures/new.svg")
    assert [file.name for file in (tmp_path / "figures").iterdir()] == ["new.svg"]
    store(tmp_path, "scores.parquet", value=2)
    assert not (tmp_path / "report.html").exists()
    with pytest.raises(arcbias.ArcbiasError, match="another run replaced the tables"):
        attach(first, "report.html")
