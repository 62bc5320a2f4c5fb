"""Rules refuse a text that they were not written for, and stay right on trees that are."""

from pathlib import Path
from random import Random

import polars as pl
import pytest

import arcbias
from arcbias.applications.fitting import Fitting
from arcbias.applications.patterns import Pattern
from arcbias.matching.forest import Forest
from tests.matching.brute_force import as_conllu, dominates, random_sentence
from tests.support import command, sentence, ud_file, write


def tree(text):
    """Words as `form/TAG/head/label`."""
    forms, tags, heads, labels = zip(*(word.split("/") for word in text.split()), strict=True)
    return write(Path("input.conllu"), sentence(list(map(int, heads)), forms, tags, labels))


NOT_ALWAYS = (
    "She/PRON/5/nsubj does/AUX/5/aux not/PART/5/advmod always/ADV/5/advmod agree/VERB/0/root"
)


@pytest.mark.parametrize(
    ("words", "rules"),
    [
        (NOT_ALWAYS, "english"),
        ("Nobody/PRON/3/nsubj always/ADV/3/advmod agrees/VERB/0/root", "english"),
        ("No/ADV/3/advmod siempre/ADV/3/advmod viene/VERB/0/root", "spanish"),
    ],
)
def test_an_adverb_under_a_negation_stays(cli, words, rules):
    forms = " ".join(word.split("/")[0] for word in words.split())
    assert cli("simplify", tree(words), "--rules", rules).out == forms + "\n"


def test_neither_nor_takes_in_both_conjuncts(cli):
    text = tree(
        "Neither/CCONJ/3/cc:preconj the/DET/3/det manager/NOUN/7/nsubj nor/CCONJ/6/cc the/DET/6/det"
        " owner/NOUN/3/conj answered/VERB/0/root"
    )
    found = cli("negation", text, "--format", "text").out
    assert found == "1: <Neither> [the manager <nor> the owner *answered*]\n"
    text = tree(
        "Neither/CCONJ/2/cc:preconj Ann/PROPN/7/nsubj ,/PUNCT/4/punct Bo/PROPN/2/conj"
        " nor/CCONJ/6/cc Cy/PROPN/2/conj came/VERB/0/root"
    )
    assert "[Ann] , [Bo <nor> Cy *came*]" in cli("negation", text, "--format", "text").out


@pytest.mark.parametrize("arguments", [["negation"], ["simplify"], ["simplify", "--rules=english"]])
def test_labels_of_another_scheme(cli, arguments):
    said = cli(*arguments, tree(NOT_ALWAYS.replace("5/advmod", "5/neg", 1))).err
    assert "the trees have others: neg" in said


@pytest.mark.parametrize(
    ("application", "treebank", "rules"),
    [
        ("negation", "Spanish-AnCora", "starsem"),
        ("negation", "German-GSD", "starsem"),
        ("simplify", "Galician-TreeGal", "spanish"),
        ("simplify", "Catalan-AnCora", "spanish"),
    ],
)
def test_another_language_is_refused_unless_the_rules_are_named(
    cli, ud, application, treebank, rules
):
    file = ud_file(ud, treebank, "test")
    assert "function words" in cli(application, file).err
    assert cli(application, file, "--rules", rules).code == 0


def test_one_spanish_sentence_is_enough(cli):
    text = tree("No/ADV/2/advmod vino/VERB/0/root a/ADP/5/case la/DET/5/det fiesta/NOUN/2/obl")
    assert "the shipped rules are for English" in cli("negation", text).err


def test_negation_reads_a_pipe_and_keeps_to_the_outputs_name(cli):
    text = tree(NOT_ALWAYS)
    assert command("negation", "-", input=text.read_text()).stdout == cli("negation", text).out
    assert "would hold CoNLL, and its name says XML" in cli("negation", text, "--out", "x.xml").err


@pytest.mark.parametrize("words", ["no, jamás", "no,jamás"])
def test_a_list_inside_one_pair_of_quotes(cli, words):
    write(Path("rules.toml"), f'[[cues]]\nwords = ["{words}"]\n[[scopes]]')
    said = cli("negation", tree(NOT_ALWAYS), "--rules", "rules.toml").err
    assert 'quotes of its own: ["no", "jamás"]' in said


def fitting(pattern, text):
    words = arcbias.read(write(Path("words.conllu"), text))
    return Fitting(Forest(words)).of([Pattern.checked(pattern)]).tolist()


def test_deeply_nested_patterns_end(cli):
    pattern = {"form": "w1"}
    for _ in range(12):
        pattern = {"later": {"earlier": pattern}}
    assert fitting(pattern, sentence([0] + [1] * 199)) == [True] * 199 + [False]


def test_many_stars_do_not_backtrack(cli):
    text = sentence([0, 1], ["a" * 200, "a" * 30 + "[b?"])
    assert fitting({"word": "*a" * 30 + "*[b?"}, text) == [False, True]


@pytest.mark.parametrize("seed", range(3))
def test_each_key_reaches_the_words_that_it_names(cli, seed):
    random = Random(seed)
    sentences = [random_sentence(random) for _ in range(40)]

    def reached(words, word):
        others, head = range(1, len(words)), words[word]["head"]
        return {
            "head": [head] if head else [],
            "dependent": [each for each in others if words[each]["head"] == word],
            "ancestor": [each for each in others if each != word and dominates(words, each, word)],
            "holds": [each for each in others if dominates(words, word, each)],
            "previous": others[: word - 1][-1:],
            "next": others[word:][:1],
            "after_sibling": [
                each for each in others[: word - 1] if words[each]["head"] == head > 0
            ],
            "earlier": others[: word - 1],
            "later": others[word:],
        }

    for key in reached(sentences[0], 1):
        expected = [
            any("Acc" in (words[each]["Case"] or "") for each in reached(words, word)[key])
            for words in sentences
            for word in range(1, len(words))
        ]
        text = "".join(map(as_conllu, sentences))
        assert fitting({key: {"feature": "Case=Acc"}}, text) == expected, key


@pytest.mark.parametrize("treebank", ["English-EWT", "Spanish-AnCora"])
def test_the_shipped_rules_need_no_more_than_a_tagger_gives(ud, treebank):
    words = arcbias.read(ud_file(ud, treebank, "test"))
    both = words, words.with_columns(lemma=pl.lit("_"), xpos=pl.lit("_"))
    whole, tagged = ({*arcbias.simplify(each)["sentence", "id", "form"].rows()} for each in both)
    assert len({sentence for sentence, *_ in whole ^ tagged}) <= 5
    for rules in ("starsem", "bioscope") if treebank == "English-EWT" else ():
        whole, tagged = (
            {*arcbias.find_negations(each, rules=rules)["sentence", "id", "scope", "event"].rows()}
            for each in both
        )
        assert len(whole ^ tagged) < 0.01 * len(whole)
