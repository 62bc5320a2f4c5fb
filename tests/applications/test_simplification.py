import re
from pathlib import Path

import conllu
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arcbias
from arcbias.applications.rule_files import load_rules
from arcbias.applications.simplification.document import Tally, as_table
from arcbias.applications.simplification.rules import SHIPPED, SimplificationRules
from arcbias.treebank.writer import as_text
from tests.applications.support import parsed
from tests.support import sentence, trees, ud_file, write

PARED = (
    "Tocó/VERB/0/root la/DET/4/det vieja/ADJ/4/amod pared/NOUN/1/obj con/ADP/6/case"
    " cuidado~/NOUN/1/obl ./PUNCT/1/punct"
)
EVERY_OBLIQUE = load_rules(
    SimplificationRules, "spanish", SHIPPED, [("prune", '{relation = "obl"}'), ("keep", "[]")]
)


@pytest.mark.parametrize(
    ("rules", "words", "expected"),
    [
        ("spanish", PARED, "Tocó la vieja pared."),
        (
            "spanish",
            "Ayer~/ADV/4/advmod ,/PUNCT/4/punct él/PRON/4/nsubj comió~/VERB/0/root ./PUNCT/1/punct",
            "Él comió.",
        ),
        (
            "spanish",
            "Ana~/PROPN/5/nsubj ,/PUNCT/1/punct hoy~/ADV/5/advmod ,/PUNCT/3/punct come/VERB/0/root",
            "Ana come",
        ),
        (
            "spanish",
            "Ana~/PROPN/6/nsubj ,/PUNCT/3/punct médica~/NOUN/1/appos ,/PUNCT/5/punct"
            " hoy/ADV/6/advmod come/VERB/0/root",
            "Ana, médica, come",
        ),
        (
            "spanish",
            "Come~/VERB/0/root ,/PUNCT/4/punct luego/ADV/4/advmod duerme/VERB/1/conj",
            "Come, duerme",
        ),
        (
            "spanish",
            "¿~/PUNCT/2/punct Hoy/ADV/3/advmod come/VERB/0/root (~/PUNCT/5/punct"
            " ya~/ADV/3/advmod )~/PUNCT/5/punct ?/PUNCT/5/punct",
            "¿Come?",
        ),
        (
            "spanish",
            'Dijo/VERB/0/root "~/PUNCT/3/punct vengo/VERB/1/ccomp hoy~/ADV/3/advmod'
            ' "/PUNCT/4/punct',
            'Dijo "vengo"',
        ),
        (
            "spanish",
            "Llegó/VERB/0/root y/CCONJ/4/cc luego/ADV/4/advmod hizo/VERB/1/conj café/NOUN/4/obj",
            "Llegó e hizo café",
        ),
        (
            "spanish",
            "Antes/NOUN/0/root de/ADP/6/mark hoy/ADV/6/advmod el/DET/5/det rey/NOUN/6/nsubj"
            " hablar/VERB/1/acl",
            "Antes del rey hablar",
        ),
        (
            "spanish",
            "Vino/VERB/0/root a/ADP/3/mark verlo/3-4 ver/VERB/1/xcomp lo/PRON/3/obj"
            " hoy/ADV/3/advmod",
            "Vino a verlo",
        ),
        (
            "spanish",
            "En/ADP/3/case ningún/DET/3/det caso/NOUN/4/obl vino/VERB/0/root",
            "En ningún caso vino",
        ),
        (
            "spanish",
            '"~/PUNCT/2/punct Voy~/VERB/6/ccomp ./PUNCT/2/punct Hoy~/ADV/6/advmod "/PUNCT/2/punct'
            " dijo/VERB/0/root",
            '"Voy." dijo',
        ),
        ("spanish", "Dónde/ADV/2/advmod come/VERB/0/root hoy/ADV/2/advmod", "Dónde come"),
        (
            "english",
            "Yesterday/NOUN/3/obl:tmod we/PRON/3/nsubj put/VERB/0/root it/PRON/3/obj"
            " there/ADV/3/advmod",
            "We put it there",
        ),
        (
            "english",
            "It/PRON/5/nsubj is/AUX/5/cop a/DET/5/det truly/ADV/5/advmod error/NOUN/0/root",
            "It is an error",
        ),
        (
            "english",
            "I/PRON/5/nsubj really/ADV/5/advmod do~/AUX/5/aux n't/PART/5/advmod care/VERB/0/root",
            "I don't care",
        ),
    ],
)
def test_sentences(cli, rules, words, expected):
    file = parsed(words)
    assert cli("simplify", file, "--rules", rules).out == f"{expected}\n"
    cli("simplify", file, "--rules", rules, "--out", "simple.conllu")
    assert (
        cli("simplify", "simple.conllu", "--rules", rules, "--set", "prune=[]").out
        == f"{expected}\n"
    )


def test_a_contraction_that_loses_a_word_comes_apart(cli):
    file = parsed("Dámelo/1-3 Da/VERB/0/root me/PRON/1/obl lo/PRON/1/obj")
    assert cli("simplify", file, "--rules", "spanish").out == "Da lo\n"


def test_it_shows_what_it_removed_and_reports(cli):
    result = cli("simplify", parsed(PARED, "Llueve/VERB/0/root"), "--show-removed")
    assert result.out == "Tocó la vieja pared [-con cuidado-].\nLlueve\n"
    assert result.err == (
        "spanish: changed 1 of 2 sentences (50.0%); the mean length went from 4.0 to 3.0 words\n"
    )


def test_conllu_keeps_comments_and_untouched_sentences(cli):
    untouched = "# newdoc\n" + sentence([0, 1]).replace("dep\t_\t_", "dep\t_\tNote=kept")
    text = f"# sent_id = 1\n# text = old\n{parsed(PARED).read_text()}{untouched}"
    result = cli("simplify", write(Path("in.conllu"), text), "--format", "conllu", "--show-removed")
    assert result.out.startswith(
        "# sent_id = 1\n# text = Tocó la vieja pared.\n"
        "# removed = Tocó la vieja pared [-con cuidado-].\n1\tTocó"
    )
    assert result.out.endswith(
        f"obj\t_\tSpaceAfter=No\n5\t.\t.\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n{untouched}"
    )


def test_bad_input(cli):
    assert "no trees: pass --model" in cli("simplify", parsed("Hoy/ADV/_/_")).err
    assert (
        "pass --rules" in cli("simplify", parsed("le/DET/2/det chat/NOUN/0/root du/ADP/2/case")).err
    )
    assert "cycle" in cli("simplify", parsed("a/X/0/root b/X/3/obl c/X/2/obl")).err
    assert "unknown key 'prun'" in cli("simplify", parsed(PARED), "--set", "prun=[]").err


@settings(max_examples=50)
@given(trees(longest=9), st.data())
def test_any_tree_stays_a_tree(tmp_path_factory, heads, data):
    kinds = [("Ve", "VERB"), ("de", "ADP"), ("el", "DET"), *((mark, "PUNCT") for mark in ',"(-).')]
    forms, tags = zip(*(data.draw(st.sampled_from(kinds)) for _ in heads), strict=True)
    labels = [data.draw(st.sampled_from(["obl", "conj"])) if head else "root" for head in heads]
    file = write(
        tmp_path_factory.getbasetemp() / "any.conllu", sentence(heads, forms, tags, labels)
    )
    left = as_table(arcbias.read(file), EVERY_OBLIQUE, tally := Tally(), False)
    words = arcbias.read(write(file, "".join(as_text(left))))
    assert len(words) == len(heads) - tally.removed
    assert len(words.filter(head=0)) == heads.count(0)


@pytest.mark.parametrize("treebank", ["Spanish-AnCora", "English-EWT"])
def test_real_sentences_keep_their_trees_arguments_and_negation(cli, ud, treebank):
    gold = ud_file(ud, treebank, "test")
    before = arcbias.read(gold).with_columns(row=pl.int_range(pl.len()))
    numbered = before.with_columns(
        misc=pl.format("{}|Row={}", "misc", "row").str.strip_prefix("_|")
    )
    file = write(
        Path("in.conllu"), "".join(each.serialize() for each in arcbias.to_conllu(numbered))
    )
    assert cli("simplify", file, "--out", "simple.conllu").code == 0
    after = arcbias.read("simple.conllu")
    assert after.filter(head=0)["sentence"].to_list() == before.filter(head=0)["sentence"].to_list()
    assert 0.6 < len(after) / len(before) < 0.95

    kept = after["misc"].str.extract(r"Row=(\d+)").cast(int).implode()
    head = pl.col("row") - pl.col("id") + pl.col("head")
    orphans = before.filter(~pl.col("row").is_in(kept), head.is_in(kept))
    assert set(orphans["deprel_base"]) <= {"obl", "advcl", "advmod", "punct"}
    negative = "(?i)^(no|ni|nunca|jamás|tampoco|not|n't|never)$"
    assert orphans.filter(
        pl.col("form").str.contains(negative) | pl.col("feats").str.contains("=Neg")
    ).is_empty()


def test_the_text_of_real_sentences_is_what_their_tokens_spell(cli, ud):
    gold = ud_file(ud, "Spanish-AnCora", "test")
    cli("simplify", gold, "--out", "simple.conllu")
    texts = [each.metadata["text"] for each in conllu.parse(Path("simple.conllu").read_text())]
    assert cli("simplify", "simple.conllu", "--set", "prune=[]").out.splitlines() == texts
    both = [
        arcbias.read(file)
        .group_by("sentence", maintain_order=True)
        .agg(pl.col("form").str.join(" "))
        for file in (gold, "simple.conllu")
    ]
    stray = r" , [,.]|\( \)|^,"
    for old, new in zip(*(each["form"] for each in both), strict=True):
        assert len(re.findall(stray, new)) <= len(re.findall(stray, old))
        assert (old.count('"') - new.count('"')) % 2 == 0
