import gzip
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import arcbias
from arcbias.parsers.roots import Roots, with_single_roots
from tests.support import CASES, made_up_text, sentence, write


@pytest.fixture
def model(cli):
    write(Path("train.conllu"), made_up_text(0, 60))
    assert cli("train", "train.conllu", "--algorithm", "arc-eager", "--model", "model").code == 0
    return Path("model")


def unparsed(text):
    return re.sub(r"(?m)^(\d+(?:\t[^\t\n]*){5})\t[^\t\n]*\t[^\t\n]*", r"\1\t_\t_", text)


def official(tool, *arguments):
    return subprocess.run(
        [Path(sys.executable).with_name(tool), *arguments], capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "name",
    [
        "02_multiword_ranges.conllu",
        "07_spaces_in_form.conllu",
        "14_comment_only_blocks.conllu",
        "15_odd_comments.conllu",
        "21_plus_extra_column.conllup",
    ],
)
def test_parse_changes_heads_and_labels_alone(cli, model, name):
    text = unparsed((CASES / name).read_text("utf-8"))
    result = cli("parse", model, write(Path("input"), text), "--out", "parse.conllu")
    assert (result.code, "parser builtin" in result.err) == (0, True)
    assert unparsed(Path("parse.conllu").read_text("utf-8")) == text
    assert len(arcbias.read("parse.conllu")) == len(arcbias.read(CASES / name))


def test_parse_adds_the_columns_that_a_file_lacks(cli, model):
    write(Path("input"), "# global.columns = ID FORM UPOS\r\n1\tw1\tPROPN")
    assert (
        cli("parse", model, "input").out
        == "# global.columns = ID FORM UPOS HEAD DEPREL\n1\tw1\tPROPN\t0\troot\n\n"
    )


def test_parse_keeps_a_comment_above_global_columns(cli, model):
    text = "# a note\n# global.columns = ID UPOS HEAD DEPREL\n1\tPROPN\t0\troot\n\n"
    assert cli("parse", model, write(Path("input"), text)).out == text


def test_gold_heads_play_no_part_in_a_parse(cli, model):
    write(Path("input"), unparsed(Path("train.conllu").read_text()))
    assert cli("parse", model, "input").out == cli("parse", model, "train.conllu").out


def test_single_root_keeps_the_largest_tree(tmp_path):
    text = sentence(
        [0, 0, 2, 0], tags=["X", "X", "X", "PUNCT"], labels=["ROOT", "obj", "root", "root"]
    )
    words = arcbias.read(write(tmp_path / "a.conllu", text * 2))
    roots = Roots(labels=["root"], reserved=["root", "ROOT"], are_single=True)
    repaired = with_single_roots(words, roots)["head", "deprel"]
    assert repaired.rows() == [(2, "dep"), (0, "root"), (2, "dep"), (2, "punct")] * 2


@pytest.mark.parametrize("parser", ["builtin", "maltparser"])
def test_ud_tools_accept_the_parse_and_agree_on_its_score(cli, ud, parser, request):
    if parser == "maltparser":
        request.getfixturevalue(parser)
    treebank = ud / "2.18/UD_Marathi-UFAL"
    gold = write(Path("gold.conllu"), gzip.decompress(next(treebank.glob("*-test.*")).read_bytes()))
    options = ["--algorithm", "arc-eager", "--parser", parser, "--model", "model"]
    assert f"parser {parser}" in cli("train", treebank, *options).out
    cli("parse", "model", gold, "--out", "parse.conllu", "--no-single-root")
    assert len(arcbias.read("parse.conllu").filter(head=0)) > len(arcbias.read(gold).filter(head=0))
    assert cli("parse", "model", gold, "--out", "parse.conllu").code == 0
    validation = official("udvalidate", "--lang", "mr", "--level", "2", "parse.conllu")
    assert validation.returncode == 0, validation.stderr
    report = official("udeval", "--verbose", gold, "parse.conllu").stdout
    scores = json.loads(cli("score", gold, "parse.conllu", "--json").out)
    for name in ("uas", "las"):
        assert re.search(rf"(?m)^{name.upper()} +\| +{scores[name]:.2f} ", report)


def test_score_compares_two_parses(cli, model):
    cli("parse", model, write(Path("gold"), made_up_text(1, 60)), "--out", "parse.gz")
    card = json.loads(
        cli("score", "gold", "gold", "parse.gz", "--json", "--by", "depth,relation").out
    )
    assert (card["uas"], card["las"], list(card["by"])) == (100, 100, ["depth", "relation"])
    assert card["test"]["uas"]["difference"] == pytest.approx(100 - card["second"]["uas"])
    assert card["test"]["uas"]["p"] < 0.001
    text = cli(
        "score", "gold", "gold", "parse.gz", "--by", "displacement", "--by", "arc_length"
    ).out
    assert ["UAS", "100.00", f"{card['second']['uas']:.2f}"] in [
        line.split() for line in text.splitlines()
    ]
    assert text.index("First minus second") < text.index("F1 by arc_length")
    root = next(row for row in card["differences"]["depth"] if row["measure"] == "recall")
    assert root["difference"] == pytest.approx(100 - card["second"]["by"]["depth"][0]["recall"])


@pytest.mark.parametrize(
    ("parse", "message"),
    [
        (
            sentence([0]) + sentence([0, 1], ["w1", "other"]),
            "parse:4 has 'other' (the text goes on 'other'), but gold:4 has 'w2'",
        ),
        (sentence([0]), "parse has no more words, but gold:3"),
        (
            sentence([0]) + sentence([0, 1, 1]),
            "parse:5 has 'w3' (the text goes on 'w3'), but gold has no more words",
        ),
    ],
)
def test_files_whose_texts_differ(cli, parse, message):
    result = cli(
        "score", write(Path("gold"), sentence([0]) + sentence([0, 1])), write(Path("parse"), parse)
    )
    assert (result.code, message in result.err) == (1, True)


@pytest.mark.parametrize("name", ["30_cycle.conllu", "36_id_gap.conllu"])
def test_broken_sentences_are_skipped_on_both_sides(cli, model, name):
    assert cli("parse", model, CASES / name, "--out", "parse", "--skip-broken").code == 0
    assert cli("score", CASES / name, "parse").code == 1
    card = json.loads(cli("score", CASES / name, "parse", "--skip-broken", "--json").out)
    assert (card["sentences"], card["skipped_sentences"]) == (2, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no sentences"),
        (sentence([0, 1], tags=["_", "_"]), "no tags: the features read UPOS"),
        (
            sentence([0]) + sentence([0] + [1] * 2000),
            "input:3: the sentence has 2,001 words; the limit is 2,000",
        ),
    ],
    ids=["empty", "no tags", "too long"],
)
def test_input_that_no_parser_takes(cli, model, content, message):
    write(Path("input"), content)
    for result in (
        cli("train", "input", "--model", "new"),
        cli("parse", model, "input", "--out", "new"),
    ):
        assert (result.code, message in result.err) == (1, True)
    assert not Path("new").exists()


def test_a_bad_feature_or_name(cli, model):
    for option, value, message in [
        ("--feature", "upos(s0", "feature 'upos(s0'"),
        ("--algorithm", "x", "arc-standard"),
        ("--parser", "x", "builtin, maltparser"),
    ]:
        assert message in cli("train", "train.conllu", "--model", model, option, value).err
    for option, message in [("--preset", "ud, malteval, conll-x"), ("--by", "displacement, depth")]:
        assert message in cli("score", "train.conllu", "train.conllu", option, "x").err


def test_a_damaged_model(cli, model):
    whole = model.read_bytes()
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for content in (b"", whole[:middle], flipped, b"\x80\x04N."):
        result = cli("parse", write(Path("bad"), content), "train.conllu")
        assert (result.code, result.out) == (1, "")
        assert "bad: the model is damaged" in result.err


def test_a_model_of_a_later_format(cli):
    with zipfile.ZipFile("later", "w") as archive:
        archive.writestr("model.json", '{"format": "arcbias model", "format_version": 99}')
    assert "later format 99" in cli("parse", "later", CASES / "01_clean.conllu").err


def test_only_arcbiass_own_files_are_replaced(cli, model):
    trained, text = model.read_bytes(), Path("train.conllu").read_text()
    assert cli("train", "train.conllu", "--algorithm", "arc-eager", "--model", model).code == 0
    assert model.read_bytes() == trained
    assert cli("train", "train.conllu", "--model", "train.conllu").code == 1
    assert cli("parse", model, CASES / "01_clean.conllu", "--out", "train.conllu").code == 1
    assert Path("train.conllu").read_text() == text
    for source in ("train.conllu", CASES / "01_clean.conllu"):
        assert cli("parse", model, source, "--out", "parse").code == 0
    write(Path("parse"), "corrected by hand")
    assert cli("parse", model, "train.conllu", "--out", "parse").code == 1
