"""What works sentence by sentence reads and writes as it goes, and gives what it gave at once."""

import gzip
import json
import subprocess
import sys
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from threading import Thread, Timer

import polars as pl
import pytest

import arcbias
from arcbias.treebank import as_text
from tests.corpora.support import prose
from tests.support import sentence, write

PLUS = "# global.columns = ID FORM UPOS HEAD DEPREL MINE\n"


@pytest.fixture
def trees(model):
    texts = [prose(each, 60) for each in range(12)]
    return write(Path("trees.conllu"), "".join(as_text(model.parse_text(texts))))


@pytest.fixture
def in_pieces(monkeypatch):
    """From now on, inputs come in many small pieces."""

    def start():
        monkeypatch.setattr("arcbias._core.text.PIECE_BYTES", 40_000)
        monkeypatch.setattr("arcbias._core.text._BLOCK_CHARACTERS", 1000)
        monkeypatch.setattr("arcbias.pipeline.reading._CHARACTERS_AT_ONCE", 3000)

    monkeypatch.setattr("arcbias.treebank.documents.PASSAGE", 2000)
    return start


def test_batches_are_the_table_in_whole_sentences(trees, release, in_pieces):
    whole, of_release = arcbias.read(trees), arcbias.read(release)
    in_pieces()
    batches = list(arcbias.read_batches(trees))
    assert len(batches) > 5
    assert {each["id"][0] for each in batches} == {1}
    assert pl.concat(batches).equals(whole)
    assert pl.concat(arcbias.read_batches(release)).equals(of_release)
    assert arcbias.sentences(trees).equals(arcbias.sentences(whole))
    trees.chmod(0o600)
    arcbias.write(arcbias.read_batches(trees), "copy.conllu.gz")
    assert gzip.decompress(Path("copy.conllu.gz").read_bytes()) == trees.read_bytes()
    assert Path("copy.conllu.gz").stat().st_mode & 0o777 == 0o600


def test_a_fault_comes_after_the_batches_before_it(trees, in_pieces, caplog):
    write(trees, trees.read_text("utf-8") + "1\tbroken\n")
    in_pieces()
    batches = arcbias.read_batches(trees)
    assert len(next(batches))
    with pytest.raises(arcbias.TreebankError, match="2 columns"):
        list(batches)
    assert list(arcbias.read_batches(trees, skip_broken=True))
    assert "skipped 1 broken sentence" in caplog.text


def test_pipe_gives_a_table_for_each_item(model, trees, in_pieces):
    texts = ["", prose(1), " \n", prose(2, 500), prose(3)]
    in_pieces()
    tables = list(model.pipe(iter(texts), confidence=True))
    assert [len(each) > 0 for each in tables] == [False, True, False, True, True]
    assert pl.concat(tables).equals(model.parse_text(texts, confidence=True))
    assert next(model.pipe([""], confidence=True)).schema == tables[1].schema
    assert [
        each["document"][0]
        for each in model.pipe([("a", "No."), "Yes."])
        if each["document"].dtype == pl.String
    ] == ["a", "1"]
    assert next(model.pipe({"b": "No."}))["document"][0] == "b"
    assert pl.concat(model.pipe(arcbias.read_batches(trees))).equals(model.parse(trees))
    arcbias.write(model.pipe(texts), "a.conllu")
    assert Path("a.conllu").read_text("utf-8") == "".join(as_text(model.parse_text(texts)))


def test_pipe_takes_only_what_it_needs_and_says_what_is_no_item(model, in_pieces):
    in_pieces()
    numbers = count()
    assert len(list(islice(model.pipe(map(prose, numbers)), 5))) == 5
    assert next(numbers) < 100
    for items, message in (
        ("A text.", "not one str. For one, use parse_text"),
        (model.parse_text("No."), "not one DataFrame"),
        (["No.", None], "item 1: expected a text"),
        (["No.", "a\0"], "document 1: this is no text"),
    ):
        with pytest.raises(arcbias.ArcbiasError, match=message):
            list(model.pipe(items))


def test_a_text_of_underscores_is_not_taken_for_withheld(model):
    assert model.parse_text("_ _", tokenised=True)["form"].to_list() == ["_", "_"]


COMMANDS = {
    "parse": ("parse", "MODEL", "trees.conllu", "--confidence"),
    "parse text": ("parse", "MODEL", "text.txt", "text.txt"),
    "parse plus": ("parse", "MODEL", "plus.conllup", "trees.conllu", "--replace", "--skip-broken"),
    "check": ("check", "plus.conllup"),
    "conllu": ("conllu", "plus.conllup", "--skip-broken"),
    "negation": ("negation", "trees.conllu", "--rules", "starsem"),
    "negation json": ("negation", "text.txt", "--model", "MODEL", "--rules", "starsem", "--json"),
    "negation text": ("negation", "trees.conllu", "--rules", "starsem", "--format", "text"),
    "simplify": ("simplify", "trees.conllu", "--rules", "english", "--format", "conllu"),
    "simplify text": ("simplify", "text.txt", "--model", "MODEL", "--rules", "english"),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_gives_the_same_in_pieces(cli, model_file, trees, in_pieces, name):
    write(Path("text.txt"), "\n".join(prose(each, 30) for each in range(20)))
    good = "1\tshe\tPRON\t2\tnsubj\tx\n2\tate\tVERB\t0\troot\ty\n\n" * 1500
    write(Path("plus.conllup"), PLUS + (good + "1\tbroken\n\n") * 2)
    arguments = [model_file if each == "MODEL" else each for each in COMMANDS[name]]
    whole = cli(*arguments)
    assert (whole.code, len(whole.out) > 200) == (name == "check", True), whole.err
    in_pieces()
    assert cli(*arguments) == whole
    assert "json" not in name or json.loads(whole.out)[-1]["sentence"] > 500


@pytest.mark.parametrize("command", [("arcs",), ("negation", "--rules", "starsem")])
def test_parquet_is_the_same_in_pieces(cli, trees, in_pieces, command):
    assert cli(*command, trees, "--out", "whole.parquet").code == 0
    in_pieces()
    assert cli(*command, trees, "--out", "pieces.parquet").code == 0
    whole = pl.read_parquet("whole.parquet")
    assert pl.read_parquet("pieces.parquet").equals(whole)
    assert whole["sentence"].max() > 500


def test_a_file_is_whole_or_absent(cli, model_file, trees, in_pieces):
    write(trees, trees.read_text("utf-8") + "1\tbroken\n")
    in_pieces()
    assert cli("parse", model_file, trees, "--out", "out/a.conllu").code == 1
    assert not list(Path("out").iterdir())
    result = cli("parse", model_file, trees, "--out", write(Path("mine.conllu"), "mine"))
    assert "mine.conllu is in the way" in result.err
    assert len(cli("parse", model_file, trees).out) > 100_000


def test_annotation_that_stops_between_two_pieces_is_refused(model):
    bare = model.tokenise("No.")
    with pytest.raises(arcbias.ArcbiasError, match=r"UPOS is given only before .* Pass --keep"):
        list(model.pipe([model.parse_text("Yes."), bare]))
    assert len(list(model.pipe([model.parse_text("Yes."), bare], keep=True))) == 2


TREE = sentence(
    [2, 0, 2], ["not", "ate", "it"], ["PART", "VERB", "PRON"], ["advmod", "root", "obj"]
)
ENDLESS = {
    "parse": (("parse", "MODEL", "-"), "She ate it. "),
    "parse conllu": (("parse", "MODEL", "-", "--out", "-"), TREE),
    "check": (("check", "-"), TREE * 20 + "1\tbroken\n\n"),
    "negation": (("negation", "-", "--rules", "starsem"), TREE),
    "simplify": (("simplify", "-", "--rules", "english"), TREE),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ENDLESS)
def test_a_command_answers_a_pipe_that_never_ends(model_file, name):
    arguments, text = ENDLESS[name]
    script = "import arcbias._core.text as t, arcbias.cli as c; t.PIECE_BYTES = 1 << 17; c.main()"
    line = [
        sys.executable,
        "-c",
        script,
        *(str(model_file) if each == "MODEL" else each for each in arguments),
    ]
    with subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:

        def feed():
            with suppress(OSError, ValueError):
                process.stdin.write(text.encode() * (3_000_000 // len(text)))

        Thread(target=feed, daemon=True).start()
        (alarm := Timer(120, process.kill)).start()
        assert process.stdout.readline()
        alarm.cancel()
        process.kill()
