import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from hypothesis import given, settings

import arcbias
from arcbias.systems.registry import SHIPPED
from tests.support import ATTARDI, sentence, trees, write

HOSTILE = ["<b>", "$x_1$", "\\&", "a--b", "|[c]|", "%#{}", "&amp;", "\\input{x}"]
HEBREW = "1-2\tבבית" + "\t_" * 8 + "\n" + sentence([2, 3, 0], ["ב", "בית", "ישן"])  # noqa: RUF001


def tree_of(heads, forms=None):
    forms = forms or [f"w{word}" for word in range(1, len(heads) + 1)]
    labels = [f"to{word}" for word in range(1, len(heads) + 1)]
    return pl.DataFrame(
        {"id": range(1, len(heads) + 1), "head": heads, "form": forms, "deprel": labels}
    )


def texts(svg):
    """Each text, and where its middle is."""
    found = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return {each.text: (float(each.get("x")), float(each.get("y"))) for each in found}


def heads_in(text):
    """Follow the lines of a terminal's tree from each word to its head."""
    rows = [line.split(" to")[0] for line in text.splitlines()]
    opens_left, opens_up, opens_down = "─┬┴┼╮╯┤", "│├┴┼╰", "│├┬┼╭"
    heads = []
    for number, row in enumerate(rows):
        start = next(at for at, cell in enumerate(row) if cell in "╭╰├" or (cell == "─" and not at))
        if not start:
            heads.append(0)
            continue
        top = bottom = number
        while rows[top][start] in opens_up:
            top -= 1
        while rows[bottom][start] in opens_down:
            bottom += 1
        (head,) = (at for at in range(top, bottom + 1) if rows[at][start] in opens_left)
        heads.append(head + 1)
    return heads


@settings(max_examples=60)
@given(trees())
def test_a_terminals_tree_can_be_read_back(heads):
    assert heads_in(str(arcbias.draw(tree_of(heads)))) == heads


def test_a_long_sentence_goes_on_in_further_lines_and_loses_no_arc():
    heads = [0, *(max(1, word - 7) for word in range(2, 121))]
    svg = arcbias.draw(tree_of(heads))._repr_svg_()
    found = texts(svg)
    assert float(ElementTree.fromstring(svg).get("width")) < 1000
    for word, head in enumerate(heads[1:], 2):
        (x, y), (head_x, head_y) = found[f"w{word}"], found[f"w{head}"]
        if y == head_y:
            assert found[f"to{word}"][0] == pytest.approx((x + head_x) / 2, abs=0.11)
        else:
            assert found[f"to{word} from {head}"][0] == x


def test_hebrew_runs_from_the_right_with_its_token_under_its_words(tmp_path):
    drawing = arcbias.draw(write(tmp_path / "he.conllu", HEBREW))
    found = texts(drawing.svg())
    assert found["ב"][0] > found["בבית"][0] > found["בית"][0] > found["ישן"][0]
    assert [line.split()[-1] for line in drawing.text().splitlines()] == ["בבית", "ב", "בית", "ישן"]
    assert drawing.tikz().index("ישן") < drawing.tikz().index("בית")


def test_show_marks_what_differs(cli):
    named = "# sent_id = 1\n" + sentence([0]) + "# sent_id = 0\n"
    write(Path("gold/a.conllu"), named + sentence([2, 0, 2], ["We", "sent", "e-mail"]))
    write(
        Path("one/a.conllu"),
        named + sentence([3, 0, 2], ["We", "sent", "e-mail"], labels=["dep", "root", "obj"]),
    )
    write(Path("two/a.conllu"), sentence([0, 3, 1, 3, 4], ["w1", "We", "sent", "e", "-mail"]))
    files = [f"{name}/a.conllu" for name in ("gold", "one", "two")]
    lines = cli("show", *files, "--sentence", "0").out.splitlines()[2:]
    assert lines[0].split() == ["gold", "one", "two"]
    assert [re.findall(r"✗ \w+", line) for line in lines[1:]] == [
        ["✗ head"], ["✗ head", "✗ label"], ["✗ label"], ["✗ word"], ["✗ word"]
    ]  # fmt: skip
    assert "from another sentence" in lines[2]
    assert "w1" in cli("show", files[0], "--sentence", "#0").out
    assert "first of 2 sentences" in cli("show", files[0]).err
    assert "no sentence has the sent_id 'x'" in cli("show", files[0], "--sentence", "x").err
    assert cli("show", *files[:2], "--sentence", "0", "--out", "a.svg").code == 0
    assert Path("a.svg").read_text("utf-8").count("stroke-dasharray") == 1
    assert "one" in texts(Path("a.svg").read_text("utf-8"))
    assert ".svg, .tex or .txt" in cli("show", files[0], "--out", "a.png").err
    assert "in the way" in cli("show", files[0], "--out", write(Path("mine.tex"), "mine")).err
    with pytest.raises(arcbias.ArcbiasError, match="2 sentences; choose one"):
        arcbias.draw(files[0])


@pytest.mark.parametrize("system", [*SHIPPED, ATTARDI])
def test_a_random_derivation_is_that_of_the_random_tree(system):
    for root in SHIPPED[system].roots if system in SHIPPED else ["left"]:
        moves = arcbias.derive(system, 7, seed=3, root=root)
        tree = arcbias.random_trees(system, 7, 1, seed=3, root=root)
        svg = arcbias.draw(tree, moves).svg()
        assert f"{len(moves)}. {moves['move'][-1]}" in texts(svg)
        assert svg.count('stroke-width="2"') == moves["dependent"].count()
        assert "The tree" in texts(arcbias.draw(moves).svg())


def test_derive_shows_each_move(cli):
    write(Path("a.conllu"), sentence([2, 0], ["Dogs", "bark"], labels=["nsubj", "root"]))
    rows = [line.split() for line in cli("derive", "arc-eager", "a.conllu").out.splitlines()]
    assert rows[1:4] == [
        ["1", "ROOT", "Dogs", "bark", "SHIFT"],
        ["2", "Dogs", "ROOT", "bark", "LEFT", "bark", "→", "Dogs", "nsubj"],
        ["3", "ROOT", "bark", "RIGHT", "ROOT", "→", "bark", "root"],
    ]
    assert "w5" in cli("derive", "swap-eager", "--random", "5").out
    assert cli("derive", "arc-eager").code == 2
    assert (
        "outside the system's class"
        in cli("derive", "arc-eager", write(Path("b"), sentence([3, 0, 2]))).err
    )
    with pytest.raises(arcbias.ArcbiasError, match="do not build the tree"):
        arcbias.draw(tree_of([0, 1]), arcbias.derive("arc-eager", "a.conllu"))


def hostile_drawing():
    words = tree_of([0, 1, 1, 3, 3, 7, 1, 1], HOSTILE).with_columns(
        upos="form", deprel="form", sent_id=pl.lit("\x1b[2J</text>")
    )
    return arcbias.draw(words, words.with_columns(head=pl.col("head").clip(0, 1)), names=["<i>$_"])


def test_text_stays_text_in_svg_and_in_a_terminal():
    assert {*HOSTILE, "<i>$_"} <= texts(hostile_drawing().svg()).keys()
    assert "\x1b" not in hostile_drawing().text()


@pytest.mark.parametrize("engine", ["pdflatex", "lualatex"])
def test_latex_prints_every_form_as_it_is_and_fits_the_page(latex, tmp_path, engine):
    hostile_drawing().save(tmp_path / "hostile.tex")
    arcbias.draw(tree_of([0, *range(1, 40)])).save(tmp_path / "long.tex")
    arcbias.draw(arcbias.derive("arc-hybrid", 3, root="right")).save(tmp_path / "moves.tex")
    preamble, parts = r"\usepackage[T1]{fontenc}\usepackage{lmodern}", ["hostile", "long", "moves"]
    if engine == "lualatex":
        arcbias.draw(write(tmp_path / "he.conllu", HEBREW)).save(tmp_path / "hebrew.tex")
        preamble = re.search(
            r"(?m)^% +(\\usepackage\[english.*)", (tmp_path / "hebrew.tex").read_text("utf-8")
        )[1]
        parts.append("hebrew")
    body = "".join(rf"\input{{{part}}}" for part in parts)
    write(
        tmp_path / "a.tex",
        rf"\documentclass{{article}}\usepackage{{tikz-dependency}}{preamble}\begin{{document}}{body}\end{{document}}",
    )
    log = subprocess.run(
        [engine, "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert log.returncode == 0, log.stdout[-2000:]
    assert b"Overfull \\hbox" not in log.stdout
    assert "Missing character" not in (tmp_path / "a.log").read_text("latin-1")
    printed = subprocess.check_output(["pdftotext", "-raw", tmp_path / "a.pdf", "-"], text=True)
    assert [form for form in (*HOSTILE, "<i>$_", "w40") if form not in printed] == []


def test_a_wrong_head_and_a_wrong_label_are_marked_apart(tmp_path):
    gold = write(tmp_path / "gold", sentence([0, 1, 1]))
    parse = write(tmp_path / "parse", sentence([0, 1, 2], labels=["root", "dep", "obj"]))
    drawing = arcbias.draw(gold, parse)
    assert "obj ✗ head ✗ label" in drawing.text()
    assert drawing.svg().count("stroke-dasharray") == 1
    assert re.search(r'font-weight="bold"[^>]*>obj<', drawing.svg())
    assert re.search(r"densely dashed.*bfseries.*\{obj\}", drawing.tikz())
