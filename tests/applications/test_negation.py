import csv
import gzip
import io
import json
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest

import arcbias
from tests.applications.support import parsed
from tests.support import ud_file, write

MEASURES = ("cues", "scopes", "scope_tokens", "events", "full_negation")
NOT_COME = (
    "But/CCONJ/5/cc he/PRON/5/nsubj did/AUX/5/aux not/PART/5/advmod come/VERB.VB/0/root"
    " because/SCONJ/8/mark it/PRON/8/nsubj rained/VERB/5/advcl ./PUNCT/5/punct"
)
UNHAPPY = "I/PRON/2/nsubj met/VERB/0/root an/DET/5/det Unhappy/ADJ/5/amod man/NOUN/2/obj"
NOT_SEEN = "It/PRON/4/nsubj:pass was/AUX/4/aux:pass not/PART/4/advmod seen/VERB.VBN/0/root"
STARSEM = """\
story 0 0 He he PRP (S(NP*) _ He _
story 0 1 never never RB (ADVP*) never _ _
story 0 2 came come VBD (VP*) _ came came
story 0 3 . . . *) _ _ _

story 1 0 Yes yes UH (INTJ*) ***

""".replace(" ", "\t")
XML = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE Annotation SYSTEM "BioScope.dtd">
<!-- A comment. -->
<Annotation><DocID type="PMID">7</DocID>{}</Annotation>
"""


def xml(*sentences):
    body = "".join(f'<sentence id="S{n}">{text}</sentence>' for n, text in enumerate(sentences, 1))
    return write(Path("input.xml"), XML.format(body))


def scores(cli, *arguments):
    result = cli("negation", *arguments, "--evaluate", "--json")
    assert result.code == 0, result.err
    return json.loads(result.out)


@pytest.fixture
def training(cli):
    file = parsed(
        "He/PRON.PRP/3/nsubj never/ADV.RB/3/advmod came/VERB.VBD/0/root ./PUNCT../3/punct",
        "Yes/INTJ.UH/0/root",
        name="train.conllu",
    )
    return write(file, file.read_text() * 10)


@pytest.fixture
def corpora(ud):
    return ud.parent / "negation"


@pytest.mark.parametrize(
    ("sentence", "options", "expected"),
    [
        (NOT_COME, [], "But [he did <not> *come*] because it rained ."),
        ("I/PRON/3/nsubj can't/AUX/3/aux go/VERB/0/root", [], "[I <can't> *go*]"),
        (UNHAPPY, [], "I met [an *<Un>happy* man]"),
        (
            "There/PRON/2/expl was/VERB/0/root no/DET/4/det sound/NOUN/2/nsubj",
            [],
            "[There was <no> *sound*]",
        ),
        (
            "He/PRON/2/nsubj left/VERB/0/root and/CCONJ/5/cc never/ADV/5/advmod wrote/VERB/2/conj",
            [],
            "[He] left and <never> [*wrote*]",
        ),
        (
            "We/PRON/4/nsubj will/AUX/4/aux never/ADV/4/advmod go/VERB/0/root",
            [],
            "[We will <never> go]",
        ),
        ("No/INTJ/3/discourse ,/PUNCT/3/punct sir/NOUN/0/root", [], "<No> , sir"),
        (
            "He/PRON/2/nsubj left/VERB/0/root without/ADP/5/case a/DET/5/det word/NOUN/2/obl",
            [],
            "He left <without> [a *word*]",
        ),
        (NOT_COME, ["--rules", "bioscope"], "But he did [<not> come] because it rained ."),
        (NOT_SEEN, ["--rules", "bioscope"], "[It was <not> seen]"),
        (NOT_SEEN, ["--set", "conventions.subject=[]"], "It was <not> [*seen*]"),
        (NOT_SEEN, ["--set", "conventions.events=false"], "[It was <not> seen]"),
    ],
)
def test_scopes(cli, sentence, options, expected):
    assert cli("negation", parsed(sentence), "--format", "text", *options).out == f"1: {expected}\n"


@pytest.mark.parametrize(
    ("word", "cue"),
    [
        ("carelessly/ADV", "less"),
        ("impossible/ADJ", "im"),
        ("irregular/ADJ", "ir"),
        ("dishonest/ADJ", "dis"),
        ("important/ADJ", None),
        ("universal/ADJ", None),
        ("uncle/NOUN", None),
        ("unless/SCONJ", None),
        ("bless/VERB", None),
    ],
)
def test_affixes(cli, word, cue):
    cli("negation", parsed(f"{word}/0/root"), "--out", "found.parquet")
    assert pl.read_parquet("found.parquet")["cue"].to_list() == [cue] * bool(cue)


def test_conllu_comes_back_with_its_negations_and_scores_100_against_them(cli):
    file = parsed(UNHAPPY.replace("man/", "man~/"), "Yes/INTJ/0/root", NOT_COME)
    assert cli("negation", file, "--out", "found.conllu").code == 0
    before, after = arcbias.read(file), arcbias.read("found.conllu")
    assert before.drop("misc", "file").equals(after.drop("misc", "file"))
    assert after["misc"][3:5].to_list() == [
        "NegCue=1:Un|NegScope=1:happy|NegEvent=1:happy",
        "SpaceAfter=No|NegScope=1",
    ]
    assert cli("negation", "found.conllu").out == Path("found.conllu").read_text()
    assert {scores(cli, "found.conllu")[name] for name in MEASURES} == {100}


def test_the_table_has_a_row_for_each_word_of_a_negation(cli):
    cli("negation", parsed("Yes/INTJ/0/root", UNHAPPY), "--out", "found.parquet")
    columns = ("sentence", "negation", "id", "form", "cue", "scope", "event")
    assert pl.read_parquet("found.parquet").select(columns).rows() == [
        (1, 1, 3, "an", None, "an", None),
        (1, 1, 4, "Unhappy", "Un", "happy", "happy"),
        (1, 1, 5, "man", None, "man", None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\t", "  ").encode(),
        lambda text: text.replace("\n", "\t\t\n").encode(),
        lambda text: text.replace("\n", "\n \n").encode(),
        lambda text: text.replace("\n\n", "\n").encode(),
        lambda text: "\n".join(
            "\t".join(line.split("\t")[:7]) for line in text.split("\n")
        ).encode(),
    ],
)
def test_starsem_is_parsed_and_written_back(cli, training, saved):
    assert (
        cli("negation", write(Path("in.txt"), saved(STARSEM)), "--train", training).out == STARSEM
    )


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_starsem_from_a_spreadsheet(cli, training, separator, quoting):
    marks = "".join(f"story\t2\t{n}\t{c}\t{c}\t.\t*\t***\n" for n, c in enumerate('",;"'))
    text, saved = f"{STARSEM}{marks}\n", io.StringIO()
    rows = [(line.split("\t") + [""] * 9)[:10] for line in text.splitlines()]
    csv.writer(saved, delimiter=separator, quoting=quoting).writerows(rows)
    for content in (text, saved.getvalue()):
        assert cli("negation", write(Path("in.txt"), content), "--train", training).out == text


def test_a_model_that_reads_upos_parses_penn_tags(cli, training):
    cli("train", training, "--model", "model")
    assert cli("negation", write(Path("in.txt"), STARSEM), "--model", "model").out == STARSEM


def test_conllu_without_trees_gets_them(cli, training):
    file = parsed("He/PRON/_/_ never/ADV/_/_ came/VERB/_/_ ./PUNCT/_/_")
    assert "pass --model" in cli("negation", file).err
    cli("negation", file, "--train", training, "--out", "found.conllu")
    assert arcbias.read("found.conllu")["head"].to_list() == [3, 3, 0, 3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t_\tcame\tcame", "\t_\tcame", "in.txt:3: 9 columns"),
        ("\t_\tcame\tcame", "\t***", "in.txt:3: 8 columns, and the sentence's first line has 10"),
        ("0\t2\tcame", "0\t5\tcame", "in.txt:3: the token's number is '5'"),
        ("never\t_\t_", "_\t_\t_", "in.txt:1: negation 1 of the sentence has no cue"),
    ],
)
def test_broken_starsem(cli, training, old, new, message):
    file = write(Path("in.txt"), STARSEM.replace(old, new))
    assert message in cli("negation", file, "--train", training).err
    rest = cli("negation", file, "--train", training, "--skip-broken")
    assert (rest.out, "skipped 1 broken" in rest.err) == (STARSEM.split("\n\n")[1] + "\n\n", True)


def test_what_is_missing_is_named(cli):
    file = write(Path("in.txt"), STARSEM)
    assert "pass --model with a file from arcbias train, or --train" in cli("negation", file).err
    assert "no tags or trees: pass --train" in cli("negation", xml("No.")).err
    assert "has no XPOS" in cli("negation", file, "--train", parsed(UNHAPPY)).err
    assert "no NegCue in MISC" in cli("negation", parsed(UNHAPPY), "--evaluate").err
    other = write(Path("other.txt"), STARSEM.replace("He\the", "She\the"))
    assert (
        "other.txt:1: has word 1, 'She'"
        in cli("negation", file, "--evaluate", "--predicted", other).err
    )
    assert cli("negation", file, "--json", "--format", "text").code == 2
    for prose in ("He never came.\n", "Rooms 12 14 are not free.", "<sigh> No.", "1. No, no, no."):
        assert "no tags or trees: pass --train" in cli("negation", write(file, prose)).err
    floats = write(file, STARSEM.replace("\t0\t0\t", "\t0.0\t0.0\t").split("\n")[0])
    assert "in.txt:1: the token's number is '0.0', and should be 0" in cli("negation", floats).err


def test_a_sentence_past_the_limits_is_refused(cli):
    for word, count, message in (
        ("not", 101, "has 102 cues; the limit"),
        ("a", 2000, "2,001 words"),
    ):
        file = parsed("not/X/0/root" + f" {word}/X/1/dep" * count)
        assert message in cli("negation", file).err


def test_xml_keeps_all_but_its_negations(cli):
    training = parsed("All/NOUN.NN/0/root nouns/NOUN.NN/1/dep")
    speculation = '<xcope id="X2.1"><cue type="speculation" ref="X2.1">may</cue> never</xcope>'
    file = xml(
        'He "never" &lt;<xcope id="a"><cue type="negation" ref="a">He</cue></xcope>&gt; came.',
        f"It {speculation} came.",
        " ",
    )
    write(
        Path("on.toml"),
        '[conventions]\ncue_in_scope = true\ngaps = false\n[[cues]]\nwords = "never"\n'
        '[[scopes]]\nstart = "cue"\nend = "stop"',
    )
    result = cli("negation", file, "--train", training, "--rules", "on.toml", "--out", "found.xml")
    assert "1 scope crossed other markup" in result.err
    cue = '<xcope id="{0}"><cue type="negation" ref="{0}">never</cue>'.format
    assert (
        Path("found.xml").read_text()
        == xml(
            f'He "{cue("X1.1")}" &lt;He&gt; came</xcope>.',
            f"It {speculation.replace('never', cue('X2.2') + '</xcope>')} came.",
            " ",
        ).read_text()
    )


@pytest.mark.parametrize(
    ("doctype", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY e "text">]>', "the entity 'e' is refused"),
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>', "the entity 'e' is refused"),
        ('<!DOCTYPE a SYSTEM "own.dtd">', "the entity 'e' is refused"),
        ("", "in.xml:2: not valid XML: undefined entity"),
    ],
)
def test_no_entity_is_expanded(cli, doctype, message):
    write(Path("secret.txt"), "secret")
    write(Path("own.dtd"), '<!ENTITY e "secret">')
    file = write(Path("in.xml"), f"{doctype}\n<a><sentence>not &e;</sentence></a>")
    result = cli("negation", file)
    assert (result.code, result.out) == (1, "")
    assert message in result.err


@pytest.mark.parametrize("encoding", ["utf-16", "iso-8859-1"])
def test_xml_names_its_own_encoding(cli, training, encoding):
    text = xml("Né never came").read_text()
    file = write(Path("in.xml"), text.replace("utf-8", encoding).encode(encoding))
    assert (
        cli("negation", file, "--train", training).out
        == cli("negation", "input.xml", "--train", training).out
        != ""
    )


def test_the_scorer_counts_a_match_in_part_as_a_miss_alone(cli):
    gold = write(Path("gold.txt"), STARSEM)
    part = STARSEM.replace("_\tHe\t_", "_\t_\t_").replace(".\t*)\t_\t_", ".\t*)\t_\t.")
    part = write(Path("part.txt"), part.replace("***", "Yes\t_\t_"))
    details = scores(cli, gold, "--predicted", part)["details"]
    assert [list(details[name].values())[:3] for name in MEASURES] == [
        [1, 1, 0],
        [0, 0, 1],
        [1, 0, 1],
        [1, 0, 0],
        [0, 1, 1],
    ]


def test_the_scorer_gives_the_official_counts(cli, corpora):
    gold = corpora / "starsem-dev.txt.gz"
    assert {scores(cli, gold, "--predicted", gold)[name] for name in MEASURES} == {100}
    found = scores(cli, gold, "--predicted", corpora / "starsem-dev-baseline.txt.gz")
    assert [list(found["details"][name].values())[:3] for name in MEASURES] == [
        [145, 20, 28],
        [56, 20, 112],
        [1071, 567, 277],
        [48, 104, 69],
        [21, 20, 152],
    ]
    assert [round(found[name], 2) for name in MEASURES] == [85.80, 45.90, 71.73, 35.69, 19.63]


def test_the_starsem_dev_set(cli, ud, corpora):
    found = scores(cli, corpora / "starsem-dev.txt.gz", "--train", ud / "2.1/UD_English-EWT")
    for name, least in zip(MEASURES, (91, 60, 79, 50, 35), strict=True):
        assert found[name] >= least


def test_the_half_of_bioscope_that_the_rules_were_not_written_on(cli, ud, corpora):
    with gzip.open(corpora / "bioscope-abstracts.xml.gz") as file:
        tree = ElementTree.parse(file)
    documents = tree.getroot()[0]
    documents[:] = documents[1::2]
    tree.write("half.xml")
    # The dev file has an eighth of the training file's words, and is enough for this figure.
    found = scores(
        cli, "half.xml", "--train", ud_file(ud, "English-EWT", "dev"), "--out", "found.xml"
    )
    assert found["scope_tokens"] >= 80
    written = ElementTree.parse("found.xml").getroot()
    assert "".join(written.itertext()) == "".join(tree.getroot().itertext())
    assert scores(cli, "half.xml", "--predicted", "found.xml")["scope_tokens"] >= 80
    assert scores(cli, "half.xml", "--predicted", "half.xml")["full_negation"] == 100
