"""Whatever files hold a corpus, each document is annotated once, or is named as left out."""

import bz2
import datetime
import gzip
import json
import lzma
import re
import tempfile
from decimal import Decimal
from pathlib import Path
from unittest import mock

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.treebank import as_text
from tests.corpora.support import (
    SENTENCES,
    as_csv,
    as_json_lines,
    assert_holds_just,
    corpus,
    prose,
    records,
)
from tests.parsers.test_tokeniser import PIECES, faults_in, opened
from tests.support import CASES, command, sentence, write

ROWS = records(range(3))
ROWS[1]["text"] = 'She said, "no".\r\n\r\nShe; slept\tthere.'
TEXTS = {each["id"]: each["text"] for each in ROWS}
FORMATS = {
    "a.jsonl": as_json_lines(ROWS).encode(),
    "crlf.ndjson": b"\xef\xbb\xbf" + as_json_lines(ROWS).replace("\n", "\r\n\r\n").encode(),
    "lines.json": as_json_lines(ROWS).encode(),
    "list.json": json.dumps(ROWS, indent=2).encode(),
    "a.jsonl.gz": gzip.compress(as_json_lines(ROWS).encode(), mtime=0),
    "A.JSONL.xz": lzma.compress(as_json_lines(ROWS).encode()),
    "a.csv": as_csv(ROWS).encode(),
    "a.csv.bz2": bz2.compress(as_csv(ROWS).encode()),
    "excel.csv": ("\ufeffsep=;\r\n" + as_csv(ROWS, delimiter=";") + ";;\r\n").encode(),
    "semicolons.csv": ("\ufeff" + as_csv(ROWS, delimiter=";").replace("id;", " ID ;", 1)).encode(),
    "a.tsv": as_csv(ROWS, delimiter="\t").encode(),
    "no-ending": as_json_lines(ROWS).encode(),
}


def left_out(run):
    return [f"{file}:{line}: {cause}" for file, line, cause in run.table("broken")[:, 2:].rows()]


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_documents(annotate, model, name):
    run = annotate(write(Path(name), FORMATS[name]))
    assert not run.failed
    assert_holds_just(run, TEXTS)
    assert run.table("documents")["year"].to_list() == [1990, 1991, 1992]
    expected = model.parse_text(TEXTS, confidence=True).drop("file", "line")
    assert run.table("arcs")[expected.columns].equals(expected)


QUOTING = {"1": '"I will go, he said.', "2": '"No," she said.', "3": '"Yes."', "4": 'No."'}
BARE = "id\tYear of birth\ttext\n" + "".join(f"{n}\t1\t{text}\n" for n, text in QUOTING.items())
ONE_COLUMN = {"a.csv:2": "Dear Sir,", "a.csv:3": 'A "b",\nc', "a.csv:5": "Well, we; left."}


@pytest.mark.parametrize(
    ("name", "content", "keys", "texts"),
    [
        ("a.tsv", BARE, {}, QUOTING),
        ("a.txt", BARE, {}, QUOTING),
        (
            "a.txt",
            "id\ta\tb\tc\td\ttext\n1\t2\t3\t4\t5\tNo.\n2\t2\t3\t4\t5\tYes.\n",
            {},
            {"1": "No.", "2": "Yes."},
        ),
        ("a.csv", 'text\nDear Sir,\n"A ""b"",\nc"\nWell, we; left.\n', {}, ONE_COLUMN),
        (
            "a.txt",
            "Anna\tHello there\nBob\tYes\n",
            {"text_column": ""},
            {"a.txt": "Anna\tHello there\nBob\tYes\n"},
        ),
        ("a.csv", "file,input_file,*,text\nx,y,z,No.\n", {}, {"a.csv:2": "No."}),
    ],
    ids=range(6),
)
def test_tables_as_people_save_them(annotate, name, content, keys, texts):
    assert_holds_just(run := annotate(write(Path(name), content), **keys), texts)
    assert not run.failed


def test_no_row_passes_for_a_part_of_another(annotate):
    rows = "".join(f"{n}\tShe slept.\n" for n in range(10, 4000))
    files = (
        write(
            Path("a.tsv"), f'id\ttext\n{rows}1\t"I will go.\n2\tWe stayed.\n3\tNever."\n4\tNo.\n'
        ),
        write(Path("b.csv"), 'id,text\n5,"He said "no" and\nthen, he left\nfor good."\n6,Yes.\n'),
        write(Path("c.txt"), "Anna\tHello there\nBob\tYes\n"),
    )
    run = annotate(*files)
    assert run.table("documents")["document"][-3:].to_list() == ["3999", "4", "6"]
    first, second, third = left_out(run)
    assert re.fullmatch(r"a.tsv:3992: a quote starts a cell.*line 3994", first)
    assert re.fullmatch(r"b.csv:2: not valid CSV.*to line 4", second)
    assert "pass --text-column '' if it is plain text" in third


def test_types_of_parquet_that_polars_lacks_become_text(annotate):
    cells = {
        "text": ["No."],
        "sum": pa.array([Decimal("1.50")], pa.decimal256(50, 2)),
        "time": pa.array([0], pa.timestamp("s", "+05:30")),
    }
    pq.write_table(pa.table(cells), "a.parquet")
    total, time = annotate("a.parquet").table("documents")["sum", "time"].row(0)
    assert (total, time[:16]) == ("1.50", "1970-01-01 05:30")


def test_a_document_of_conllu_is_written_under_the_id_that_it_has(annotate):
    text = ("# newdoc id = a\n# newdoc title = T\n" + sentence([0])) * 2
    file = write(Path("a.conllu"), text)
    assert annotate(file).table("documents")["document"].to_list() == ["a"]
    assert annotate(file, id_column="").table("arcs")["comments"].to_list() == [
        f"# newdoc id = a.conllu:{line}\n# newdoc title = T" for line in (1, 5)
    ]


def test_parquet_keeps_its_types_and_a_pipe_is_a_file(annotate, model_file):
    day = datetime.date(2001, 2, 3)
    table = pl.DataFrame(ROWS).with_columns(day=day, tags=["a"], code=pl.lit("12"), words=5)
    table.write_parquet("a.parquet")
    assert_holds_just(run := annotate("a.parquet"), TEXTS)
    assert run.table("documents").row(1) == (
        "0001",
        "a.parquet",
        2,
        1991,
        day,
        ["a"],
        "12",
        5,
        2,
        12,
    )
    assert run.table("documents").columns[-3:] == ["input_words", "sentences", "words"]
    assert arcbias.count(run, "pattern { X [] }", "(day, tags)")["key"][0] == "(2001-02-03,['a'])"
    piped = command(
        "annotate", model_file, "-", "--out", "piped", "--no-report", input=as_csv(ROWS[::2])
    )
    assert piped.returncode == 0, piped.stderr
    assert Path("piped/documents.parquet").stat().st_mode & 0o777 == 0o600
    assert_holds_just(arcbias.open_run("piped"), {each["id"]: each["text"] for each in ROWS[::2]})


def test_cells_stay_as_they_were_written(annotate):
    cells = '"zip": "01", "year": "1990", "rate": 1.5, "ok": true, "of": {"a": [1.10, "é"]}'
    lines = f'{{"id": 1.10, "text": "A.", {cells}}}\n'
    lines += '{"id": 12345678901234567890, "text": "", "rate": 2}\n'
    documents = annotate(write(Path("a.jsonl"), lines)).table("documents")
    assert documents.drop("file", "line", "sentences", "words").rows() == [
        ("1.10", "01", "1990", 1.5, True, '{"a": [1.10, "é"]}'),
        ("12345678901234567890", None, None, 2.0, None, None),
    ]
    table = "id,text,zip,verse,n,,n\n007,A.,01,1.10,-3,x,y\n7,B.,2,1.1,,x,z\n"
    documents = annotate(write(Path("a.csv"), table), out="csv").table("documents")
    assert documents["document", "zip", "verse", "n", "column_6", "n_7"].rows() == [
        ("007", "01", "1.10", -3, "x", "y"),
        ("7", "2", "1.1", None, "x", "z"),
    ]


def test_other_columns_and_encodings(annotate):
    rows = [{"key": "k", "id": "x", "body": "In the café."}, {"key": "l", "id": "x", "body": "No."}]
    file = write(Path("a.csv"), as_csv(rows).encode("utf-16"))
    run = annotate(file, text_column="body", id_column="key", encoding="utf-16")
    assert_holds_just(run, {"k": "In the café.", "l": "No."})
    run = annotate(file, text_column="body", id_column="", encoding="utf-16")
    assert run.table("documents")["document", "id"].rows() == [("a.csv:2", "x"), ("a.csv:3", "x")]
    for keys, message in (
        ({"encoding": "utf-16"}, "a.csv:1: has no 'text', but 'key', 'id' and 'body'; name one"),
        ({"encoding": "utf-16", "text_column": "body", "id_column": "no"}, "with --id-column"),
        ({}, "name the file's encoding"),
    ):
        with pytest.raises(arcbias.ArcbiasError, match=f"nothing to annotate.*{message}"):
            annotate(file, **keys)
    assert arcbias.open_run("run").table("documents").height == 2


def test_a_folder_of_texts(annotate):
    texts = {"1990/a.txt": "She slept.\n", "1990/b": "", "2000/a.txt.gz": "No.", "c.md": "Yes."}
    for name, text in texts.items():
        write(Path("texts", name), gzip.compress(text.encode()) if "gz" in name else text)
    write(Path("texts/1990/a.txt"), b"\xef\xbb\xbfShe slept.\r\n")
    for name in ("README.md", ".hidden", ".git/HEAD", "c.md~"):
        write(Path("texts", name), "No document.")
    Path("texts/loop").symlink_to(Path("texts").absolute())
    Path("texts/twin.txt").symlink_to("c.md")
    for out in ("texts/run", "texts/run", "texts/other"):
        assert_holds_just(run := annotate("texts", out=out), texts)
        assert not run.failed
    assert run.table("documents")["folder"].to_list() == [1990, 1990, 2000, None]
    assert run.table("arcs")["treebank"][0] == "texts"
    write(Path("more/1990/a.txt"), "Another.")
    run = annotate("texts/1990", "more/1990", "texts/1990/a.txt")
    assert run.table("documents")["document"].to_list() == [
        "texts/1990/a.txt",
        "texts/1990/b",
        "more/1990/a.txt",
    ]


def test_bad_records_are_named_and_the_rest_is_done(cli, model_file, no_figures):
    good = as_json_lines(records([1, 2])).encode().splitlines(keepends=True)
    bad = (b'{"id": "x", "text": \n', b"[1]\n", b'{"id": "y"}\n', b'{"id": "y", "text": 5}\n')
    bad += (b'{"id": null, "text": "A."}\n', b'{"id": "y", "text": "caf\xe9"}\n', good[0])
    bad += (
        b'{"id": "y", "text": "a\\u0000"}\n',
        b'{"id": "\\ud800", "text": "A."}\n',
        b"[" * 9999 + b"\n",
    )
    write(Path("in/a.jsonl"), b"".join([good[0], *bad, good[1]]))
    write(
        Path("in/b.csv"),
        'id,text\nb,"One\ntwo."\nc\nd,"No" more\ne,Yes, sir\nf,Fine.\ng,"Open\nh,Lost.\n',
    )
    write(Path("in/c.jsonl.gz"), gzip.compress(as_json_lines(records([3])).encode())[:-9])
    for name, content in {"d.pdf": b"%PDF", "e.txt": b"a\ncaf\xe9", "f.parquet": b"no"}.items():
        write(Path("in", name), content)
    Path("in/g.txt").symlink_to("nowhere")
    result = cli("annotate", model_file, "in", "--out", "run")
    assert result.code == 1
    run = arcbias.open_run("run")
    assert_holds_just(run, {"0001": prose(1), "0002": prose(2), "b": "One\ntwo.", "f": "Fine."})
    expected = (
        "a.jsonl:2: not valid JSON",
        "a.jsonl:3: is no object",
        "a.jsonl:4: has no 'text', but 'id'",
        "a.jsonl:5: has no text in 'text', but 5",
        "a.jsonl:6: has no id",
        "a.jsonl:7: byte 0xE9 is not valid UTF-8",
        "a.jsonl:8: an earlier document has the id '0001' too",
        "a.jsonl:9: this is no text",
        "a.jsonl:10: has '\\ud800', which is half of a character",
        "a.jsonl:11: is nested too deeply",
        "b.csv:4: has 1 cell, and the header has 2",
        "b.csv:5: not valid CSV",
        "b.csv:6: has 3 cells",
        "b.csv:8: not valid CSV: unexpected end of data. A quote in a cell must be doubled; it goes"
        " on to line 9",
        "c.jsonl.gz:None: gzip stream ends early",
        "d.pdf:None: is no plain text",
        "e.txt:2: byte 0xE9",
        "f.parquet:None: cannot be read as Parquet",
        "g.txt:None: cannot be read: No such file",
    )
    assert [each[: len(start)] for each, start in zip(left_out(run), expected, strict=True)] == [
        *expected
    ]
    assert all(each.replace(":None", "") in result.err for each in expected)
    assert "are annotated, and 19 bad records or files left out" in result.out


def test_a_file_that_breaks_off_says_how_much_of_it_is_there(annotate):
    content = gzip.compress(as_json_lines(records(range(900))).encode())
    run = annotate(write(Path("a.jsonl.gz"), content[: len(content) * 3 // 4]))
    (fault,) = left_out(run)
    assert fault.endswith(f"annotated only up to line {len(run.table('documents'))}")


def test_what_cannot_be_done_is_refused_at_once(cli, model_file):
    gold = arcbias.train(model_file.with_suffix(".conllu"), "fast")
    gold.save("gold.model")
    Path("empty").mkdir()
    write(Path("mine/documents.parquet"), "mine")
    for model, source, out, message in (
        (model_file, "nowhere", "run", "nowhere: no such file or folder"),
        (model_file, "empty", "run", "empty: has no files"),
        (model_file, "mine", "mine", "mine is an input of this command"),
        (
            model_file,
            write(Path("blank.txt"), " \n"),
            "run",
            "nothing to annotate: the texts are empty",
        ),
        ("gold.model", corpus(ROWS), "run", "train one with --set tagging=predicted"),
        (model_file, corpus(ROWS), "mine", "documents.parquet is in the way"),
    ):
        result = cli("annotate", model, source, "--out", out)
        assert (result.code, message in result.err) == (1, True), result.err
    assert not Path("run/manifest.json").exists()


def test_columns_of_several_files_are_joined_or_refused(annotate):
    pl.DataFrame({"id": ["a"], "text": ["No."], "year": [1990], "of": [[1]]}).write_parquet(
        "a.parquet"
    )
    run = annotate("a.parquet", write(Path("b.csv"), "id,text,year\nb,Yes.,1991\n"))
    assert run.table("documents")["year", "of"].rows() == [(1990, [1]), (1991, None)]
    with pytest.raises(arcbias.ArcbiasError, match="a column has other types in some files"):
        annotate("a.parquet", write(Path("b.csv"), "id,text,of\nb,Yes.,x\n"))


TEXT = st.lists(
    st.sampled_from([*PIECES, *SENTENCES, *SENTENCES, " ", " "])
    | st.characters(codec="utf-8", min_codepoint=1),
    max_size=40,
).map("".join)


@settings(max_examples=25)
@given(
    st.lists(TEXT, max_size=6),
    st.integers(1, 300),
    st.integers(16, 200),
    st.booleans(),
    st.booleans(),
)
def test_no_text_is_lost_or_doubled_wherever_the_edges_fall(
    model_file, texts, shard, passage, is_csv, by_line
):
    named = {f"0{number}": text for number, text in enumerate([*texts, prose(0, 9)])}
    rows = [{"id": name, "text": text} for name, text in named.items()]
    with (
        tempfile.TemporaryDirectory() as place,
        mock.patch("arcbias.tools.annotate.plan.SHARD", shard),
        mock.patch("arcbias.treebank.documents.PASSAGE", passage),
    ):
        name, content = ("a.csv", as_csv(rows)) if is_csv else ("a.jsonl", as_json_lines(rows))
        file, model = write(Path(place, name), content.encode()), opened(model_file)
        run = arcbias.annotate(
            model, file, f"{place}/run", workers=1, report=False, by_line=by_line
        )
        assert_holds_just(run, named)
        expected = model.parse_text(named, confidence=True, by_line=by_line).drop("file", "line")
        assert run.table("arcs")[expected.columns].equals(expected)
        assert not faults_in("".join(as_text(run.table("arcs"))))


def test_a_long_file_keeps_its_lines_and_paragraphs(annotate, model, small_shards):
    text = "\n\n".join(prose(each).replace("! ", "!\n") for each in range(40))
    assert_holds_just(run := annotate(write(Path("long.txt"), text)), {"long.txt": text})
    arcs = run.table("arcs")
    assert arcs["line"].to_list() == [text.count("\n", 0, each) + 1 for each in arcs["start"]]
    assert arcs["comments"].str.contains("# newpar").sum() == 40
    assert arcs["comments"].str.contains("# newdoc").sum() == 1
    assert len(run.manifest["parts"]) > 5


@pytest.mark.parametrize("options", [{"by_line": True}, {"tokenised": True}])
def test_an_overlong_line_is_cut_and_loses_nothing(annotate, options):
    text = "Yes .\n" + "she didn't " * 1100 + "\nNo ."
    assert_holds_just(run := annotate(write(Path("a.txt"), text), **options), {"a.txt": text})
    assert run.table("documents")["sentences"].item() == 2 + -(-(len(run.table("arcs")) - 4) // 400)
    assert run.manifest["cut_sentences"] == 1
    assert not faults_in("".join(as_text(run.table("arcs"))))


def test_conllu_keeps_its_words_ids_lines_and_documents(annotate, model, small_shards):
    def numbered(name, size=3):
        return f"# sent_id = {name}\n" + sentence([0] + [1] * (size - 1), ["she"] * size)

    text = (
        numbered("a")
        + "# note\n# newdoc id = 007\n"
        + "".join(numbered(f"b{n}") for n in range(30))
    )
    text += "1\tbroken\n\n# newdoc\n" + numbered("long", 2100) + numbered("last")
    run = annotate(file := write(Path("a.conllu"), text))
    last = text[: text.index("# newdoc\n")].count("\n") + 1
    assert run.table("documents")["document", "line", "sentences"].rows() == [
        ("a.conllu", 1, 1),
        ("007", 6, 30),
        (f"a.conllu:{last}", last, 7),
    ]
    assert [each.split(": ")[0] for each in left_out(run)] == [f"a.conllu:{last - 2}"]
    arcs, given = run.table("arcs"), arcbias.read(file, skip_broken=True)
    assert arcs["form", "line"].equals(given["form", "line"])
    assert arcs.filter(id=1)["sent_id"][-7:].to_list() == [
        "long",
        *(f"long-{n}" for n in range(2, 7)),
        "last",
    ]
    short = model.parse(given.filter(pl.col("sentence_length") == 3), confidence=True)
    assert arcs.filter(sentence_length=3)["upos", "head", "misc"].equals(
        short["upos", "head", "misc"]
    )
    assert arcs["comments"][0] == "# newdoc id = a.conllu\n# sent_id = a"
    assert arcs["comments"][3] == "# note\n# newdoc id = 007\n# sent_id = b0"
    kept = annotate(file, keep=True, out="kept").table("arcs").filter(sentence_length=3)
    assert kept["upos", "head"].equals(given.filter(sentence_length=3)["upos", "head"])


def test_a_parser_with_a_lower_limit_gets_shorter_sentences(annotate, model, monkeypatch):
    monkeypatch.setattr(type(model.parser), "longest_sentence", 500)
    run = annotate(write(Path("a.conllu"), sentence([0] + [1] * 599)))
    assert arcbias.sentences(run)["length"].to_list() == [400, 200]


def test_partial_annotation_is_left_out_unless_the_user_chooses(annotate):
    partial = "1\tShe\t_\tNOUN\t_\t_\t_\t_\t_\t_\n2\tate\t_\t_\t_\t_\t_\t_\t_\tTokenRange=4:7\n\n"
    files = write(Path("a.conllu"), sentence([2, 0])), write(Path("b.conllu"), partial)
    (fault,) = left_out(annotate(*files))
    assert fault.startswith("b.conllu:1: UPOS is given for 1 of the 2 words")
    arcs = annotate(*files, keep=True).table("arcs").filter(document="b.conllu")
    assert (arcs["upos"][0], arcs["start", "end"].rows()) == ("NOUN", [(None, None), (4, 7)])


def test_conllu_as_people_have_it_gives_the_words_that_parse_does(annotate, model, small_shards):
    cases = {}
    for file in sorted(CASES.glob("*.conll*")):
        try:
            cases[file] = model.parse(file, replace=True)
        except arcbias.ArcbiasError:
            continue
    arcs = annotate(*cases, replace=True, confidence=False, id_column="").table("arcs")
    assert len(cases) > 20
    names = [
        "file",
        "line",
        "id",
        "form",
        "head",
        "misc",
        "multiword_token",
        "other_cells",
        "sent_id",
    ]
    assert arcs[names].rows() == pl.concat(each[names] for each in cases.values()).rows()
    arcbias.write(arcs, "all.conllu")
    assert arcbias.read("all.conllu")["form", "other_cells"].equals(arcs["form", "other_cells"])
