"""Each reason of an audit can be checked from its words alone."""

import re
from collections import Counter, defaultdict

import polars as pl
import pytest

import arcbias
from arcbias.tools.audit import page
from tests.support import ancestors

pytestmark = pytest.mark.xdist_group("audit")

NAME = r"(“.+?”|\S+)"
HEAD = rf"(the root|{NAME} (\d+) (or more )?words? (later|earlier))"
COUNT = rf"(no|\d+) (\S+) arcs? to {NAME}(?: from {HEAD})?"
PRECEDENT = re.compile(
    r" Elsewhere(?:, in any letter case,)? the treebank has"
    rf" ({COUNT}) \(as at (\S+)\), and ({COUNT})\.(?= For a tree|$)"
)
FURTHER = re.compile(r"\(word (\d+)\) must become (\S+) from (?:the root|“.+?” \(word (\d+)\))")


@pytest.fixture(scope="module")
def audited(ud, tmp_path_factory):
    """The run, and the treebank's sentences by their split and number."""
    place, folder = tmp_path_factory.mktemp("audit"), ud / "2.18/UD_French-ParTUT"
    keys = {"algorithms": ["arc-eager", "swap-lazy", "arc-standard"], "folds": 2, "workers": 1}
    run = arcbias.audit(folder, **keys, out=place / "run", cache=place / "cache")
    return run, arcbias.read(folder).rows_by_key(["split", "sentence"], named=True)


def is_named(word, name):
    return word["form"].lower() == name[1:-1] if name.startswith("“") else word["upos"] == name


def fits(phrase, word, head):
    """Whether an arc is of the kind that a phrase such as `3 mark arcs to ADP from …` counts."""
    _, _, dependent, source, name, distance, or_more, side = phrase
    if not is_named(word, dependent) or not source:
        return is_named(word, dependent)
    if source == "the root" or not head:
        return source == "the root" and not head
    offset = (head["id"] - word["id"]) * (1 if side == "later" else -1)
    return is_named(head, name) and (
        offset >= int(distance) if or_more else offset == int(distance)
    )


def test_every_count_can_be_made_again_from_the_reasons_words(audited):
    run, sentences = audited
    arcs, kinds = defaultdict(list), Counter()
    for words in sentences.values():
        for word in words:
            arc = f"{word['file']}:{word['line']}", word, word["head"] and words[word["head"] - 1]
            for name in (word["upos"], f"“{word['form'].lower()}”"):
                arcs[word["deprel"], name].append(arc)
    for suspect in (
        run.table("suspects").filter(pl.col("reason").str.contains("Elsewhere")).to_dicts()
    ):
        found = PRECEDENT.search(suspect["reason"])
        assert found, suspect["reason"]
        groups, own = found.groups(), f"{suspect['file']}:{suspect['line']}"
        suggested, example, annotated = groups[1:9], groups[9], groups[11:19]
        assert (suggested[1], annotated[1]) == (suspect["pred_deprel"], suspect["deprel"])
        for phrase in (suggested, annotated):
            places = {place for place, *arc in arcs[phrase[1:3]] if fits(phrase, *arc)}
            assert len(places - {own}) == int(phrase[0].replace("no", "0")), suspect["reason"]
            assert (example if phrase is suggested else own) in places
        kinds[suggested[2].startswith("“"), bool(suggested[3])] += 1
    assert len(kinds) == 3
    assert min(kinds.values()) > 20


def test_every_vote_is_counted_right(audited):
    run, _ = audited
    arc = ["split", "sentence", "id", "pred_head", "pred_deprel"]
    votes = run.table("suspects").join(run.table("predictions").group_by(arc).len(), arc)
    assert len(votes) == len(run.table("suspects"))
    assert (votes["reason"].str.extract(r"(\d)").cast(int) == votes["len"]).all()


def test_every_suggestion_is_a_tree_or_says_what_else_must_change(audited):
    run, sentences = audited
    further = 0
    for suspect in run.table("suspects").to_dicts():
        heads = [word["head"] for word in sentences[suspect["split"], suspect["sentence"]]]
        changes = FURTHER.findall(suspect["reason"].partition(" For a tree, ")[2])
        further += bool(changes)
        for word, _, head in [(suspect["id"], "", suspect["pred_head"]), *changes]:
            heads[int(word) - 1] = int(head or 0)
        assert heads.count(0) == 1, suspect["reason"]
        assert all(ancestors(heads, word)[-1] == 0 for word in range(1, len(heads) + 1))
    assert further > 100


def test_every_suggestion_that_is_drawn_is_a_tree(audited):
    run, _ = audited
    drawn = run.table("suspects").with_columns(kind=pl.lit("")).head(1500)
    exhibits = list(page.exhibits(run, drawn))
    assert len(exhibits) == 1500
    for exhibit in exhibits:
        heads = [word.head + 1 for word in exhibit.panels[1].words]
        assert heads.count(0) == 1
        assert all(ancestors(heads, word)[-1] == 0 for word in range(1, len(heads) + 1))
