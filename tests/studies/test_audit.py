from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.planting import found_among, planted
from tests.support import all_tables, assert_same_tables, sentence, table, write

QUICK = ("--set", 'algorithms=["arc-eager", "arc-standard", "mst"]')
TAGS = ["DET", "NOUN", "VERB", "DET", "NOUN"]


def clause(number, heads=(2, 3, 0, 5, 3), label="obj"):
    forms = ["the", f"cat{number % 3}", "saw", "a", f"dog{number % 2}"]
    return f"# sent_id = s{number}\n" + sentence(
        heads, forms, TAGS, ["det", "nsubj", "root", "det", label]
    )


@pytest.fixture
def treebank(cli):
    write(Path("mine/train.conllu"), "".join(map(clause, range(30))) + clause(30, label="iobj"))
    write(Path("mine/test.conllu"), clause(31) + clause(32, heads=(2, 3, 0, 2, 3)) + clause(33))
    return "mine"


def test_the_two_slips_are_the_suspects_each_with_its_place_and_reason(cli, treebank, scheduler):
    result = cli("audit", treebank, *QUICK, "--cache", "cache", "--workers", "1")
    assert "The parsers dispute 2 of the 170 arcs of mine" in result.out
    suspects = table("suspects", "out/audit")
    assert suspects["rank"].to_list() == [1, 2]
    columns = (
        "split",
        "sentence",
        "sent_id",
        "line",
        "id",
        "head",
        "deprel",
        "pred_head",
        "pred_deprel",
    )
    assert suspects.sort("id")[columns].rows() == [
        ("test", 1, "s32", 12, 4, 2, "det", 5, "det"),
        ("train", 30, "s30", 216, 5, 3, "iobj", 3, "obj"),
    ]
    assert suspects.filter(id=5)["reason"].item() == (
        "All 3 parsers have obj, where the treebank has iobj. Elsewhere, in any letter case, the"
        " treebank has 16 obj arcs to “dog0” from “saw” 2 words earlier (as at train.conllu:6), and"
        " no iobj arc to “dog0” from “saw” 2 words earlier."
    )
    assert "det from “dog0” (word 5), where the treebank has det from “cat2” (word 2)" in " ".join(
        result.out.split()
    )
    cli("audit", treebank, *QUICK, "--cache", "other", "--cluster", scheduler, "--out", "again")
    assert_same_tables(all_tables("again"), all_tables("out/audit"))


def test_no_parser_has_seen_the_sentence_that_it_parses(cli):
    text = "".join(
        sentence([2, 0], [f"a{n}", f"b{n}"], labels=[f"own{n}", "root"]) for n in range(10)
    )
    file = write(Path("a.conllu"), text)
    run = arcbias.audit(file, algorithms=["arc-eager"], folds=10, workers=1, cache="cache")
    assert sorted(run.table("suspects").filter(id=1)["sentence"]) == [*range(10)]


def test_a_treebank_with_no_dispute_and_one_too_small(cli):
    file = write(Path("a.conllu"), "".join(map(clause, range(10))))
    places = "--cache", "cache", "--workers", "1"
    assert "dispute 0 of the 50 arcs" in cli("audit", file, *QUICK, *places).out
    assert (
        "10 sentences, too few for 11 folds" in cli("audit", file, "--set", "folds=11", *places).err
    )
    assert "unknown key 'fold'" in cli("audit", file, "--set", "fold=3", *places).err


def test_planted_errors_come_first(cli, ud):
    """With quick parsers. `make bench ONLY=audit` has the default ones, on three treebanks."""
    words = planted(arcbias.read(ud / "2.18/UD_Afrikaans-AfriBooms"), 0.01, seed=0)
    run = arcbias.audit(
        words,
        algorithms=["arc-eager", "swap-lazy", "stack-projective"],
        workers=1,
        cache="cache",
        report=False,
    )
    suspects = run.table("suspects")
    assert found_among(suspects, words, 100) >= 50
    by_votes = suspects.sort(-pl.col("votes"), "split", "sentence", "id")
    assert found_among(by_votes, words, 100) < 30
