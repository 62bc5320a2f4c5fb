"""An annotated corpus is a run like any other, and a second call does only what is new."""

import shutil
import stat
import tempfile
from pathlib import Path
from unittest import mock

import polars as pl
import pytest

import arcbias
from arcbias.runtime.calls import Call
from arcbias.tools.annotate import running, shards
from tests.corpora.support import assert_holds_just, assert_same_tables, corpus, prose, records
from tests.support import COUNTS, sentence, write

pytestmark = pytest.mark.usefixtures("small_shards")
SUBJECTS = "pattern { V -[nsubj]-> S }"


@pytest.fixture
def parsed_texts(monkeypatch):
    """Those that reach the model."""
    seen, own = [], shards._split

    def split(batch, work):
        seen.extend(each["text"] for each in batch)
        return own(batch, work)

    monkeypatch.setattr(shards, "_split", split)
    return seen


def test_scan_sql_search_and_sentences_take_it(annotate, cli, no_figures):
    rows = [
        each | {"language": f"l{n % 2}", "first name": "A"}
        for n, each in enumerate(records(range(30)))
    ]
    run = annotate(corpus(rows))
    arcs = (
        arcbias.scan("run").collect().join(run.table("documents")["document", "year"], "document")
    )
    expected = dict(arcs.filter(deprel="nsubj").group_by(pl.col("year").cast(str)).len().rows())
    assert len(run.manifest["parts"]) > 3
    assert arcbias.count(run, SUBJECTS, "file")["key"].item() == "corpus.jsonl"
    for key in ("year", "Year", "meta.year"):
        assert dict(arcbias.count("run", SUBJECTS, key)["key", "count"].rows()) == expected
    query = """SELECT year, count(*) FROM arcs JOIN documents USING (document)
        WHERE deprel = 'nsubj' GROUP BY year"""
    assert {str(year): count for year, count in arcbias.sql(run, query).rows()} == expected
    assert len(arcbias.search(run, f"global {{ year = 1991 }} {SUBJECTS}")) == expected["1991"]
    matches = arcbias.search(run, SUBJECTS, ["language", '"first name"'])
    assert matches["key"].to_list() == [f"(l{int(each) % 2},A)" for each in matches["document"]]
    assert "as X.upos does" in cli("search", "run", SUBJECTS, "--by", "upos").err

    assert (
        cli(
            "search", "run", SUBJECTS, "--by", "(language,year)", "--out", "page", "--workers", "1"
        ).code
        == 0
    )
    counts = arcbias.count(run, SUBJECTS, "(language,year)")
    assert sorted(arcbias.open_run("page").table("counts")["key", "count"].rows()) == sorted(
        counts["key", "count"].rows()
    )

    sentences = arcbias.sentences("run")
    assert sentences[arcbias.sentences(arcs).columns].equals(arcbias.sentences(arcs))
    assert arcbias.sentences(run).equals(sentences)
    assert arcbias.sql("run", "SELECT count(DISTINCT sentence_key) FROM arcs").item() == len(
        sentences
    )


def test_it_is_written_as_the_conllu_that_parse_gives(annotate, cli, model_file):
    files = [write(Path(f"{n}.txt"), prose(n, 20)) for n in range(3)]
    run = annotate(*files)
    expected = cli("parse", model_file, *files, "--confidence").out
    assert cli("conllu", "run").out == expected
    arcbias.write(run, "a.conllu")
    assert Path("a.conllu").read_text("utf-8") == expected
    found = cli("search", "run", "global { words = * }", "--format", "conllu")
    assert found.out == expected, found.err


def test_new_documents_cost_only_themselves(annotate, parsed_texts):
    annotate(corpus(records(range(0, 60, 2), 2)))
    first_part = next(Path("run/arcs").rglob("000000/*")).stat().st_ino
    parsed_texts.clear()
    annotate(corpus(records([*range(0, 60, 2), 99], 2)))
    assert parsed_texts == [prose(99, 2)]
    assert next(Path("run/arcs").rglob("000000/*")).stat().st_ino == first_part

    rows = records([1, *range(2, 20, 2), 21, *range(58, 30, -2)], 2)
    rows[3] |= {"text": "Edited."}
    rows[4] |= {"id": "renamed", "year": 1}
    parsed_texts.clear()
    run = annotate(corpus(rows))
    assert parsed_texts == [prose(1, 2), "Edited.", prose(21, 2)]
    assert_same_tables(run, annotate("corpus.jsonl", out="fresh"))
    assert_holds_just(run, {each["id"]: each["text"] for each in rows})
    assert {*Path("run").rglob("*.parquet")} < {*run.files}


def test_conllu_that_has_moved_gets_its_new_lines_and_names(annotate):
    documents = [f"# newdoc id = {n}\n" + sentence([2, 0], ["she", str(n)]) * 9 for n in range(6)]
    write(Path("in/a.conllu"), "".join(documents[1:]))
    write(Path("in/b.conllu"), sentence([0]))
    annotate("in")
    write(Path("in/a.conllu"), "".join(documents))
    Path("in/b.conllu").rename("in/c.conllu")
    assert_same_tables(annotate("in"), annotate("in", out="fresh"))


def test_a_stopped_run_goes_on_with_the_shards_that_are_missing(annotate, parsed_texts):
    file, own, calls = corpus(rows := records(range(40), 2)), running.make_part, []

    def stopping(*arguments):
        if len(calls) == 3:
            raise KeyboardInterrupt
        calls.append(own(*arguments))
        return calls[-1]

    with mock.patch.object(running, "make_part", stopping), pytest.raises(KeyboardInterrupt):
        annotate(file)
    with pytest.raises(arcbias.ArcbiasError, match="not a run folder"):
        arcbias.open_run("run")
    assert 0 < len(parsed_texts) < len(rows)
    run = annotate(file)
    assert sorted(parsed_texts) == sorted(each["text"] for each in rows)
    assert_same_tables(run, annotate(file, out="fresh"))
    assert [each.name for each in Path("run").glob(".*")] == [".arcbias-lock"]


def test_a_missing_part_is_made_again_and_an_edited_one_is_spared(annotate):
    run = annotate(file := corpus(records(range(20))))
    shutil.copytree("run", "before")
    first, second, *_ = sorted(Path("run/arcs").rglob("*.parquet"))
    first.unlink()
    with pytest.raises(arcbias.ArcbiasError, match="is missing"):
        arcbias.count(run, SUBJECTS)
    assert_same_tables(annotate(file), "before")
    second.write_bytes(first.read_bytes())
    with pytest.raises(arcbias.ArcbiasError, match="is in the way"):
        annotate(file)


def test_other_options_parse_again_and_other_inputs_or_models_move_the_old_aside(
    annotate, model_file
):
    first, second = corpus(records([1]), "a.jsonl"), corpus(records([2]), "b.jsonl")
    annotate(first)
    annotate(first, second)
    assert not Path("run.1").exists()
    annotate(second)
    assert len(arcbias.open_run("run.1").table("documents")) == 2
    assert annotate(second, by_line=True).table("documents")["sentences"].to_list() == [1]
    other = arcbias.train(model_file.with_suffix(".conllu"), COUNTS, tagging="predicted")
    run = arcbias.annotate(other, second, "run", report=False)
    assert "confidence" not in run.table("arcs")
    assert [arcbias.open_run(f"run.{n}").job["by_line"] for n in (2, 3)] == [False, True]


def test_documents_that_can_no_longer_be_read_keep_their_parses(annotate):
    files = corpus(records([1]), "in/a.jsonl"), corpus(records([2, 3]), "in/b.jsonl")
    annotate("in")
    write(files[1], files[1].read_text() + "not JSON\n")
    assert annotate("in").failed
    assert not Path("run.1").exists()
    write(files[1], b"\xff")
    assert [
        len(each.table("documents")) for each in (annotate("in"), arcbias.open_run("run.1"))
    ] == [1, 3]


def test_a_repeated_text_is_taken_from_the_part_that_is_read_anyway(annotate):
    annotate(
        corpus(rows := [each for row in records(range(40), 2) for each in (row, {"text": "Yes!"})])
    )
    with mock.patch.object(running, "make_part", wraps=running.make_part) as make_part:
        annotate(corpus([{"text": "No!"}, *rows]))
    assert max(len(each.args[3].sources) for each in make_part.call_args_list) <= 2


def test_shards_in_any_order_give_the_same_tables(annotate, monkeypatch):
    run = annotate(file := corpus(records(range(20))))
    monkeypatch.setattr(
        running, "Call", lambda function, priority: Call(function, priority=-priority)
    )
    assert_same_tables(run, annotate(file, out="backwards"))


def test_two_annotations_of_the_same_size_are_not_taken_for_the_same(annotate):
    annotate(corpus([{"text": "She was unhappy!"}]), out="a")
    annotate(corpus([{"text": "Bo was unhappy!"}]), out="b")
    assert arcbias.compare("a", "b", report=False).table("treebanks")["status"].item() == "changed"


def test_a_run_that_is_too_large_for_a_page_is_refused(annotate, cli, monkeypatch):
    annotate(corpus(records([1])))
    monkeypatch.setattr("arcbias.engine.stored_run._MOST_WORDS_HELD", 10)
    assert "sql takes any size" in cli("search", "run", SUBJECTS, "--out", "page").err


def test_a_private_corpus_leaves_no_readable_copy(cli, model_file, monkeypatch, tmp_path):
    for name in ("temporary", "cache"):
        Path(name).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    assert (
        cli(
            "annotate",
            model_file,
            corpus(records(range(9)), "in/open.jsonl"),
            "--out",
            "open",
            "--no-report",
        ).code
        == 0
    )
    assert Path("open/documents.parquet").stat().st_mode == Path("in/open.jsonl").stat().st_mode
    write(Path("in/secret.txt"), "Xyzzy slept.").chmod(0o600)
    seen, own = [], running.staged

    def open_files():
        def is_open(path):
            return path == Path() or (path.stat().st_mode & stat.S_IROTH and is_open(path.parent))

        places = (file for each in ("run", "temporary", "cache") for file in Path(each).rglob("*"))
        return {
            str(each) for each in places if each.is_file() and each.stat().st_size and is_open(each)
        }

    def tables(*arguments):
        seen.append(open_files())
        return own(*arguments)

    monkeypatch.setattr(running, "staged", tables)
    result = cli("annotate", model_file, "in", "--out", "run", "--cache", "cache", "--workers", "2")
    assert result.code == 0, result.err
    assert [{each for each in own if "CACHEDIR" not in each} for own in (*seen, open_files())] == [
        set(),
        {"run/manifest.json"},
    ]
    assert "secret" not in Path("run/manifest.json").read_text()
    assert str(tmp_path) not in Path("run/manifest.json").read_text()
    assert not [
        each for each in Path("temporary").rglob("*") if each.is_file() and each.stat().st_size
    ]
    assert cli("conllu", "run", "--out", "a.conllu").code == 0
    assert stat.S_IMODE(Path("a.conllu").stat().st_mode) == 0o600


def test_the_page_and_the_progress_say_what_was_done(cli, model_file, no_figures):
    result = cli(
        "annotate", model_file, corpus(records(range(9))), "--out", "run", "--workers", "1"
    )
    run = arcbias.open_run("run")
    arcs, said = run.table("arcs"), " ".join(result.out.split())
    assert f"{len(arcs)} words in 9 documents are annotated." in said
    assert f"The mean confidence is {arcs['confidence'].mean():.2f}." in said
    assert f"{len(arcs)} words, " in result.err
    assert "words a second, 0:00:00 left" in result.err
    for name, low, share in (
        ("confidence", 0.95, (arcs["confidence"] >= 0.95).mean()),
        ("lengths", 0, (arcs.filter(id=1)["sentence_length"] <= 5).mean()),
    ):
        (rows,) = run.figure(name).to_dict()["datasets"].values()
        assert sum(each["share"] for each in rows) == pytest.approx(1)
        assert sum(each["share"] for each in rows if each["low"] == low) == pytest.approx(share)
