"""The code in the docs runs, and prints what they show."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.docs import reference
from tests.support import EXAMPLES, ROOT, command

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
HOW_TOS = ("measures", "diff", "audit", "text")
"""The pages whose commands are all run too."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def desk(tmp_path, monkeypatch, ud):
    """A working folder with what the pages tell a reader to put there."""
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for release in ("2.1", "2.17", "2.18"):
        (tmp_path / f"ud-treebanks-v{release}").symlink_to(ud / release)
    (tmp_path / "UD_Hungarian-Szeged").symlink_to(ud / "2.18/UD_Hungarian-Szeged")
    monkeypatch.chdir(tmp_path)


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
        if kind == "text" and not block.startswith("arcbias"):
            for part in block.split("..."):
                assert "".join(part.split()) in output, part


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "pycon")], ids=lambda page: page.name
)
def test_a_page_shows_what_its_code_prints(page, desk, cli, no_figures):
    if page.stem in HOW_TOS:
        assert_commands_print_what_is_shown(page, cli)
    text = "\n".join(blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session)
    assert tried
    assert not failed


@pytest.mark.parametrize(("page", "example"), [("system", "attardi.py"), ("study", "edv.py")])
def test_a_guide_quotes_its_example_as_it_is(page, example):
    quoted = blocks(DOCS / f"adding-a-{page}.md", "python")
    assert quoted
    assert [each for each in quoted if each not in (EXAMPLES / example).read_text("utf-8")] == []


def test_the_guides_commands_train_and_parse_with_a_users_system(desk):
    shutil.copy(next(Path("UD_Hungarian-Szeged").glob("*-test.conllu*")), "text.conllu")
    train, parse, _ = blocks(DOCS / "adding-a-system.md", "sh")[0].splitlines()
    assert command(*shlex.split(train)[1:]).returncode == 0
    assert command(*shlex.split(parse)[1:]).stdout.count("\n\n") == 449


def test_the_reference_is_that_of_the_docstrings():
    assert reference.PAGE.read_text("utf-8") == reference.page(), reference.__doc__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]


def test_udpipes_parses_enter_the_study(desk):
    pytest.importorskip("ufal.udpipe")
    words = arcbias.read("ud-treebanks-v2.18/UD_Marathi-UFAL")
    for split in ("train", "test"):
        Path("small/UD_Marathi-UFAL").mkdir(parents=True, exist_ok=True)
        few = words.filter(pl.col("sentence") < 110, split=split)
        arcbias.write(few, f"small/UD_Marathi-UFAL/{split}.conllu")
    subprocess.run([sys.executable, "train_udpipe.py", "small", "Marathi-UFAL"], check=True)
    scores = arcbias.run("udpipe.toml", treebanks="small", workers=1).table("scores")
    outside = scores.filter(parser="outside")
    assert outside["algorithm", "group"].rows() == [
        ("udpipe-projective", "projective"),
        ("udpipe-swap", "non-projective"),
    ]
    assert outside["uas"].is_between(40, 95).all()
