"""Requests give Grew's counts, and those of a matcher that tries every assignment."""

from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

import polars as pl
import pytest

import arcbias
from tests.matching import brute_force
from tests.support import made_up_text, sentence, write

pytestmark = pytest.mark.usefixtures("cli")


def counts(source, request, by=None):
    return dict(arcbias.count(source, request, by)["key", "count"].rows())


def test_the_counts_are_grews(ud):
    table = ud.parent / "grew/requests.tsv"
    if not table.exists():
        pytest.skip("needs the folder grew under ARCBIAS_TEST_DATA")
    rows = pl.read_csv(table, separator="\t", quote_char=None, infer_schema=False)
    rows = rows.filter(~pl.col("name").str.contains("^quirk_|^enhanced_"))
    read = cache(lambda file: arcbias.read(ud.parent / file))
    assert rows["name"].n_unique() > 50
    for (request, key, file), own in rows.group_by("request", "key", "file"):
        expected = {value: int(count) for value, count in own["value", "count"].rows()}
        assert counts(read(file), request, key) == expected, request


@pytest.mark.parametrize("seed", range(3))
def test_random_requests_on_random_trees(seed, monkeypatch):
    random, found = Random(seed), 0
    sentences = [brute_force.random_sentence(random) for _ in range(14)]
    words = arcbias.read(write(Path("a.conllu"), "".join(map(brute_force.as_conllu, sentences))))
    if not seed:
        monkeypatch.setattr("arcbias.matching.matcher._BATCH", 60)
        monkeypatch.setattr("arcbias.treebank.pieces.PIECE", 30)
    for _ in range(60):
        request, key, nodes, matches = brute_force.random_request(random)
        expected = [(place, *each) for place, own in enumerate(sentences) for each in matches(own)]
        listed = arcbias.search(words, request, key)
        assert (
            sorted(listed["sentence", *(f"{each}_id" for each in nodes), "key"].rows()) == expected
        ), request
        assert counts(words, request, key) == Counter(each[-1] for each in expected), request
        found += bool(expected)
    assert found > 20


WORDS = """# sent_id = s1
# genre = news
1-2 Au _ _ _ _ _ _ _ _
1 À à ADP _ _ 3 case _ Case=Loc|Gloss=to
2 le le DET _ Number[psor]=Sing 3 det _ bare|Gloss=the
3 cafe\u0301 _ NOUN _ Case=Nom 0 root _ wordform=Café
4 "a|b\\ _ X _ _ 3 dep _ _
"""


@pytest.mark.parametrize(
    ("clause", "ids"),
    [
        ("X [Case]", [3]),
        ("X [__MISC__Case=Loc]", [1]),
        ("X [Gloss]", [1]),
        ('X [__RAW_MISC__="bare|Gloss=the"]', [2]),
        ("X [Number__psor=Sing]", [2]),
        ('X [form="café"]', [3]),
        ("X [form=/.{4}/, upos=NOUN]", [3]),
        ('X [wordform="Café"|le]', [2, 3]),
        ("X [textform=Au]", [1]),
        ('X [textform="_"]', [2]),
        ("X [!lemma]", [0, 3, 4]),
        ("X [form=/à/i]", [1]),
        ("X [form=/l|le/]", [2]),
        ("X [upos<>ADP, upos<>DET]", [3, 4]),
        (r'X [form="\"a|b\\"]', [4]),
        (r'X [form=re"\"a|b[\]"]', [4]),
        ('X [form=re"le+?"]', [2]),
        ("X [upos=DET]; meta.genre = news; meta.split = all", [2]),
        ("X [upos=DET]; !meta.genre", []),
    ],
)
def test_the_features_of_a_word(clause, ids):
    lines = (each if each[:1] == "#" else each.replace(" ", "\t") for each in WORDS.split("\n"))
    file = write(Path("a.conllu"), "\n".join(lines))
    assert arcbias.search(file, f"pattern {{ {clause} }}")["X_id"].to_list() == ids


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("pattern { X [form=“a”] }", (1, 19), "curly"),
        ("pattern {\n  X []\n  Y []\n}", (3, 3), "; or } should follow"),
        ("pattern { X [upos=NOUN]", (1, 24), "; or } should follow"),
        ("pattern { X [upos=] }", (1, 19), "What can follow is"),
        ("pattern { X < Y }", (1, 11), "no node X"),
        ("pattern { X [Number[psor]=Sing] }", (1, 20), "Number__psor"),
        ("pattern { X -[E:obj]-> Y }", (1, 15), "no enhanced edges"),
        ("pattern { X -[enhanced=yes]-> Y }", (1, 15), "no enhanced edges"),
        ("pattern { X -[deep=x]-> Y }", (1, 15), "unknown feature of an edge"),
        ("pattern { X -[obj]->> Y }", (1, 21), "only without labels"),
        ("pattern { X []; X.lemma = lex.word }", (1, 27), "lexicon"),
        ("pattern { X []; height(X) > 2 }", (1, 17), "not height"),
        ("pattern { X [] } commands { del_node X }", (1, 18), "no rewriting"),
        ("pattern { X []; X.upos < NOUN }", (1, 24), "= or <>"),
        ("pattern { X [upos!=NOUN] }", (1, 18), "write <>"),
        ("pattern { X [form=/(?=a)a/] }", (1, 19), "look-around"),
        ("pattern { X [form=/a)|(b/] }", (1, 19), "cannot be used"),
        (r'pattern { X [form=re"\d"] }', (1, 19), "has no \\d"),
        ("pattern { e: X -> Y; e: Y -> Z }", (1, 22), "is taken"),
        ("pattern { X [] } with { Y [] } without { X < Y }", (1, 46), "no node Y"),
        ("global { is_projektive }", (1, 10), "did you mean 'is_projective'"),
    ],
)
def test_a_mistake_gets_its_place_and_its_cause(text, place, cause):
    with pytest.raises(arcbias.ArcbiasError) as error:
        arcbias.count("never read", text)
    message, line, caret = str(error.value).split("\n")
    assert message.startswith(f"the request, line {place[0]}, column {place[1]}: ")
    assert cause in message
    assert (line, caret) == ("  " + text.split("\n")[place[0] - 1], " " * (place[1] + 1) + "^")


@pytest.mark.parametrize(
    ("clause", "hint"),
    [
        ("X [upos=Noun]", "No word has upos=Noun. Did you mean NOUN?"),
        ("X -[dobj]-> Y", "No word has the label dobj. Did you mean obj?"),
        ("X [UPOS=NOUN]", "No word has UPOS. Did you mean upos?"),
        ("X [deprel=obj]", "A relation is the label of an edge"),
        ('X [upos=re"NOUN|VERB"]', r"writes its groups as \(a\|b\)"),
        ("X [upos=NOUN]; meta.genre = news", "No sentence has meta.genre."),
    ],
)
def test_what_the_data_never_has_gets_a_hint(cli, clause, hint):
    text = sentence([0, 1], tags=["VERB", "NOUN"], labels=["root", "obj"])
    result = cli("search", write(Path("a.conllu"), text), f"pattern {{ {clause} }}")
    assert (result.code, result.out, result.err.count("warning")) == (0, "", 1)
    assert hint in result.err


def test_a_value_that_only_a_later_piece_has_gets_no_hint(cli, monkeypatch):
    monkeypatch.setattr("arcbias._core.text.PIECE_BYTES", 1)
    monkeypatch.setattr("arcbias._core.text._BLOCK_CHARACTERS", 64)
    file = write(Path("a.conllu"), sentence([0]) * 9 + sentence([0], tags=["NOUN"]))
    result = cli("search", file, "pattern { X [upos=NOUN] }", "--format", "csv")
    assert (result.err, result.out.count(",9,")) == ("1 match in 1 sentence\n", 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pattern { A []; B []; C []; D []; E [] }", "each of the nodes A, B, C.* multiplies"),
        ("pattern { A [] } without { B []; C []; D []; B < D; B > D }", None),
        ("pattern { A [] }" + " without { A [] }" * 10_000, "the limit is 100,000"),
        ("pattern { A [] }" + " with {}" * 10_000, "300 blocks"),
        ("pattern { " + "A []; " * 10_000 + "}", "300 clauses"),
        ("pattern " + "{" * 10_000, "column 10"),
        ("pattern { A [form=/" + "(" * 10_000 + "a" + ")" * 10_000 + "/] }", "cannot be used"),
        ("pattern { A [form=/((a{999}){999}){999}/] }", "cannot be used"),
        ("pattern { A [form=/(a+)+b/] }", None),
    ],
    ids=range(9),
)
def test_a_request_that_would_never_end_is_answered_or_refused(text, cause, monkeypatch):
    monkeypatch.setattr("arcbias.matching.matcher.MOST_AT_ONCE", 500_000)
    long = sentence([0] + [1] * 59, forms=["a" * 5000] * 60)
    file = write(Path("a.conllu"), made_up_text(0, 3) + long)
    if cause is None:
        words = arcbias.read(file)
        expected = len(words) + 4 if "without" in text else 0
        assert counts(words, text) == {None: expected}
        return
    with pytest.raises(arcbias.ArcbiasError, match=cause):
        arcbias.count(file, text)


def test_too_many_matches_can_be_counted_and_not_listed(monkeypatch):
    monkeypatch.setattr("arcbias.matching.search.MOST_LISTED", 700)
    file, text = write(Path("a.conllu"), sentence([0] + [1] * 9)), "pattern { A []; B []; C [] }"
    assert counts(file, text) == {None: 11 * 10 * 9}
    with pytest.raises(arcbias.ArcbiasError, match="too many to list"):
        arcbias.search(file, text)
