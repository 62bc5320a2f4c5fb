"""Plain text in: a model finds its sentences, tokens and words, and the output spells it."""

import gzip
import json
import re
import unicodedata
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.pipeline.tokeniser import tokeniser
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser
from arcbias.treebank import as_text, as_written, plain_text_in
from arcbias.treebank.plain import LONGEST_TEXT, words_of
from tests.applications.support import parsed
from tests.raw_text import TREEBANKS, baseline, raw_text
from tests.support import CASES, command, ud_file, write

SENTENCES = (
    "She/PRON/4/nsubj didn't/2-3 did/AUX/4/aux n't/PART/4/advmod sleep~/VERB/0/root"
    " ./PUNCT/4/punct",
    "Dr./PROPN/3/nsubj Bo/PROPN/1/flat ate/VERB/0/root it/PRON/3/obj in/ADP/7/case the/DET/7/det"
    " café~/NOUN/3/obl ./PUNCT/3/punct",
    "Yes~/INTJ/5/discourse ,/PUNCT/1/punct she/PRON/5/nsubj was/AUX/5/cop unhappy~/ADJ/0/root"
    " !/PUNCT/5/punct",
)
TEXT = "  She didn\u2019t\nsleep. Dr. Bo ate it in the café.\n\nYes,\tshe was unhappy!\n"
FORMS = [
    ["She", "did", "n\u2019t", "sleep", "."],
    ["Dr.", "Bo", "ate", "it", "in", "the", "café", "."],
    ["Yes", ",", "she", "was", "unhappy", "!"],
]


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    order = np.random.default_rng(0).integers(3, size=60)
    name = tmp_path_factory.mktemp("text") / "train.conllu"
    return parsed(*(SENTENCES[each] for each in order), name=name)


@pytest.fixture(scope="module")
def model_file(training):
    arcbias.train(training, tagging="predicted").save(file := training.with_name("model"))
    return file


@pytest.fixture(scope="module")
def model(model_file):
    return arcbias.load(model_file)


def forms_of(words):
    return words.group_by("sentence", maintain_order=True).agg("form")["form"].to_list()


def spelt(output):
    """The text again, from nothing but CoNLL-U's lines. Each `TokenRange` is checked on the way."""
    signs, text, last = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}, "", 0

    def plain(value):
        return re.sub(
            r"\\(u....|.)", lambda code: signs.get(code[1]) or chr(int(code[1][1:], 16)), value
        )

    for cells in (line.split("\t") for line in output.split("\n") if not line.startswith("#")):
        if cells == [""] or int(cells[0].split("-")[-1]) <= last:
            last *= cells != [""]
            continue
        last, misc = (
            int(cells[0].split("-")[-1]),
            dict(each.split("=", 1) for each in cells[9].split("|")),
        )
        text += plain(misc.get("SpacesBefore", ""))
        token = plain(misc["SpacesInToken"]) if "SpacesInToken" in misc else cells[1]
        assert misc["TokenRange"] == f"{len(text)}:{len(text + token)}"
        text += token + ("" if "SpaceAfter" in misc else plain(misc.get("SpacesAfter", " ")))
    return text


def test_a_text_is_split_tagged_and_parsed(cli, model_file, model):
    result = cli("parse", model_file, write(Path("notes.txt"), TEXT))
    assert spelt(result.out) == TEXT
    assert result.out.startswith("# newpar\n# sent_id = 1\n# text = She didn\u2019t sleep.\n1\tShe")
    assert result.out.count("# newpar") == 2
    words = model.parse("notes.txt")
    assert "".join(as_text(words)) == "".join(as_text(model.parse_text(TEXT))) == result.out
    assert forms_of(words) == FORMS
    assert words["deprel"][:5].to_list() == ["nsubj", "aux", "advmod", "root", "punct"]
    assert words.filter(id=4)["file", "line"].rows() == [("notes.txt", n) for n in (2, 2, 4)]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TEXT.replace("\n", "\r\n").encode("utf-8-sig"), []),
        (gzip.compress(TEXT.encode()), []),
        (TEXT.encode("cp1252"), ["--encoding", "cp1252"]),
        (TEXT.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_a_text_as_people_save_it(cli, model_file, content, options):
    clean = cli("parse", model_file, write(Path("clean.txt"), TEXT)).out
    assert cli("parse", model_file, write(Path("notes"), content), *options).out == clean


def test_a_pipe_and_accents_that_are_stored_apart(model_file, model):
    assert spelt(command("parse", model_file, "-", input=TEXT).stdout) == TEXT
    words = model.tokenise(unicodedata.normalize("NFD", TEXT))
    assert forms_of(words.with_columns(pl.col("form").str.normalize())) == FORMS


PIECES = [
    "She",
    "didn't",
    ".",
    " ",
    "\n",
    "\r\n",
    "\xa0",
    "\x1c",
    "\u2028",
    "|",
    "\\s",
    "#",
    '"',
    "_x",
    "\u0301",
    "👍🏽",
]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1), max_size=25),
    st.booleans(),
)
def test_any_text_is_spelt_exactly_and_reads_back(model, tmp_path_factory, pieces, by_line):
    text = "".join([*pieces[:3], "a", *pieces[3:]])
    words = model.tokenise(text, by_line=by_line)
    output = "".join(as_text(words))
    assert spelt(output) == text
    again = arcbias.read(write(tmp_path_factory.mktemp("back") / "out.conllu", output), trees=False)
    assert again["form", "misc"].equals(words["form", "misc"])
    tokens = as_written(again).drop_nulls("token")
    assert (tokens["token"] + tokens["spaces"]).str.join().item() == text.lstrip()


def test_lists_headings_links_and_a_byte_order_mark(model):
    text = "\ufeffShe ate\n# She was\nshe ate\n- she was\n  - she ate (https://a.org/no/b?c=1)"
    words = model.tokenise(text)
    assert [each[0] for each in forms_of(words)] == ["She", "#", "she", "-", "-"]
    assert words["form"][-3:].to_list() == ["(", "https://a.org/no/b?c=1", ")"]
    assert spelt("".join(as_text(words))) == text


def test_lines_paragraphs_and_passages(model, monkeypatch):
    text = "She was\nunhappy\n\nShe slept. She slept."
    assert [len(each) for each in forms_of(model.tokenise(text))] == [3, 3, 3]
    assert [len(each) for each in forms_of(model.tokenise(text, by_line=True))] == [2, 1, 6]
    assert [len(each) for each in forms_of(model.tokenise("she " * 1100))] == [500, 500, 100]
    whole = model.tokenise(long := "Dr. Bo ate it in the café. " * 100)
    monkeypatch.setattr(tokeniser, "_PASSAGE", 200)
    assert model.tokenise(long).equals(whole)
    long = f"{'a' * 500}{' ' * 500}b"
    assert spelt("".join(as_text(model.tokenise(long)))) == long


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "notes.txt: no sentences: the text is empty"),
        (b" \n\n", "the text is empty"),
        (
            b"Fine.\nA caf\xe9.",
            "notes.txt:2: byte 0xE9 is not valid UTF-8; name the file's encoding",
        ),
        ("She slept.".encode("utf-16"), "name the file's encoding"),
        (b"PK\x03\x04\x14\x00", "this is no text"),
        (b"a" * (LONGEST_TEXT + 1), "over 20,000,000 characters"),
    ],
    ids=range(6),
)
def test_what_is_no_text_gets_a_clear_error(cli, model_file, content, message):
    for arguments in (
        ["parse", model_file],
        ["negation", "--model", model_file],
        ["simplify", "--model", model_file],
    ):
        result = cli(*arguments, write(Path("notes.txt"), content))
        assert (result.code, result.out, message in result.err) == (1, "", True), result.err


def test_no_treebank_is_taken_for_prose_and_no_list_for_a_treebank(tmp_path):
    for case in CASES.glob("*.conll*"):
        content = re.sub(rb"(?m)^#.*\n", b"", case.read_bytes())
        if re.search(rb"(?m)^\W*1\b", content) and content.isascii():
            assert plain_text_in(write(tmp_path / "case.txt", content)) is None, case.name
    for prose in (
        "# Title\n1. One, two, three, 4, five.",
        "1\tIn the beginning\n" * 3,
    ):
        assert plain_text_in(write(tmp_path / "notes.txt", prose)) == prose


def test_a_string_is_not_taken_for_a_file(model):
    with pytest.raises(arcbias.ArcbiasError, match="For a string, use parse_text"):
        model.parse("She ate it. " * 50)


def test_a_model_with_gold_tags_says_what_it_lacks(cli, training):
    cli("train", training, "--model", "gold", "--algorithm", "arc-eager")
    assert (
        "train one with --set tagging=predicted" in cli("parse", "gold", write(Path("a"), TEXT)).err
    )


def test_a_treebank_that_does_not_say_where_its_spaces_were(training):
    words = arcbias.read(training).with_columns(misc=pl.lit("_"), multiword_token=pl.lit(None, str))
    found = Tokeniser.trained(words, np.random.default_rng(0))
    for text in (TEXT, " ".join(form for forms in FORMS for form in forms)):
        assert forms_of(words_of(text, found.split(text, by_line=False))) == FORMS


def test_negation_gives_offsets_into_the_text(cli, model_file, training):
    notes = write(Path("notes.txt"), TEXT)
    found = json.loads(cli("negation", notes, "--model", model_file, "--json").out)
    parts = [
        [[span["text"] for span in each[name]] for name in ("cue", "scope", "event")]
        for each in found
    ]
    assert parts == [
        [["n\u2019t"], ["She did", "sleep"], ["sleep"]],
        [["un"], ["she was", "happy"], ["happy"]],
    ]
    assert [(each["sent_id"], each["line"]) for each in found] == [("1", 1), ("3", 4)]
    for span in (span for each in found for span in (each, *each["cue"], *each["scope"])):
        assert TEXT[span["start"] : span["end"]] == span["text"]

    cli("parse", model_file, notes, "--out", "parsed.conllu")
    cli("negation", "parsed.conllu", "--out", "found.json")
    again = json.loads(Path("found.json").read_text("utf-8"))
    assert [each | {"line": 0} for each in again] == [each | {"line": 0} for each in found]
    assert spelt(cli("negation", notes, "--train", training).out) == TEXT
    rows = arcbias.find_negations(notes, model=model_file).drop_nulls("cue")
    assert [(name, TEXT[a:b]) for name, a, b in rows["sent_id", "start", "end"].rows()] == [
        ("1", "n\u2019t"),
        ("3", "unhappy"),
    ]
    (first, _) = json.loads(cli("negation", parsed(*SENTENCES), "--json").out)
    assert (first["text"], first["cue"]) == (
        "She didn't sleep.",
        [{"start": 7, "end": 10, "text": "n't"}],
    )


def test_simplify_takes_a_text(cli, model_file, training):
    notes = write(Path("notes.txt"), TEXT)
    expected = "She didn\u2019t sleep.\nDr. Bo ate it.\nYes, she was unhappy!\n"
    assert cli("simplify", notes, "--model", model_file).out == expected
    assert cli("simplify", notes, "--train", training).out == expected
    assert len(arcbias.simplify(notes, train=training)) == 16
    assert "pass --model with a file from arcbias train, or --train" in cli("simplify", notes).err


def test_words_and_sentences_beside_the_baseline_of_2018(ud, conll2018):
    """`make bench ONLY=text` has the LAS, which takes minutes."""
    leads = []
    for name, code in [*TREEBANKS.items()][:4]:
        gold = arcbias.read(conll2018 / f"gold/{code}.conllu.gz")
        found = Tokeniser.trained(
            arcbias.read(ud_file(ud, name, "train")), np.random.default_rng(0)
        )
        words = words_of(text := raw_text(gold), found.split(text, by_line=False))
        scores = dict(
            arcbias.score(gold, words.with_columns(head=0)).metrics["metric", "f1"].rows()
        )
        leads.append(
            [scores[each] - baseline(conll2018, code)[each] for each in ("Words", "Sentences")]
        )
    assert (np.mean(leads, axis=0) > [-1, -5]).all()


def test_a_rule_splits_tokens_that_training_has_not_seen(ud):
    train, test = (arcbias.read(ud_file(ud, "Tamil-TTB", split)) for split in ("train", "dev"))
    found = Tokeniser.trained(train, np.random.default_rng(0))
    words = words_of(text := raw_text(test), found.split(text, by_line=False))
    seen, right, split = (
        {*each["multiword_token"].str.split("\t").list.get(1).drop_nulls()}
        for each in (train, test, words)
    )
    assert len((split - seen) & right) > 0.5 * len(split - seen) > 5
