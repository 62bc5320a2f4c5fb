"""Every kind of report, in Chromium and in Firefox: on a phone, on paper, and by keyboard."""

import re
import subprocess
from collections import Counter

import polars as pl
import pytest

import arcbias
from arcbias.studies.experiments.pages.common import View
from arcbias.studies.experiments.pages.word_order import PAGE
from arcbias.tools.diff.page import exhibits
from arcbias.tools.evaluate.page import packing
from tests.drawing.reports import FORMS, IN_FIREFOX, KINDS, SYSTEMS, answer, click, words_shown
from tests.studies.test_export import compiled
from tests.support import (
    job_of,
    manifest,
    write,
)

pytestmark = pytest.mark.xdist_group("browsers")

OUT_OF_SIGHT = """[...document.querySelectorAll("main *")].filter((each) => {
  const box = each.closest(".scroll");
  if (!box) return !each.closest("svg") && each.getBoundingClientRect().right > innerWidth + 1;
  const excess = Math.max(box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight);
  if (each !== box || excess <= 1) return false;
  const label = box.querySelector("td");
  const stays = label && getComputedStyle(label).position === "sticky";
  const keepsLabels = !label || (stays && label.offsetWidth < 0.7 * box.clientWidth);
  return !(box.previousElementSibling.offsetHeight && box.tabIndex === 0 && keepsLabels);
}).map((each) => each.outerHTML.slice(0, 120))"""
SCALES = """[...document.querySelectorAll(".chart svg")].filter((svg) => svg.clientWidth)
  .map((svg) => svg.getBoundingClientRect().width / svg.getAttribute("width"))"""
CONTROLS = """[...document.querySelectorAll(
  "a[href], button:enabled, select, input, summary, .scroll")]
  .filter((each) => each.offsetHeight && each.tabIndex >= 0)"""


@pytest.mark.parametrize(
    ("window", "kind"),
    [*(("chromium", kind) for kind in KINDS), *(("firefox", kind) for kind in IN_FIREFOX)],
    indirect=["window"],
    scope="module",
)
def test_nothing_is_hidden_on_a_phone_lost_on_paper_or_beyond_the_keyboard(
    window, report, kind, pdftotext, tmp_path
):
    window.open(report(kind).as_uri(), 390)
    assert window.js("document.documentElement.scrollWidth <= innerWidth")
    assert window.js(OUT_OF_SIGHT) == []
    assert all(0.7 < scale < 1.01 for scale in window.js(SCALES))

    window.open(report(kind).as_uri(), 1040)
    window.js("addEventListener('focusin', (event) => (event.target.dataset.reached = 1))")
    window.press("Tab", window.js(f"{CONTROLS}.length"))
    assert window.js(f"{CONTROLS}.filter((each) => !each.dataset.reached).length") == 0

    cells = window.js("[...document.querySelectorAll('td.number')].map((each) => each.textContent)")
    headings = window.js("[...document.querySelectorAll('h2')].map((each) => each.textContent)")
    pdf = write(tmp_path / "page.pdf", window.printed())
    *pages, _ = subprocess.check_output([pdftotext, "-layout", pdf, "-"], text=True).split("\f")
    numbers = re.compile(r"[0-9][0-9.,e-]*[0-9]|[0-9]")
    assert not Counter(numbers.findall(" ".join(cells))) - Counter(numbers.findall(" ".join(pages)))
    last_lines = [page.strip().rpartition("\n")[2].strip() for page in pages]
    assert not {"", *headings} & {*last_lines}


@pytest.mark.parametrize(
    "kind", ["evaluate", "compare", "optimize", "n-version", "learners", "arcs", "diff", "audit"]
)
def test_other_kinds_of_run_can_be_exported(report, kind, latex, tmp_path):
    folder = arcbias.open_run(report(kind).parent).export(tmp_path / "export")
    assert not re.findall(r"Overfull.*|Float too large.*|.*undefined.*", compiled(folder))
    if kind not in ("compare", "evaluate", "diff"):
        job = job_of(folder / "job.toml").model_dump(mode="json", exclude_none=True)
        assert job | {"treebanks": ""} == manifest(report(kind).parent)["job"] | {"treebanks": ""}
    text = b"".join(
        file.read_bytes() for file in folder.rglob("*") if file.suffix in (".tex", ".csv")
    )
    forms = arcbias.scan(report("arcs").parent).filter(pl.col("form").str.len_chars() > 4)
    assert not {*forms.collect()["form"]} & {*re.findall(r"\w+", text.decode())}


@pytest.mark.parametrize("kind", ["paper", "replication", "learners"])
def test_the_main_figure_is_followed_by_the_data_the_parsers_and_the_limit(window, report, kind):
    window.open(report(kind).as_uri(), 1040)
    assert window.js("document.querySelector('#main-figure + section').id") == "in-brief"
    text = window.js("document.querySelector('#in-brief').textContent")
    assert all(
        each in text for each in ("The data", "The parsers", "The main limit", "(EMD)", "(UAS)")
    )


@pytest.mark.parametrize("width", [390, 780, 1040])
def test_an_anchor_and_a_reload_keep_the_readers_place(window, report, width):
    def top(selector):
        return window.js(f"document.querySelector('{selector}').getBoundingClientRect().top")

    window.open(f"{report('paper').as_uri()}#readings", width)
    covered = max(0, window.js("document.querySelector('nav').getBoundingClientRect().bottom"))
    assert covered <= top("#readings h2") < covered + 60
    window.js("document.querySelector('#explorer-table').scrollIntoView()")
    before = top("#explorer-table")
    window.reload()
    assert top("#explorer-table") == pytest.approx(before, abs=5)


def test_the_explorer_agrees_with_its_menus_after_back_and_reload(window, report):
    window.open(report("paper").as_uri(), 1040)
    for menu, place in {"treebank": 4, "bin": 2, "algorithm": 3}.items():
        window.choose(f"explorer-{menu}", place)
    treebank = window.js("document.getElementById('explorer-treebank').options[4].value")
    window.until(
        "document.querySelector('#explorer-distribution svg').textContent.includes('covington-np')"
    )
    for move in (window.leave_and_come_back, window.reload):
        move()
        menus = window.js(
            "[...document.querySelectorAll('#explorer select')].map((each) => each.value)"
        )
        assert menus == [treebank, "7-9", "covington-np", "no other"]
        for part in ("#explorer-distribution svg", "#explorer-caption"):
            assert f"{treebank}, 7-9 words" in window.text(part)
        assert f"{treebank} is ringed" in window.text("#explorer-scatter svg")


def test_every_kind_of_number_leads_to_its_sentences_and_their_query(window, report):
    run = arcbias.open_run(report("evaluate").parent)
    window.open(report("evaluate").as_uri(), 1040)
    counted = {"#ranking": (4, 5), "#errors-confusions": (0, 1, 2, 5), "#errors-profile": (6,)}
    others = {"#ranking": (1,), "#scores": (1, 7, 14, 32), "#errors-profile": (7, 8, 9, 10, 11)}
    for is_a_count, buttons in ((True, counted), (False, others)):
        for selector, places in buttons.items():
            for place in places:
                if selector == "#errors-profile":
                    window.choose("errors-first", 0)
                    window.choose("errors-second", 3)
                    window.until("document.body.textContent.includes('A: goodB: poor')")
                text, rows = click(window, selector, place), answer(window, run)
                assert words_shown(window) == len(rows) > 0
                assert not is_a_count or int(text.replace(",", "")) == len(rows)
                first = rows.sort("treebank", "sentence").row(0, named=True)
                assert window.text("#errors-trees figcaption b").startswith(
                    f"{first['treebank']}, sentence {first['sentence']},"
                )
                assert window.js("document.querySelectorAll('#errors-trees .chosen').length")


def test_the_errors_explorer_keeps_its_state_and_its_forms_stay_text(window, report):
    window.open(report("evaluate").as_uri(), 1040)
    for menu, place in {"treebank": 2, "first": 2, "second": 2, "factor": 3, "measure": 1}.items():
        window.choose(f"errors-{menu}", place)
    window.until(
        "document.querySelector('#errors-difference svg').textContent.includes('recall on b')"
    )
    unchosen = window.text("#errors-shown")
    click(window, "#errors-profile", 7)
    title = "What poor has wrong, among the gold arcs with depth 2, on b"
    for move in (window.reload, window.leave_and_come_back):
        move()
        menus = window.js(
            "[...document.querySelectorAll('#explorer select')].map((each) => each.value)"
        )
        assert menus == ["b", "poor", list(SYSTEMS)[1], "depth", "recall"]
        assert window.text("#errors-shown") == title
        assert "Labelled recall by depth" in window.text("#errors-scores svg")
        assert f"poor minus {list(SYSTEMS)[1]}" in window.text("#errors-difference svg")
    window.js("history.back()")
    window.until(f"document.getElementById('errors-shown').textContent === {unchosen!r}")

    seen = set()
    for _ in range(4):
        seen |= set(
            window.js(
                "[...document.querySelectorAll('#errors-trees text')].map((t) => t.textContent)"
            )
        )
        count = window.text("#errors-count")
        window.js("document.getElementById('errors-next').click()")
        window.until(f"document.getElementById('errors-count').textContent !== {count!r}")
    assert set(FORMS.values()) <= seen


@pytest.mark.parametrize("kind", ["diff", "audit"])
def test_every_count_opens_its_trees_and_their_query(window, report, kind):
    run, forms = arcbias.open_run(report(kind).parent), set()
    window.open(report(kind).as_uri(), 1040)
    for place in range(window.js("document.querySelectorAll('.choice').length")):
        count, rows = click(window, "main", place), answer(window, run, "gallery")
        assert int(count.replace(",", "")) == len(rows)
        held = int(window.text("#gallery-count").split()[0])
        assert held == (len(rows) if kind == "audit" else rows["sent_id"].n_unique())
        assert window.js("document.querySelectorAll('#gallery-trees figure').length") == min(
            held, 10
        )
        assert window.js("document.querySelectorAll('#gallery-trees .chosen').length") or re.match(
            "Sentences (added|removed)", window.text("#gallery-shown")
        )
        forms |= {
            *window.js(
                "[...document.querySelectorAll('#gallery-trees text')].map((t) => t.textContent)"
            )
        }
    assert {*FORMS.values()} <= forms
    shown = window.text("#gallery-shown")
    window.reload()
    assert window.text("#gallery-shown") == shown


def test_a_diff_with_little_room_still_has_a_tree_for_each_count(
    window, report, monkeypatch, tmp_path
):
    monkeypatch.setattr(exhibits, "MOST_WORDS", 150)
    run = arcbias.open_run(report("diff").parent)
    window.open(run.report(out=tmp_path / "sample.html").as_uri(), 1040)
    assert "This page holds only" in window.text("#gallery-count")
    for place in range(window.js("document.querySelectorAll('.choice').length")):
        click(window, "main", place)
        assert window.js("document.querySelectorAll('#gallery-trees figure').length")


@pytest.mark.parametrize("window", ["chromium"], indirect=True, scope="module")
def test_each_count_of_a_search_opens_its_matches_and_their_query(window, report):
    run = arcbias.open_run(report("search").parent)
    window.open(report("search").as_uri(), 1040)
    for place in (0, 3, 4, 6, 9):
        count = int(click(window, "main", place).split()[0])
        assert count == int(window.text("#gallery-count").split()[0])
        assert count == len(rows := answer(window, run, "gallery"))
        first = window.text("#gallery-trees")
        assert all(each in first for each in ("= D", "= H", rows["D_form"][0]))


def test_a_page_that_holds_a_sample_says_so(window, report, monkeypatch, tmp_path):
    monkeypatch.setattr(packing, "SENTENCE_BYTES", 15_000)
    run = arcbias.open_run(report("evaluate").parent)
    window.open(run.report(out=tmp_path / "sample.html").as_uri(), 1040)
    assert re.search(
        r"sample: this page holds only \d+ of the 240 sentences", window.text("#errors-count")
    )
    assert 0 < words_shown(window) < len(answer(window, run))


def test_a_finding_that_rests_on_one_order_says_so(report):
    view = View(arcbias.open_run(report("word-order").parent))
    points = view.table("emd")
    noise = (pl.int_range(pl.len()).hash(1) % 100) / 1000
    sign = pl.col("algorithm").is_in(["arc-eager", "swap-eager"]).cast(pl.Int8)

    def headline(effect):
        emd = points.with_columns(
            emd=effect * sign + noise, delta_uas=noise.reverse() - effect * sign
        )
        found = pl.DataFrame(
            {"measure": "r_within", "effect": "projective", "mean": -0.5, "low": -0.9, "high": -0.1}
        )
        view.table, view.findings = {"emd": emd}.get, found
        return "".join(PAGE.headline(view))

    assert headline(5 * (pl.col("order") == "heads-first")).endswith(
        "does not hold without heads-first"
    )
    assert "rests on" not in headline(pl.col("order").rank("dense"))
