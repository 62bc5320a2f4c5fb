"""What a reader meets on a page: the answer first, and trees that show the word in question."""

import re
import subprocess
from xml.etree import ElementTree

import polars as pl
import pytest

import arcbias
from tests.drawing.reports import KINDS, answer, click, words_shown
from tests.support import write

pytestmark = [
    pytest.mark.xdist_group("browsers"),
    pytest.mark.parametrize("window", ["chromium"], indirect=True, scope="module"),
]

LENGTH, ODD = 80, 70
LONG_NAME = "a-parser-with-a-very-long-name-that-ends-in-seed-"


def long_sentence(number, **changes):
    """A chain of words, in which the word `ODD` has other cells if asked."""
    rows = [
        {
            "id": at,
            "form": f"word{at}",
            "lemma": "gold",
            "upos": "X",
            "xpos": "G",
            "feats": "Case=Nom",
        }
        | {"head": at - 1, "deprel": "dep" if at > 1 else "root", "deps": "_", "misc": "_"}
        for at in range(1, LENGTH + 1)
    ]
    rows[ODD - 1] |= changes
    for row in rows[: 20 * bool(changes)]:
        row["misc"] = "Note=new"
    lines = ("\t".join(map(str, row.values())) + "\n" for row in rows)
    return f"# sent_id = s{number}\n{''.join(lines)}\n"


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Of `evaluate` and `diff`, on long sentences in which one word is wrong in every way."""
    place = tmp_path_factory.mktemp("long")
    wrong = {"head": 20, "deprel": "obj", "lemma": "mine", "xpos": "M", "feats": "Case=Acc"}
    texts = {"gold": {}, f"{LONG_NAME}1": wrong, f"{LONG_NAME}2": {"deprel": "iobj"}}
    gold, *parses = (
        write(place / f"{name}.conllu", "".join(long_sentence(each, **own) for each in range(25)))
        for name, own in texts.items()
    )
    keys = {"workers": 1, "cache": place / "cache"}
    arcbias.evaluate(gold, *parses, out=place / "evaluate", **keys)
    arcbias.diff(gold, parses[0], out=place / "diff", **keys)
    return {kind: (place / kind / "report.html").as_uri() for kind in ("evaluate", "diff")}


def box(window, selector):
    return window.js(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")


def count(window, selector):
    return window.js(f"document.querySelectorAll({selector!r}).length")


def texts(window, selector):
    return window.js(f"[...document.querySelectorAll({selector!r})].map((one) => one.textContent)")


def open_row(window, label):
    """Choose a number in the row of a table that starts with `label`."""
    rows = "[...document.querySelectorAll('tr')]"
    row = f"{rows}.find((row) => row.cells[0].textContent === {label!r})"
    window.js(f"{row}.querySelector('.choice').focus()")
    window.press("Enter")
    window.until("document.activeElement.id === 'sentences'")


@pytest.mark.parametrize("kind", KINDS)
def test_the_first_screen_has_the_finding_and_the_main_figure(window, report, kind):
    window.open(report(kind).as_uri(), 1280)
    headline = window.text("h1")
    assert len(headline) < 160
    assert not re.search(r"\. [A-Z]", headline)
    assert box(window, "h1")["bottom"] < box(window, ".chart svg")["top"]
    assert box(window, ".chart svg")["bottom"] <= 800
    assert count(window, "#main-figure svg .role-mark > *")
    assert window.errors == []


@pytest.mark.parametrize("kind", ["evaluate", "diff"])
def test_a_tree_shows_the_stretch_around_the_arc_with_head_and_label_marked(window, pages, kind):
    window.open(pages[kind], 1280)
    open_row(window, "UAS" if kind == "evaluate" else "head")
    first = ".trees figure:first-child"
    assert box(window, f"{first} .chosen")["top"] - box(window, first)["top"] < 400
    forms = texts(window, f"{first} text")
    assert {"word20", "word69", "word70", "…"} <= {*forms}
    assert "word45" not in forms
    assert count(window, f'{first} path[stroke-dasharray="5 3"]') == 1
    assert window.text(f'{first} text[text-decoration][font-weight="bold"]') == "obj"

    window.js(f"document.querySelector('{first} button').click()")
    forms = texts(window, f"{first} text")
    assert (forms.count("word45"), forms.count("word70")) == (1, 2)


def test_a_tree_is_saved_as_svg_and_as_latex(window, pages, latex, tmp_path):
    window.open(pages["diff"], 1280)
    open_row(window, "head")
    svg = ElementTree.fromstring(window.saved(".trees figure >> text=SVG"))
    assert {"old", "new", "word70", "obj"} <= {*svg.itertext()}
    tex = write(tmp_path / "tree.tex", window.saved(".trees figure >> text=LaTeX")).read_text()
    assert re.search(r"densely dashed.*bfseries.*\{obj\}", tex)
    document = r"\documentclass{article}\usepackage{tikz-dependency}\begin{document}\input{tree}"
    write(tmp_path / "a.tex", document + r"\end{document}")
    log = subprocess.check_output(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path)
    assert b"Overfull" not in log


def test_the_chosen_field_comes_first(window, pages):
    window.open(pages["evaluate"], 1280)
    for metric, note in {
        "Lemmas": "lemma mine, where the gold file has gold",
        "UFeats": "feats Case=Acc, where the gold file has Case=Nom",
        "XPOS": "xpos M, where the gold file has G",
    }.items():
        open_row(window, metric)
        assert window.text(".trees li") == f"Word 70, “word70”: {note}"
    window.open(pages["diff"], 1280)
    open_row(window, "lemma")
    assert window.text(".trees figcaption > ul > li:nth-child(2)").endswith("lemma gold → mine")


def test_a_pager_above_the_trees_jumps_to_a_rank(window, report):
    window.open(report("audit").as_uri(), 1280)
    assert box(window, ".pager")["bottom"] < box(window, ".trees")["top"] + 1
    window.js("document.querySelector('.pager input').focus()")
    window.press("Control+A")
    for key in ("1", "1", "Enter"):
        window.press(key)
    window.until("document.querySelector('.trees b').textContent.startsWith('11. ')")
    assert "Here are suspects 11 to 20" in window.text("#gallery-count")


def test_a_menu_changes_only_what_it_names(window, report):
    run = arcbias.open_run(report("evaluate").parent)
    window.open(report("evaluate").as_uri(), 1280)
    click(window, "#ranking", 4)
    lead = window.text("#errors-shown").removesuffix("all treebanks")
    assert " has right and " in lead
    for menu, place in {"treebank": 2, "measure": 0, "factor": 2}.items():
        window.choose(f"errors-{menu}", place)
    window.until("document.querySelector('#errors-profile b').textContent.includes('precision')")
    assert window.text("#errors-shown") == f"{lead}b"
    assert words_shown(window) == len(answer(window, run)) > 0
    click(window, "#errors-leads", 2)
    right, wrong = re.match(
        "What (.*) has right and (.*) has wrong", window.text("#errors-shown")
    ).groups()
    assert (
        words_shown(window)
        == run.table("disagreements").filter(treebank="b", right=right, wrong=wrong)["words"].item()
    )
    window.choose("errors-second", 0)
    window.until("document.getElementById('errors-shown').textContent === 'No System B'")


def test_back_returns_the_focus_and_the_matrix_is_one_stop(window, report):
    focused = "document.activeElement.ariaLabel"
    window.open(report("evaluate").as_uri(), 1280)
    assert count(window, '#errors-confusions button:not([tabindex="-1"])') == 1
    window.js("document.querySelector('#errors-confusions button').focus()")
    labels = [window.js(focused)]
    for key in ("ArrowDown", "ArrowRight"):
        window.press(key)
        labels.append(window.js(focused))
    rows = [label.partition(",")[0] for label in labels]
    assert (len({*labels}), rows[0] != rows[1] == rows[2]) == (3, True)
    window.press("Enter")
    window.until("document.activeElement.id === 'sentences'")
    window.js("history.back()")
    window.until(f"{focused} === {labels[-1]!r}")


def test_the_confusions_are_ranked_and_the_matrixs_headings_stay(window, report):
    window.open(report("evaluate").as_uri(), 1280)
    pairs = arcbias.open_run(report("evaluate").parent).table("confusions").filter(system="good")
    wrong = pairs.filter(pl.col("gold").ne_missing(pl.col("predicted")))
    expected = (
        wrong.group_by("gold", "predicted").agg(pl.sum("words"))["words"].sort(descending=True)
    )
    listed = (
        "[...document.querySelectorAll('#errors-ranked .choice')].map((each) => +each.textContent)"
    )
    assert window.js(listed) == expected.head(10).to_list()
    window.turn(1280, 150)
    window.js("document.querySelector('#errors-confusions .scroll').scrollTop = 999")
    assert window.js("document.querySelector('#errors-confusions .scroll').scrollTop") > 20
    tops = (box(window, f"#errors-confusions {each}")["top"] for each in ("th", ".scroll"))
    assert next(tops) == pytest.approx(next(tops), abs=2)


def test_names_that_differ_at_their_end_differ_in_a_menu(window, pages):
    window.open(pages["evaluate"], 390)
    texts = window.js(
        "[...document.getElementById('errors-first').options].map((each) => each.text)"
    )
    assert len({text[:25] for text in texts}) == 2


def test_a_phone_keeps_the_place_when_turned_and_the_row_names_when_scrolled(window, report):
    figure = "#readings-projective-figure"
    window.open(report("paper").as_uri(), 390)
    window.js(f"scrollBy(0, document.querySelector('{figure}').getBoundingClientRect().top + 5)")
    window.js("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    for width, height in ((844, 390), (390, 800)):
        window.js("document.querySelector('[data-chart=readings-projective] svg').dataset.old = 1")
        window.turn(width, height)
        window.until("!document.querySelector('[data-chart=readings-projective] svg').dataset.old")
        window.until(
            f"Math.abs(document.querySelector('{figure}').getBoundingClientRect().top) < 20"
        )
    window.until(f"document.querySelector('{figure} .row-names')")
    window.js(f"document.querySelector('{figure} .scroll').scrollLeft = 999")
    names = box(window, f"{figure} .row-names")
    assert (names["left"] > 0, names["width"] > 100) == (True, True)
    assert "matched: words" in window.text(f"{figure} .row-names")


def test_the_explorer_gives_the_share_that_each_curve_loses(window, report):
    window.open(report("paper").as_uri(), 1280)
    shares = arcbias.scan(report("paper").parent, "distributions").collect()
    beyond = shares.filter(pl.col("displacement").abs() > 15, source="swap-eager", bin="19-21")
    treebank, share = (
        beyond.group_by("treebank").agg(pl.sum("probability")).sort("probability").row(-1)
    )
    for menu, name in {
        "treebank": treebank,
        "bin": "19-21",
        "algorithm": "arc-eager",
        "second": "swap-eager",
    }.items():
        options = window.js(
            f"[...document.getElementById('explorer-{menu}').options].map((each) => each.value)"
        )
        window.choose(f"explorer-{menu}", options.index(name))
    window.until(
        "document.querySelector('#explorer-distribution svg').textContent.includes('and swap')"
    )
    assert f"% of arc-eager's, and {share:.0%} of swap-eager's span" in window.text(
        "#explorer-status"
    )


def test_the_grid_of_readings_shows_what_is_tested_and_nothing_overprints(window, report):
    window.open(report("paper").as_uri(), 1280)
    table = arcbias.scan(report("paper").parent, "readings").filter(group="projective").collect()
    figure = "#readings-projective-figure"
    cells = texts(window, f"{figure} .role-mark text")
    shown = [float(cell.rstrip("*†").replace("−", "-")) for cell in cells]
    assert shown == pytest.approx(table["r_within"].drop_nulls().to_list(), abs=0.0051)
    boxes = window.js(
        f"[...document.querySelectorAll('{figure} .role-axis text')]"
        ".filter((each) => each.textContent.includes('·'))"
        ".map((each) => each.getBoundingClientRect().toJSON())"
    )
    *rows, title = boxes
    assert len(rows) == 24
    assert title["bottom"] <= min(row["top"] for row in rows) + 1
