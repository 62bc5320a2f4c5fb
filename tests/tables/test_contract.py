"""Every public function that takes an arc table keeps the contract of docs/reference/tables.md."""

import inspect
import re
import typing
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import arcbias
from arcbias import drawing, parsers, statistics, studies, systems, treebank
from tests.support import ROOT, write
from tests.tables.users_tables import made_by_a_user, treebank_text

PUBLIC = (arcbias, parsers, systems, studies, drawing, statistics, treebank)
SEEDS = range(3)
REQUEST = "pattern { H -[^punct]-> D; H ->> D }"
OF_OTHER_TABLES = {"emd", "findings", "bars", "forest", "ticks_by_algorithm", "skipped_section"}
OF_OTHER_TABLES |= {"beside_gold", "Parser.learn", "score_differences", "sentence_noise"}
"""These take a study's results, or what its tasks are given, and no arc table of a user's."""
ENGINE = {"workers": 1, "cache": "cache", "report": False}
PLACES = ("file", "line", "old_file", "old_line", "reason")
"""These say where a word was read from, which is another file on each side."""
NUMBERS = ("sentence", "old_sentence", "parse_sentence")


def takes_a_table(annotation):
    if isinstance(annotation, str):
        return "Source" in annotation
    origin = typing.get_origin(annotation)
    if origin is not None and origin.__name__ == "Callable":
        return False
    parts = typing.get_args(annotation)
    return annotation in (pl.DataFrame, pl.LazyFrame) or any(map(takes_a_table, parts))


def functions_that_take_tables():
    """Among all public names, and the members of classes that the reference lists."""
    reference = (ROOT / "docs/reference/python.md").read_text("utf-8")
    listed = dict(re.findall(r"^::: \S+\.(\w+)\n.*members: \[(.*)\]", reference, re.M))
    for package in PUBLIC:
        for name in package.__all__:
            value = getattr(package, name)
            members = {
                f"{name}.{each}": getattr(value, each, None)
                for each in re.findall(r"\w+", listed.get(name, ""))
            }
            for title, function in {name: value, **members}.items():
                if inspect.isfunction(function) or inspect.ismethod(function):
                    parameters = inspect.signature(function).parameters.values()
                    if any(takes_a_table(each.annotation) for each in parameters):
                        yield title


@cache
def model():
    file = write(Path("training.conllu"), treebank_text(8).replace("\tobl\t", "\tobj\t"))
    return arcbias.train(file, "arc-eager")


def one_sentence(words):
    return words.filter(sent_id=words.filter(form="never")["sent_id"].min())


def in_order(words):
    """For what takes a value for each row, and so is compared by `sent_id` and `id`."""
    return words["sent_id", "id"].with_row_index().sort("sent_id", "id")["index"]


def tables_of(run, *names):
    return {name: run.table(name) for name in names}


def written(words):
    arcbias.write(words, "written.conllu", force=True)
    return Path("written.conllu").read_text("utf-8")


def scored(words):
    scores = arcbias.score(words, model().parse(words))
    return {"": scores.alignment, "metrics": scores.metrics, "by": scores.by("arc_length")}


def relabelled(words):
    return words.with_columns(pl.col("deprel").replace("nsubj", "obj"))


CALLS = {
    "Model.parse": lambda words: model().parse(words),
    "Model.pipe": lambda words: next(model().pipe([words])),
    "Model.trace": lambda words: model().trace(words),
    "arc_table_of": treebank.arc_table_of,
    "as_text": lambda words: "".join(treebank.as_text(words)),
    "as_written": lambda words: treebank.as_written(words)[in_order(words)],
    "audit": lambda words: tables_of(
        arcbias.audit(words, algorithms=["arc-eager", "arc-standard"], folds=2, **ENGINE),
        *("suspects", "agreement", "predictions"),
    ),
    "check_lengths": lambda words: treebank.check_lengths(words, 8),
    "count": lambda words: arcbias.count(words, REQUEST, "(D.upos, meta.text)").drop("treebank"),
    "search": lambda words: arcbias.search(words, REQUEST, "D.form"),
    "sql": lambda words: arcbias.sql(words, "SELECT sent_id, id, distance FROM arcs"),
    "derive": lambda words: arcbias.derive("arc-eager", one_sentence(words)),
    "diff": lambda words: tables_of(
        arcbias.diff(words, relabelled(words), **ENGINE), "changes", "words", "relations"
    ),
    "draw": lambda words: arcbias.draw(
        words, relabelled(words), sentence=one_sentence(words)["sent_id"][0]
    ).svg(),
    "drop": lambda words: arcbias.drop(words, words["upos"] == "PUNCT"),
    "evaluate": lambda words: tables_of(
        arcbias.evaluate(words, {"mine": relabelled(words)}, **ENGINE), "words", "profiles"
    ),
    "find_negations": lambda words: arcbias.find_negations(words, rules="starsem"),
    "optimize": lambda words: tables_of(arcbias.optimize(words, budget="2", **ENGINE), "trials"),
    "run": lambda words: tables_of(
        arcbias.run("arcs", treebanks=words, **ENGINE), "arcs", "sentences"
    ),
    "score": scored,
    "sentence_offsets": lambda words: treebank.sentence_offsets(words).tolist(),
    "sentences": arcbias.sentences,
    "simplify": lambda words: arcbias.simplify(words, rules="english"),
    "to_conllu": lambda words: "".join(each.serialize() for each in arcbias.to_conllu(words)),
    "train": lambda words: arcbias.train(words, "arc-eager").to_bytes(),
    "vote": lambda words: arcbias.vote(words, *[model().parse(words)] * 2),
    "with_new_trees": lambda words: treebank.with_new_trees(words, words["id"] - 1, words["upos"]),
    "write": written,
}
KEEP_A_WORDS_COLUMNS = {"Model.parse", "arc_table_of", "drop", "find_negations", "score"}
KEEP_A_WORDS_COLUMNS |= {"Model.pipe", "simplify", "vote", "with_new_trees"}
REFUSALS = {"sentence_offsets": "the table's words are not in order"}
"""What a function may say in place of a result."""


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_the_search_finds_each_function_that_has_a_call():
    assert {*functions_that_take_tables()} == {*CALLS, *OF_OTHER_TABLES}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", sorted({*functions_that_take_tables()} - OF_OTHER_TABLES))
def test_a_users_table_gives_what_a_file_of_its_sentences_gives(name, seed, tmp_path):
    table, file, numbers = made_by_a_user(seed, tmp_path)
    expected = CALLS[name](arcbias.read(file))
    if name in REFUSALS and not seed % 2:
        with pytest.raises(arcbias.ArcbiasError, match=REFUSALS[name]):
            CALLS[name](table)
        return
    found = CALLS[name](table)
    if not isinstance(expected, pl.DataFrame | dict):
        assert found == expected
        return
    found, expected = (each if isinstance(each, dict) else {"": each} for each in (found, expected))
    assert any(map(len, expected.values()))
    for key, rows in expected.items():
        renumbered = rows.drop(PLACES, strict=False).with_columns(
            pl.col(each).replace(np.arange(len(numbers)), numbers)
            for each in NUMBERS
            if each in rows
        )
        assert_frame_equal(found[key][renumbered.columns], renumbered)
    if "genre" in table and name in {*KEEP_A_WORDS_COLUMNS, "sentences"}:
        assert_own_columns_are_kept(found[""], table, expected[""].columns, name != "sentences")


def assert_own_columns_are_kept(result, table, taken, is_of_words):
    assert (result["genre"] == "genre of " + result["sent_id"]).all()
    own = {*table.columns} - {*treebank.ARC_SCHEMA, *taken, "genre", "tag"}
    assert {name: {*result[name]} for name in own} == {name: {"mine"} for name in own}
    if is_of_words:
        forms = dict(table["tag", "form"].rows())
        assert [forms[tag] for tag in result["tag"]] == result["form"].to_list()
