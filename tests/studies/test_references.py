"""The exported method cites what the resolved settings use, in entries that a journal takes."""

import re

import pytest

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.reports.export.methods import methods_and_references
from tests.support import ROOT

ENTRIES = (ROOT / "lib/arcbias/reports/export/references.bib").read_text().strip().split("\n\n")


@pytest.mark.parametrize(
    ("keys", "words", "titles"),
    [
        ({"system": "swap-lazy"}, "static oracles", ["An Improved Oracle"]),
        ({"system": "2-planar"}, "static oracles", ["2-Planar Dependency Structures"]),
        (
            {"system": "planar", "pseudo_projective": "head"},
            "pseudo-projective",
            ["Pseudo-Projective", "2-Planar"],
        ),
        (
            {"system": "arc-hybrid", "learner": "neural"},
            "with dynamic oracles and",
            ["Non-Deterministic Oracles"],
        ),
        (
            {"system": "stack-projective", "learner": "neural"},
            "dynamic oracles",
            ["A Tabular Method"],
        ),
        (
            {"system": "covington-np", "learner": "perceptron", "oracle": "dynamic"},
            "dynamic",
            ["Unrestricted Non-Projective"],
        ),
        ({"system": "swap-eager", "learner": "neural"}, "with static oracles", ["Bidirectional"]),
        ({"parser": "mst", "learner": "neural"}, "graph-based neural", ["Deep Biaffine"]),
    ],
)
def test_the_method_follows_from_the_resolved_settings(study, keys, words, titles):
    run = arcbias.open_run(study)
    stored = {key: each for key, each in Algorithm.of(keys).to_json().items() if each is not None}
    # A run of 0.2.0 stored no oracle that was left to its default.
    for algorithm in (
        stored,
        {key: each for key, each in stored.items() if key != "oracle" or key in keys},
    ):
        run.job["algorithms"] = [algorithm]
        method, references = methods_and_references(run, None)
        assert words in method
        assert [title for title in titles if title not in references] == []
        assert ("A Dynamic Oracle" in references) == ("dynamic" in method)
        cited = {key for each in re.findall(r"\\cite\{(.*?)\}", method) for key in each.split(",")}
        assert cited == {*re.findall(r"@\w+\{(\w+),", references)}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: re.search(r"\{(\w+)", entry)[1])
def test_an_entry_is_complete(entry):
    fields = dict(re.findall(r"  (\w+) = \{(.*)\},", entry))
    assert {"author", "title", "year"} <= fields.keys()
    if entry.startswith(("@article", "@inproceedings")):
        assert "url" in fields
        assert "pages" in fields or re.search("LREC}'06|ICLR", fields["booktitle"])


def test_the_citation_file_has_this_version_and_the_papers_pages():
    text = (ROOT / "CITATION.cff").read_text("utf-8")
    wanted = (
        f"\nversion: {arcbias.__version__}\n",
        "start: 5147",
        "aclanthology.org/2020.lrec-1.633",
    )
    assert [each for each in wanted if each not in text] == []
