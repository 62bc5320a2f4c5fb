"""Every count is the official scorer's."""

import json
import random
import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from tests.evaluation.support import SYSTEMS, counts, official_counts
from tests.support import sentence, write

RELATIONS = ["obj", "obl:in", "obl:on", "case", "det", "punct", "mine"]
FEATURES = ["_", "Case=Nom", "Case=Nom|Typo=Yes", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing"]


def pieces(items, generator, longest):
    while items:
        size = generator.randint(1, longest)
        yield items[:size]
        items = items[size:]


def annotated(text, generator):
    """Random tokens, sentences and trees. Few values are drawn from, so that many are right."""
    lines = []
    for tokens in pieces(list(pieces(text, generator, 3)), generator, 5):
        expanded = [
            generator.choices(["a", "A", "b", "a b"], k=generator.randint(1, 3))
            if generator.random() < 0.3
            else None
            for _ in tokens
        ]
        length, word = sum(len(each or [0]) for each in expanded), 0
        for token, words in zip(tokens, expanded, strict=True):
            token = generator.choice(["", "", " ", "\u00a0"]).join(token)
            if words:
                lines.append(f"{word + 1}-{word + len(words)}\t{token}" + "\t_" * 8)
            for form in words or [token]:
                word += 1
                head = generator.choice([word - 1, word - 1, word // 2])
                heads = [0, word - 1, generator.randint(0, length), "1.1"]
                graph = (
                    f"{generator.choice(heads)}:{generator.choice(RELATIONS[:3])}"
                    for _ in range(generator.randrange(3))
                )
                cells = (generator.choice(each) for each in ("_xy", "NNV", "xxy", FEATURES))
                deprel = generator.choice(RELATIONS)
                lines.append(
                    "\t".join(
                        [str(word), form, *cells, str(head), deprel, "|".join(graph) or "_", "_"]
                    )
                )
        lines.append("")
    return "\n".join(lines) + "\n"


@settings(max_examples=150)
@given(seed=st.integers(0, 10**9), length=st.integers(1, 120), shares_tokens=st.booleans())
@pytest.mark.slow
def test_retokenised_and_resplit_trees(tmp_path_factory, seed, length, shares_tokens):
    generator, folder = random.Random(seed), tmp_path_factory.getbasetemp()
    text = "".join(generator.choices("abAé", k=length))
    gold = annotated(text, random.Random(seed))
    parse = annotated(text, random.Random(seed + 1))
    if shares_tokens:
        others = (
            ("\tN\t", "\tV\t"),
            ("\tcase\t", "\tdet\t"),
            ("Nom", "Acc"),
            (":in", ":on"),
            ("\tx\t", "\ty\t"),
        )
        parse = "".join(line.replace(*generator.choice(others)) for line in gold.splitlines(True))
    scores = arcbias.score(write(folder / "gold", gold), write(folder / "parse", parse))
    assert counts(scores) == official_counts(gold, parse)
    f1 = dict(scores.metrics["metric", "f1"].rows())
    assert (scores.uas, scores.las) == pytest.approx((f1["UAS"], f1["LAS"]))
    rows = scores.alignment
    assert rows["form"].drop_nulls().equals(arcbias.read(folder / "gold")["form"])
    assert (
        rows["pred_form"].drop_nulls().to_list() == arcbias.read(folder / "parse")["form"].to_list()
    )
    assert rows["right_las"].sum() == counts(scores)["LAS"][0]


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_outputs_of_the_shared_task(conll2018, system):
    expected = pl.read_csv(conll2018 / "expected.tsv", separator="\t").filter(
        pl.col("gold") > 0, pl.col("predicted") > 0, system=system
    )
    assert expected["treebank"].n_unique() == 10
    for (treebank,), rows in expected.group_by("treebank"):
        scores = arcbias.score(
            *(conll2018 / each / f"{treebank}.conllu.gz" for each in ("gold", system))
        )
        assert counts(scores) == {
            name: tuple(row) for name, *row in rows["metric", "correct", "gold", "predicted"].rows()
        }


def test_a_word_split_in_three_and_two_sentences_joined(cli, tmp_path):
    gold = sentence([2, 0, 2], ["We", "sent", "e-mail"]) + sentence([0], ["Good"])
    parse = sentence([2, 0, 5, 5, 2, 2], ["We", "sent", "e", "-", "mail", "Good"])
    files = write(tmp_path / "gold", gold), write(tmp_path / "parse", parse)
    card = json.loads(cli("score", *files, "--json").out)
    assert card["metrics"]["LAS"] == pytest.approx(
        {"correct": 2, "gold": 4, "predicted": 6, "precision": 100 / 3, "recall": 50, "f1": 40}
    )
    assert (card["las"], card["lcm"], card["sentences"], card["words"]) == (40, 0, 2, 4)
    assert (card["root_precision"], card["root_recall"]) == (100, 50)
    assert "ELAS" not in card["metrics"]
    assert arcbias.score(*files).alignment["sentence", "form", "pred_form", "pred_head"].rows() == [
        (0, "We", "We", 2),
        (0, "sent", "sent", 0),
        (0, "e-mail", None, None),
        (0, None, "e", -1),
        (0, None, "-", -1),
        (0, None, "mail", 2),
        (1, "Good", "Good", -1),
    ]


def test_accents_match_however_they_are_written_and_a_space_token_costs_only_itself(tmp_path):
    gold = write(tmp_path / "gold", sentence([0, 1], ["café", "noir"]))
    decomposed = unicodedata.normalize("NFD", gold.read_text("utf-8"))
    assert arcbias.score(gold, write(tmp_path / "parse", decomposed)).las == 100
    spaced = write(tmp_path / "spaced", sentence([0, 1, 1], ["café", " ", "noir"]))
    assert counts(arcbias.score(gold, spaced))["LAS"] == (2, 2, 3)
    assert counts(arcbias.score(spaced, gold))["LAS"] == (2, 3, 2)


def test_a_multiword_span_past_the_limit_is_refused(tmp_path):
    def file(words):
        return write(tmp_path / "long", f"1-{words}\tx" + "\t_" * 8 + "\n" + sentence([0] * words))

    assert arcbias.score(file(1000), file(1000)).las == 100
    with pytest.raises(arcbias.ArcbiasError, match=r"long:1: .* more than 1,000 words"):
        arcbias.score(file(1001), file(1001))


def test_tables_that_were_joined_keep_their_sentences_apart(tmp_path):
    right, wrong = (
        arcbias.read(write(tmp_path / "a", sentence(heads))) for heads in ([0, 1], [2, 0])
    )
    card = arcbias.score(pl.concat([right, right]), pl.concat([right, wrong])).to_dict()
    assert (card["sentences"], card["ucm"]) == (2, 50)


def test_a_parse_of_the_gold_words_needs_no_lines_for_their_tokens(tmp_path):
    words = sentence([2, 0], ["de", "el"])
    gold = write(tmp_path / "gold", "1-2\tdel" + "\t_" * 8 + "\n" + words)
    assert arcbias.score(gold, write(tmp_path / "parse", words)).las == 100


def test_without_forms_the_sent_ids_show_another_order(tmp_path):
    one, two = (
        f"# sent_id = {len(heads)}\n" + sentence(heads, ["_"] * len(heads))
        for heads in ([0], [0, 1])
    )
    with pytest.raises(arcbias.ArcbiasError, match="in another order"):
        arcbias.score(write(tmp_path / "gold", one + two), write(tmp_path / "parse", two + one))


def test_two_sentences_prove_no_difference(cli, tmp_path):
    gold, parse = (write(tmp_path / str(heads), sentence(heads) * 2) for heads in ([0, 1], [2, 0]))
    card = json.loads(cli("score", gold, gold, parse, "--json").out)
    test = card["test"]["las"]
    assert (test["difference"], test["p"], test["low"] < 0) == (100, 0.5, True)
