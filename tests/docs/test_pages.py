"""The code in the docs runs, and prints what they show."""

import doctest
import gzip
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import polars as pl
import pytest
import typer

import arcbias
from arcbias.cli import app_for
from arcbias.parsers.algorithm import Algorithm
from arcbias.studies import Job
from tests.support import EXAMPLES, ROOT, made_up_text, sentence, spoilt, write

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
WITH_COMMANDS = ("parse-a-text", "train", "evaluate", "draw", "measure", "diff", "audit")
WITH_COMMANDS += ("maltparser", "add-a-parser", "add-a-system", "systems", "search", "parse")
WITH_COMMANDS += ("annotate", "add-an-encoding", "trace")
"""The pages whose commands are run. Those of the others need a download or a long time."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def named(name):
    return next(page for page in PAGES if page.stem == name)


@pytest.fixture
def desk(tmp_path, monkeypatch, ud):
    """A working folder with what the pages tell a reader to put there."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    # On a machine with one core, a run starts no workers.
    monkeypatch.setattr("dask.system.CPU_COUNT", 1)
    for release in ("2.17", "2.18"):
        Path(f"ud-treebanks-v{release}").symlink_to(ud / release)
    for treebank in ("2.18/UD_Hungarian-Szeged", "2.1/UD_English-ParTUT"):
        for file in (ud / treebank).glob("*.conllu*"):
            content = file.read_bytes()
            content = gzip.decompress(content) if file.suffix == ".gz" else content
            write(Path(file.parent.name, file.name.removesuffix(".gz")), content)
    gold = "# sent_id = test-338\n" + sentence([2, 0, 2]) + made_up_text(0, 20, one_root=True)
    for seed, name in enumerate(("gold", "stanza", "udpipe", "mine")):
        text = spoilt(gold, 0.1, seed) if seed else gold
        write(Path(f"{name}.conllu"), text)
        write(Path(name, "hu.conllu"), text)


def said_by(picture):
    """Its words and values. Their places depend on the machine's fonts."""
    return re.findall(r'aria-label="[^"]*"|>[^<]+<', picture.read_text("utf-8"))


def assert_commands_print_what_is_shown(page, cli):
    """A block of text that follows the commands has parts of their output, with `...` between."""
    output = ""
    for kind, block in re.findall(
        r"^```(sh|text)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S
    ):
        for line in block.splitlines() if kind == "sh" else ():
            result = cli(*shlex.split(line)[1:])
            assert result.code == 0, result.err
            output = "".join(result.out.split())
        if kind == "text" and not block.startswith(("arcbias", "git")):
            for part in block.split("..."):
                assert "".join(part.split()) in output, part


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "pycon") or page.stem in WITH_COMMANDS],
    ids=lambda page: page.name,
)
def test_a_page_shows_what_its_code_prints(page, desk, cli, no_figures, request):
    if page.stem == "maltparser":
        request.getfixturevalue("maltparser")
    if page.stem in ("train", "maltparser"):
        # These show no figures, so a few sentences will do.
        for file in Path("UD_Hungarian-Szeged").glob("*.conllu"):
            write(file, "\n\n".join(file.read_text("utf-8").split("\n\n")[:40]) + "\n\n")
    if page.stem in WITH_COMMANDS:
        assert_commands_print_what_is_shown(page, cli)
    text = "\n".join(blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, _ = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session)
    assert not failed
    for picture in re.findall(r'save\("(.*\.svg)"\)', text):
        assert said_by(Path(picture)) == said_by(DOCS / "images" / picture)


@pytest.mark.parametrize(
    ("page", "example"),
    [
        ("a-system", "attardi.py"),
        ("a-study", "edv.py"),
        ("a-parser", "counts.py"),
        ("an-encoding", "depths.py"),
    ],
)
def test_a_guide_quotes_its_example_as_it_is(page, example):
    quoted = blocks(named(f"add-{page}"), "python")
    assert quoted
    assert [each for each in quoted if each not in (EXAMPLES / example).read_text("utf-8")] == []


def test_every_command_in_the_docs_has_options_that_exist():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    calls = [shlex.split(line, comments=True) for line in lines if line.startswith("arcbias ")]
    assert len(calls) > 50
    for _, *arguments in calls:
        command = typer.main.get_command(app_for())
        while arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        command.make_parser(typer.Context(command)).parse_args(arguments)


def test_the_settings_in_the_docs_are_valid(tmp_path, monkeypatch):
    listed, accurate = blocks(named("algorithm-keys"), "toml")
    monkeypatch.chdir(tmp_path)
    write(Path("gothic/algorithm.toml"), accurate)
    found = {each.name: each for each in map(Algorithm.of, tomllib.loads(listed)["algorithms"])}
    assert found["algorithm"].parser == found["accurate"].parser
    families = tomllib.loads(blocks(named("jobs"), "toml")[0])
    assert Job(study="arcs", **families).families["Elfdalian"].genus == "Germanic"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        # The anchors of the Python names come from the code, and `make docs` checks them.
        if anchor and not anchor.startswith("arcbias."):
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]


def test_udpipes_parses_enter_the_study(desk):
    pytest.importorskip("ufal.udpipe")
    words = arcbias.read("ud-treebanks-v2.18/UD_Marathi-UFAL")
    for split in ("train", "test"):
        Path("small/UD_Marathi-UFAL").mkdir(parents=True, exist_ok=True)
        few = words.filter(pl.col("sentence") < 60, split=split)
        arcbias.write(few, f"small/UD_Marathi-UFAL/{split}.conllu")
    subprocess.run([sys.executable, "train_udpipe.py", "small", "Marathi-UFAL"], check=True)
    scores = arcbias.run("udpipe.toml", treebanks="small", workers=1).table("scores")
    outside = scores.filter(parser="outside")
    assert outside["algorithm", "group"].rows() == [
        ("udpipe-projective", "projective"),
        ("udpipe-swap", "non-projective"),
    ]
    assert outside["uas"].is_between(40, 95).all()
