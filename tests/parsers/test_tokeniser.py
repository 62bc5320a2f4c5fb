"""Plain text in: a model finds its sentences, tokens and words, and the output spells it."""

import gzip
import io
import json
import re
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from udtools.validator import Validator

import arcbias
from arcbias.pipeline.reading import Splitting
from arcbias.pipeline.tokeniser.tokeniser import Tokeniser
from arcbias.treebank import as_text, as_written, documents, plain_text_in
from arcbias.treebank.documents import visible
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


opened = cache(arcbias.load)
"""For a test of Hypothesis, which would print all of a model that is its argument."""


def forms_of(words):
    return words.group_by("sentence", maintain_order=True).agg("form")["form"].to_list()


def spelt(output):
    """The text again, from nothing but CoNLL-U's lines. Each `TokenRange` is checked on the way."""
    signs, text, last = {"s": " ", "t": "\t", "r": "\r", "n": "\n", "p": "|", "\\": "\\"}, "", 0

    def plain(value):
        code = r"\\(u.{4}|U.{8}|.)"
        return re.sub(code, lambda own: signs.get(own[1]) or chr(int(own[1][1:], 16)), value)

    for cells in (line.split("\t") for line in output.split("\n") if not line.startswith("#")):
        if cells == [""] or int(cells[0].split("-")[-1]) <= last:
            last *= cells != [""]
            continue
        last, misc = (
            int(cells[0].split("-")[-1]),
            dict(each.split("=", 1) for each in cells[9].split("|")),
        )
        misc |= {name.removeprefix("Exact"): misc[name] for name in misc if "Exact" in name}
        text += plain(misc.get("SpacesBefore", ""))
        token = plain(misc.get("SpacesInToken", misc.get("Form", ""))) or cells[1]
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
        (gzip.compress(TEXT.encode(), mtime=0), []),
        (TEXT.encode("cp1252"), ["--encoding", "cp1252"]),
        (TEXT.encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_a_text_as_people_save_it(cli, model_file, content, options):
    clean = cli("parse", model_file, write(Path("clean.txt"), TEXT)).out
    assert cli("parse", model_file, write(Path("notes"), content), *options).out == clean


def test_a_pipe_and_accents_that_are_stored_apart(model_file, model):
    assert spelt(command("parse", model_file, "-", input=TEXT).stdout) == TEXT
    words = model.tokenise(apart := unicodedata.normalize("NFD", TEXT))
    assert forms_of(words) == FORMS
    assert spelt("".join(as_text(words))) == apart


PIECES = (
    *("She", "didn't", ".", "|", "\\s", "#", '"', "»", "_x", "1,5", "www.a.org", "a@b.no", "- "),
    *(" ", "\n", "\r\n", "\n\n", "\xa0", "\x0c", "\x1c", "\x85", "\u2000", "\u2028", "\u3000"),
    *("\u200b", "\u200c", "\u200d", "\u202e", "\xad", "\ufeff", "\ufe0f", "\x07", "\u0338"),
    *("\u0301", "👍🏽", "🇫", "\u1100", "\u1161", "क्", "ष", "\u0600", "\u212b", "\uff9e"),
)
ANY_TEXT = st.lists(
    st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1), max_size=25
).map(lambda pieces: "".join([*pieces[:3], "a", *pieces[3:]]))


def faults_in(output):
    """What UD's validator refuses at level 2."""
    validator = Validator(lang="ud", level=2, output=(messages := io.StringIO()))
    state = validator.validate_file_handle(io.StringIO(output))
    return "" if state.passed() else messages.getvalue()


@settings(max_examples=150)
@given(ANY_TEXT, st.sampled_from([{}, {"by_line": True}, {"tokenised": True}]))
def test_any_text_is_spelt_exactly_and_is_valid(model_file, text, options):
    model = opened(model_file)
    output = "".join(as_text(words := model.parse_text(text, **options)))
    assert spelt(output) == text
    assert not faults_in(output)
    assert output.splitlines() == output.split("\n")[:-1]
    assert not re.search(r"(?<!Exact)Spaces\w+=[^|]*\\[uU]", output.replace("\\\\", ""))
    tokens = as_written(words).drop_nulls("token")
    assert (tokens["token"] + tokens["spaces"]).str.join().item() == text[tokens["start"][0] :]
    seen = visible(text)
    edges = {0, *(each.end() for each in regex.finditer(r"\s|(?=\S)\X(?<!\s)|\S", seen))}
    assert {*tokens["start"], *tokens["end"]} <= edges
    if options:
        lines = [each for each in re.split(r"[\r\n]", seen) if each.strip()]
        assert words["sentence"].n_unique() == len(lines)


@settings(max_examples=25)
@given(st.lists(ANY_TEXT | st.just(TEXT), min_size=2, max_size=4))
def test_documents_are_parsed_together_as_they_are_alone(model_file, tmp_path_factory, texts):
    model = opened(model_file)
    together = model.parse_text(texts)
    own = "line", "id", "form", "lemma", "upos", "head", "deprel"
    for number, text in enumerate(texts):
        assert together.filter(document=number)[own].equals(model.parse_text(text)[own])
    output = "".join(as_text(together))
    assert not faults_in(output)
    assert list(map(spelt, re.split("(?m)^# newdoc.*\n", output)[1:])) == texts
    file = write(tmp_path_factory.mktemp("back") / "out.conllu", output)
    assert arcbias.read(file)["form", "misc"].equals(together["form", "misc"])


def test_documents_by_name_and_from_files(cli, model, model_file):
    words = model.parse_text({"007": "She slept.", "empty": " ", "b": "Yes. She was."})
    assert words.filter(id=1)["document", "sent_id"].rows()[:2] == [("007", "1"), ("b", "2")]
    files = write(Path("a.txt"), "She slept."), write(Path("b c.txt"), TEXT)
    output = cli("parse", model_file, *files).out
    assert re.findall("# (?:newdoc id|sent_id) = (.*)", output) == ["a.txt", "1", "b c.txt", *"234"]
    assert list(map(spelt, re.split("# newdoc.*\n", output)[1:])) == ["She slept.", TEXT]
    with pytest.raises(arcbias.ArcbiasError, match="document 1: expected a text, and not a None"):
        model.parse_text(["She slept.", None])


def test_tokens_that_are_given_and_tokens_alone(cli, model, model_file):
    tokens = [["She", "didn't", "e-mail", "New York", "."], ["-LRB-"]]
    assert forms_of(model.parse_tokens(tokens)) == tokens
    for wrong, message in {("A", "b"): "a list of tokens", (("A", " "),): "the token ' '"}.items():
        with pytest.raises(arcbias.ArcbiasError, match=message):
            model.parse_tokens(wrong)
    output = cli("parse", model_file, write(Path("a.txt"), TEXT), "--tokens-only").out
    assert output == "".join(as_text(model.tokenise(TEXT)))
    assert "1\tShe" + "\t_" * 7 in output


def test_a_users_abbreviations_end_no_sentence(cli, model, model_file):
    text = "She ate approx. Ten of it. Prof. Bo was z. B. She was."
    listed = write(Path("short.txt"), "\ufeff# mine\r\napprox.\r\nprof\r\n\r\nz. B.\r\n")
    assert len(forms_of(model.tokenise(text))) > 2
    cli(
        "parse",
        model_file,
        write(Path("a.txt"), text),
        "--abbreviations",
        listed,
        "--out",
        "p.conllu",
    )
    assert [" ".join(each) for each in forms_of(arcbias.read("p.conllu"))] == [
        "She ate approx. Ten of it .",
        "Prof. Bo was z. B. She was .",
    ]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.txt", '{"id": 1, "text": "She slept."}\n{"id": 2, "text": "Yes."}\n', "JSON Lines"),
        ("a.txt", '[\n  {\n    "text": "She slept."}]', "JSON"),
        ("a", 'id,text\n1,"Yes, she\nslept."\n2,She was.\n', "CSV"),
        ("a.txt", "id;year;text\n1;1990;Yes, she slept.\n", "CSV"),
        ("a.csv.gz", gzip.compress(b"She slept.\n", mtime=0), "CSV"),
    ],
)
def test_records_are_not_parsed_as_prose(cli, model_file, name, content, kind):
    result = cli("parse", model_file, write(Path(name), content))
    assert (result.code, f"this is {kind}," in result.err) == (1, True)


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
    monkeypatch.setattr(documents, "PASSAGE", 200)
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
    ],
    ids=range(5),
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
        "Yes, she said.\nNo, he said.\nWell, then.",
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
        assert forms_of(next(Splitting(found).of_texts(text))) == FORMS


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
        words = pl.concat(Splitting(found).of_texts(raw_text(gold)))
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
    words = pl.concat(Splitting(found).of_texts(raw_text(test)))
    seen, right, split = (
        {*each["multiword_token"].str.split("\t").list.get(1).drop_nulls()}
        for each in (train, test, words)
    )
    assert len((split - seen) & right) > 0.5 * len(split - seen) > 5
