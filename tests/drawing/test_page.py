import shutil
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from playwright.sync_api import expect

from arcbias.drawing.html import render
from arcbias.drawing.page import Missing, Widget
from arcbias.reports.run import Run
from arcbias.studies.paper.page.finding import group_findings, headline, in_full
from arcbias.studies.paper.page.limits import limits
from arcbias.studies.paper.page.results import PaperRun
from arcbias.studies.paper.page.sections import page as paper_page
from tests.drawing.browser import opened
from tests.support import CASES, HOSTILE, NO_SIZE_RULE, made_up_text, sentence, table, write

BETTER = "A bias that fits the treebank goes with better parsing"


def blocks(page):
    return [block for section in page.sections for block in section.blocks]


def test_the_report_draws_offline_and_the_explorer_works(study, browser):
    emd = table("emd", study).filter(bin="7-9", algorithm="swap-eager")
    with opened(browser, study / "report.html") as page:
        charts = page.locator("[data-chart]").all()
        assert len(charts) == 18
        for chart in charts:
            assert chart.locator("svg .role-mark > *").count() > 3
        assert page.locator("#figure-5-figure .mark-symbol.role-mark path").count() == 6 * 3
        text = page.inner_text("main")
        r = table("correlations", study).filter(bin="10-12", group="projective")["r"].item()
        for expected in ("On these 6 treebanks", f"r is {r:.2f}", "-0.533", "Table 2", *HOSTILE):
            assert expected in text
        assert "40 trees in test, and min_test_trees is 100" in page.inner_text("#skipped")

        page.select_option("#explorer-bin", "7-9")
        page.select_option("#explorer-algorithm", "swap-eager")
        for name in (*HOSTILE, "Small-One"):
            page.select_option("#explorer-treebank", name)
            expect(page.locator("#explorer-distribution svg")).to_contain_text(f"{name}, 7-9 words")
            row = page.locator("#explorer-table tr", has_text="swap-eager")
            expect(row).to_contain_text(f"{emd.filter(treebank=name)['emd'].item():.2f} ±")
        expect(page.locator("#explorer-status")).to_contain_text("left out of the correlations")
        expect(page.locator("#explorer-scatter svg")).to_contain_text("covington-np")
        expect(page.locator("#explorer-scatter svg")).not_to_contain_text("arc-eager")

        axis = page.locator("#explorer-distribution .role-axis-label").nth(1)
        before = axis.text_content()
        page.select_option("#explorer-second", "arc-standard")
        expect(page.locator("#explorer-distribution svg")).to_contain_text(
            "swap-eager and arc-standard"
        )
        assert page.locator("#explorer-distribution .mark-line.role-mark path").count() == 2 * 2
        assert axis.text_content() == before

        for link, start in {
            "#explorer-distribution button": b"<svg",
            "#figure-5-figure >> text=PDF": b"%PDF",
        }.items():
            with page.expect_download() as download:
                page.click(link)
            assert download.value.path().read_bytes().startswith(start)


def test_every_figure_is_valid_and_has_its_files(study):
    page = paper_page(Run(study))
    assert not [block for block in blocks(page) if isinstance(block, Missing)]
    assert {f"figure-{number}" for number in range(1, 9)} <= {each.name for each in page.figures}
    (explorer,) = (block for block in blocks(page) if isinstance(block, Widget))
    for chart in (*(figure.chart for figure in page.figures), *explorer.charts.values()):
        chart.to_dict(validate=True)
    for figure in page.figures:
        assert ElementTree.parse(study / f"figures/{figure.name}.svg").getroot().tag.endswith("svg")
        assert (study / f"figures/{figure.name}.pdf").read_bytes().startswith(b"%PDF")


def test_report_again_with_another_focus(study, cli):
    shutil.copytree(study, "copy")
    assert "choose from: 1-3, 4-6" in cli("report", "copy", "--bin", "4-7").err
    assert "unknown treebank 'Zz'" in cli("report", "copy", "--treebank", "Zz").err
    assert "not a run folder" in cli("report", ".").err
    assert "could be any of Aa-One, Aa-Two" in cli("report", "copy", "--treebank", "Aa").err
    assert "would hold HTML" in cli("report", "copy", "--out", "x.pdf").err
    before = {
        file: file.read_bytes()
        for file in (Path("copy/report.html"), *Path("copy/figures").iterdir())
    }
    page = Path(cli("report", "copy", "--bin", "4-6", "--treebank", HOSTILE[1]).out.strip())
    assert {file: file.read_bytes() for file in before} == before
    assert "With the EMD of sentences of 4-6 words" in page.read_text("utf-8")
    (figure,) = Path("copy/figures").glob("figure-3-*-4-6.svg")
    drawn = "".join(ElementTree.parse(figure).getroot().itertext())
    assert f"{HOSTILE[1]}, sentences of 4-6 words" in drawn


def test_anothers_page_is_not_overwritten(run):
    write(Path("out/paper/report.html"), "mine")
    assert "report.html is in the way" in run("--parser", "none").err


def one_treebank(release):
    return ["--only", "Alpha-One"]


def three_treebanks(release):
    return []


def no_parser(release):
    return ["--parser", "none"]


def first_analysis_of_one_algorithm(release):
    name = '{name = "</script>\'\\"=1", system = "arc-eager"}'
    return ["--set", 'analyses=["displacement"]', "--set", f"algorithms=[{name}]"]


def no_arcs(release):
    for file in release.rglob("*.conllu"):
        write(file, sentence([0]) * 3)
    return ["--only", "Alpha-One,Beta-Two", "--set", 'algorithms=["arc-eager", "covington"]']


def all_broken(release):
    shutil.copy(CASES / "30_cycle.conllu", release / "UD_Alpha-One/xx-ud-test.conllu")
    return ["--only", "Alpha-One"]


def all_too_small(release):
    write(release / "UD_Alpha-One/xx-ud-test.conllu", made_up_text(0, 1))
    return ["--only", "Alpha-One", "--set", "min_test_trees=9"]


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (one_treebank, "too few points: 3 from 1 treebank"),
        (three_treebanks, "it takes four treebanks"),
        (no_parser, "no parser was trained"),
        (first_analysis_of_one_algorithm, '"distributions" is not among the job'),
        (no_arcs, "there are no arcs in sentences of 10-12 words"),
        (all_broken, "no treebank was parsed"),
        (all_too_small, "no treebank has as many trees as the job asks for"),
    ],
)
def test_what_cannot_be_computed_is_said(run, release, browser, prepare, reason):
    run(*prepare(release))
    made = paper_page(Run(Path("out/paper")))
    with opened(browser, write(Path("report.html"), render(made.to_json())["report.html"])) as page:
        text = page.inner_text("main")
    assert text.startswith("This run cannot say")
    assert f"This could not be computed: {reason}" in text
    for number in range(1, 9):
        assert f"Figure {number}." in text
    assert not {"nan", "NaN", "None", "null", "undefined"} & set(text.replace(".", " ").split())


@pytest.mark.parametrize(
    ("projective", "others", "readings", "start", "words"),
    [
        (-1, -1, True, BETTER, "matched reading, a closer fit goes with better parsing"),
        (-1, -1, False, BETTER, "paper reading, a closer fit between an algorithm's bias"),
        (-1, -1, False, BETTER, "matched reading, there is no firm evidence"),
        (0, 0, True, "No link shows", "there is no firm evidence that"),
        (1, 1, True, BETTER.replace("better", "worse"), "goes with worse parsing, not better"),
        (-1, 0, True, "The evidence that a fitting bias helps a parser is mixed", "is mixed"),
    ],
)
def test_the_headline_follows_the_tables(study, projective, others, readings, start, words):
    results = PaperRun(Run(study))
    sign = pl.when(group="projective").then(projective).otherwise(others)
    found = (sign != 0) & pl.col("bin").is_in(["4-6", "7-9", "13-15"])
    found &= (pl.col("reading") == "paper") | readings
    planted = {"r_within": sign / 2, "p_holm": pl.when(found).then(0.01).otherwise(0.5)}
    results.table = lambda name: table(name, study).with_columns(**planted)
    assert words in in_full(results)
    assert headline(results).startswith(start)
    assert ("no link shows under the matched" in headline(results)) == (not readings)
    assert ("(4 to 9 and 13 to 15 words)" in group_findings(results)[0][1]) == bool(projective)


@pytest.mark.parametrize(("treebanks", "could_show"), [(5, False), (6, True)])
def test_too_few_treebanks_for_any_p_to_pass(study, treebanks, could_show):
    results = PaperRun(Run(study))
    planted = {"treebanks": pl.lit(treebanks), "p_holm": pl.when(pl.col("bin") != "1-99").then(0.5)}
    results.table = lambda name: table(name, study).with_columns(**planted)
    for text in (in_full(results), group_findings(results)[0][1]):
        assert ("o effect could have shown" not in text) == could_show


def test_the_limits_count_the_readings_that_show_the_effect(study):
    results = PaperRun(Run(study))
    found = (pl.col("reading_random_arcs") == "all") & (pl.col("bin") == "4-6")
    p = pl.when(found).then(0.01).when(pl.col("bin") != "1-99").then(0.5)
    readings = table("readings", study).with_columns(r_within=-0.5, p_holm=p)
    results.table = lambda name: readings if name == "readings" else table(name, study)
    assert "8 of 24 readings (projective)" in dict(limits(results))["Which arcs are counted"]


def test_the_terminal_gets_the_finding_and_where_the_report_is(cli, release):
    write(release / "UD_Alpha-One/xx-ud-test.conllu", made_up_text(0, 30) + "1 broken\n\n")
    places = "--treebanks", release, "--cache", "cache", "--workers", "1", "--skip-broken"
    lines = cli(
        "run", "paper", *places, "--only", "Alpha-One,Beta-Two", *NO_SIZE_RULE
    ).out.splitlines()
    assert (len(lines) < 20, lines[-1]) == (True, "Report: out/paper/report.html")
    assert any(line.startswith("This run cannot say") for line in lines)
    assert "of the 1." not in Path("out/paper/report.html").read_text("utf-8")
