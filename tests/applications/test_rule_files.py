from pathlib import Path

import pytest

import arcbias
from arcbias.applications.patterns import ANY_WORD, Pattern
from arcbias.applications.words import fits, sentences_with
from tests.applications.support import parsed
from tests.support import ROOT, write

SPANISH = """
[names]
helper = { relation = ["advmod", "aux"] }

[[cues]]
words = ["no", "ni ... ni"]

[[scopes]]
climb = "$helper"
leave_out = { relation = "cc" }
"""
NO_VINO = "Y/CCONJ/4/cc Ana/PROPN/4/nsubj no/ADV/4/advmod vino/VERB/0/root"


def with_rules(cli, text):
    return cli(
        "negation", parsed(NO_VINO), "--format", "text", "--rules", write(Path("my.toml"), text)
    )


def test_rules_for_another_language(cli):
    assert with_rules(cli, SPANISH).out == "1: Y [Ana <no> vino]\n"


def test_the_example_in_the_docs(cli):
    example = (ROOT / "docs/reference/rules.md").read_text().split("```")[1].removeprefix("toml")
    assert with_rules(cli, example).out == "1: Y [Ana <no> vino]\n"


def test_a_shipped_file_can_be_copied(cli):
    assert with_rules(cli, cli("rules", "bioscope").out).out == "1: Y Ana [<no> vino]\n"
    assert "did you mean 'spanish'" in cli("rules", "spansh").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"cc" }', '"cc"', "line 10"),
        ("leave_out", "leave", "scopes[1]: unknown key 'leave' (did you mean 'leave_out'?)"),
        ('relation = "cc"', 'realtion = "cc"', "scopes[1].leave_out[1]: unknown key 'realtion'"),
        ('relation = "cc"', 'side = "up"', "scopes[1].leave_out[1].side: should be 'left' or"),
        ('"aux"', '"auxx"', "names.helper.relation: unknown relation 'auxx' (did you mean 'aux'?)"),
        ('"$helper"', '"$helpers"', "scopes[1].climb: unknown name 'helpers'"),
        ('"$helper"', '"advmod"', "scopes[1].climb[1]: should be a table of keys, not 'advmod'"),
        ('["advmod", "aux"]', '"$helper"', "A name is defined before it is used"),
        ("ni ... ni", "ni ...", "cues[1].words: 'ni ...' should start and end with a word"),
        ('"no"', "5", "cues[1].words[1]: should be a valid string"),
    ],
)
def test_a_mistake_names_its_line_or_key(cli, old, new, message):
    result = with_rules(cli, SPANISH.replace(old, new))
    assert (result.code, "my.toml: " in result.err) == (1, True)
    assert message in result.err


def test_other_relations_can_be_declared(cli):
    text = SPANISH.replace('"aux"', '"neg"')
    assert with_rules(cli, f'other_relations = ["neg"]\n{text}').code == 0


def test_names_that_multiply_are_refused(cli):
    names = "".join(f'n{n + 1} = ["$n{n}", "$n{n}", "$n{n}"]\n' for n in range(30))
    result = with_rules(cli, SPANISH.replace("[names]\n", f'[names]\nn0 = "x"\n{names}'))
    assert "rules can have 200,000 values" in result.err


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ({"word": "ANA"}, "Ana"),
        ({"form": "ana"}, ""),
        ({"word": "*o"}, "no vino"),
        ({"tag": ["V*", "ADV"]}, "no vino"),
        ({"relation": "nsubj"}, "Ana"),
        ({"relation": "nsubj:outer"}, ""),
        ({"feature": "PronType=Rel"}, "no"),
        ({"side": "right"}, "ayer"),
        ({"head": {"word": "no"}}, "ya"),
        ({"ancestor": {"word": "vino"}, "unless": {"side": "left"}}, "ayer"),
        ({"dependent": {"word": "ya"}}, "no"),
        ({"holds": {"word": "ya"}}, "ya no vino"),
        ({"previous": {"word": "ayer"}}, ""),
        ({"next": {"word": "ya"}}, "Ana"),
        ({"earlier": {"word": "ya"}, "later": {"word": "vino"}}, "no"),
        ({"after_sibling": {"word": "no"}}, "ayer"),
        ({"when": [{"word": "ya"}, {"word": "ayer"}]}, "ya ayer"),
    ],
)
def test_patterns(cli, pattern, expected):
    file = parsed(
        "Ana/PROPN/4/nsubj:pass ya/X/3/advmod no/ADV/4/advmod/PronType=Int,Rel vino/X.VB/0/root"
        " ayer/X/4/obl"
    )
    ((_, sentence),) = sentences_with(arcbias.read(file), lambda fitting: fitting.of(ANY_WORD))
    patterns = [Pattern.checked(pattern)]
    matching = (word for word in sentence if fits(word, patterns))
    assert " ".join(word.form for word in matching) == expected
