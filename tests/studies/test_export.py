import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import polars as pl
import pytest

import arcbias
from arcbias.drawing.latex import table_floats
from arcbias.drawing.page import Page, Section, Table
from arcbias.studies import Job
from tests.support import all_tables, assert_same_tables, ud_file, write, write_languages

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("export")]

ODD = "Odd_one&100%-Two"
SECRET = "zqzq"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A run whose words can be recognised, one of them in a broken sentence, and its export."""
    place = tmp_path_factory.mktemp("export")
    sizes = dict.fromkeys(("Aa-One", "Bb-One", "Cc-One", "Dd-One", ODD), 90)
    for file in write_languages(place / "release", sizes).rglob("*.conllu"):
        text = re.sub(r"(?m)^(\d+\t)", rf"\1{SECRET}", file.read_text())
        write(file, f"{text}1 {SECRET} broken\n\n")
    write(place / "release/UD_Aa-One/README.md", "License: CC BY-SA 4.0\n")
    named = {"name": "[my_own] & 50% $x^2$ #~\\", "system": "arc-eager", "root": "right"}
    keys = {"algorithms": [named, "covington", "covington-np", "swap-eager"], "skip_broken": True}
    keys |= {"min_train_trees": 50, "min_test_trees": 50, "max_train_trees": 60, "seeds": 2}
    keys |= {"families": {"Aa": "A_&%", "Bb": {"family": "A_&%", "genus": "B"}}}
    places = {"treebanks": place / "release", "out": place / "run", "cache": place / "cache"}
    run = arcbias.run("paper", **keys, **places, workers=1, report=False)
    return run, run.export(place / "export")


def compiled(folder):
    """The log of the last pass."""
    for command in ("pdflatex", "bibtex", "pdflatex", "pdflatex"):
        options = ["-halt-on-error", "-interaction=nonstopmode"] * (command == "pdflatex")
        done = subprocess.run(
            [command, *options, "main"],
            cwd=folder,
            capture_output=True,
            text=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stdout[-2000:]
    return (folder / "main.log").read_text("latin-1")


def test_the_latex_compiles_in_two_columns_with_nothing_overfull(made, latex, pdftotext, tmp_path):
    folder = shutil.copytree(made[1], tmp_path / "copy")
    rows = pl.DataFrame(
        {"name": [f"[{ODD * 5}]"] * 12, "text": ["some words " * 30] * 12}
        | {f"the_column_{number}": [-1.5] * 12 for number in range(20)}
    )
    (block,) = Page(
        "",
        "",
        [
            Section(
                "",
                [
                    Table("Large", "", rows),
                ],
            )
        ],
    ).to_json()["sections"][0]["blocks"]
    main = (folder / "main.tex").read_text()
    large = table_floats("large", block, ODD * 9).replace(
        r"\end{table*}", r"\end{table*}\clearpage"
    )
    write(folder / "main.tex", main.replace(r"\end{document}", large + r"\end{document}"))
    assert not re.findall(
        r"Overfull.*|Float too large.*|.*undefined.*|.*multiply.defined.*", compiled(folder)
    )
    text = subprocess.check_output([pdftotext, "-layout", folder / "main.pdf", "-"], text=True)
    r = made[0].table("correlations").filter(bin="10-12", group="projective")["r"].item()
    for expected in ("one&100%-Two", "& 50% $x", f"{r:.3f}".replace("-", "−"), "Holm"):
        assert expected in text
    assert text.count("−1.5000") == 12 * 20


def test_it_can_be_published(made):
    run, folder = made
    assert len(run.table("broken")) == 10
    for file in filter(Path.is_file, folder.rglob("*")):
        assert not re.search(f"{SECRET}|{folder.parent}".encode(), file.read_bytes()), file
    licences = dict(pl.read_csv(folder / "treebanks.csv")["treebank", "licence"].rows())
    assert (licences["Aa-One"], licences[ODD]) == ("CC BY-SA 4.0", "not known")
    methods = " ".join((folder / "methods.tex").read_text("utf-8").split())
    for fact in (
        "5 treebanks",
        "more than 60 trees",
        "2 seeds",
        "reconstruction",
        "10 malformed",
        "t-test",
        "A\\_\\&",
    ):
        assert fact in methods


def test_each_figure_has_two_widths_its_data_and_more_than_colour(made):
    run, folder = made
    for name in run.figures:
        assert any(pl.read_csv(file).height for file in folder.glob(f"figures/{name}-data*.csv"))
        for size, points in {"column": 219, "page": 455}.items():
            stem = folder / f"figures/{name}-{size}"
            assert f'width="{points}"' in stem.with_suffix(".svg").read_text("utf-8")[:300]
            assert re.search(rb"MediaBox \[0 0 %d " % points, stem.with_suffix(".pdf").read_bytes())
            chart = json.dumps(
                json.loads(stem.with_suffix(".vl.json").read_bytes()), sort_keys=True
            )
            coloured, shaped = (
                {*re.findall(rf'"{channel}": {{"field": "(\w+)"', chart)}
                for channel in ("color", "shape")
            )
            # The grid of readings has each figure written in its cell.
            assert coloured - {"r_within"} <= shaped


def test_the_job_gives_the_same_tables_elsewhere_and_refuses_other_data(made, cli):
    run, folder = made
    shutil.copy(folder / "job.toml", "job.toml")
    shutil.copytree(run.folder.parent / "release", "release")
    assert cli("run", "job.toml", "--cache", "empty", "--workers", "1").code == 0
    assert_same_tables(all_tables("out/job"), all_tables(run.folder))
    file = Path("release/UD_Bb-One/xx-ud-test.conllu")
    write(file, file.read_text().replace(SECRET, "other", 1))
    refused = cli("run", "job.toml", "--cache", "empty", "--workers", "1")
    assert (refused.code, "than it had then: Bb-One." in refused.err) == (1, True)


def test_uds_scorer_gives_the_parses_the_tables_scores(ud, cli):
    for split in ("train", "test"):
        Path("UD_Tamil-TTB").mkdir(exist_ok=True)
        shutil.copy(ud_file(ud, "Tamil-TTB", split), "UD_Tamil-TTB")
    tagged = {"name": "tagged", "system": "arc-standard", "tagging": "predicted"}
    keys = {"algorithms": ["arc-eager", tagged], "analyses": ["displacement"], "seeds": 2}
    run = arcbias.run("paper", treebanks="UD_Tamil-TTB", **keys, max_train_trees=100, workers=1)
    assert cli("export", run.folder, "--out", "paper", "--parses").code == 0
    for name, seed, uas, las in run.table("seed_scores")["algorithm", "seed", "uas", "las"].rows():
        files = (
            f"paper/parses/{each}/Tamil-TTB.conllu" for each in ("gold", f"{name}-seed-{seed}")
        )
        udeval = Path(sys.executable).with_name("udeval")
        lines = subprocess.check_output([udeval, "--multiple-roots-okay", "-v", *files], text=True)
        f1 = {row.split()[0]: row.split("|")[3].strip() for row in lines.splitlines() if "|" in row}
        assert (f1["UAS"], f1["LAS"]) == (f"{uas:.2f}", f"{las:.2f}")
        assert f1["UPOS"] == ("0.00" if name == "tagged" else "100.00")

    write(Path("paper/methods.tex"), "mine")
    assert "methods.tex is in the way" in cli("export", run.folder, "--out", "paper").err
    assert Path("paper/parses").exists()
    write(Path("paper/notes.txt"), "mine")
    assert cli("export", run.folder, "--out", "paper", "--force").code == 0
    assert (Path("paper/parses").exists(), Path("paper/notes.txt").read_text()) == (False, "mine")
    assert "holds the run itself" in cli("export", run.folder, "--out", "out").err


def test_a_users_table_is_taken_only_if_it_cannot_quote_a_treebank(made, tmp_path, caplog):
    def per_treebank(treebank, job):
        words = treebank.test().read()
        return {
            "forms": words.select("form").head(),
            "tags": words.group_by("upos").len().sort("upos"),
        }

    study = arcbias.Study(Job, per_treebank)
    keys = {"treebanks": made[0].folder.parent / "release", "skip_broken": True}
    folder = arcbias.run(study, **keys, out=tmp_path / "run").export(tmp_path / "export")
    assert [file.name for file in (folder / "tables").iterdir()] == ["tags.tex"]
    assert "'forms' is not exported" in caplog.text


def test_a_stored_page_is_exported_only_if_this_code_made_it(release, tmp_path, monkeypatch):
    def files(run, name):
        """One SVG gives PDFs whose bytes differ, so those and their checksums are left out."""
        written = run.export(tmp_path / name).rglob("[!.]*.*")
        return {file.name: file.read_bytes() for file in written if file.suffix != ".pdf"}

    keys = {"treebanks": release, "workers": 1, "cache": tmp_path / "cache"}
    run = arcbias.run("arcs", **keys, out=tmp_path / "run", report=False)
    fresh = files(run, "fresh")
    run.report()
    monkeypatch.setattr("arcbias.reports.pages.page_of", Mock(side_effect=LookupError))
    assert files(run, "stored") == fresh
    monkeypatch.setattr("arcbias.reports.pages.versions", lambda: {"arcbias": "a later one"})
    with pytest.raises(LookupError):
        files(run, "later")
