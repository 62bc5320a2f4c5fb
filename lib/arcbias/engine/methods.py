"""The sentences in which an export says how a run was made."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from arcbias._core.errors import counted
from arcbias.engine.keys import NO_PARSER
from arcbias.engine.sections import data_in_words
from arcbias.engine.stored_run import StoredRun
from arcbias.parsers.descriptions import (
    is_lifted,
    is_ours,
    parsers_in_words,
    works_on_learner,
    works_on_system,
)
from arcbias.parsers.finished import FinishedModel
from arcbias.parsers.outside import OutsideParses
from arcbias.parsers.registry import PARSERS
from arcbias.parsers.source import Keys

CITATION = re.compile(r" ?\[@([a-z0-9,]+)\]")


def cite(*keys: str) -> str:
    """Put it in a sentence to cite works of the export's references.bib, such as `"holm1979"`."""
    return f" [@{','.join(dict.fromkeys(keys))}]" if keys else ""


def on_the_parsers(run: StoredRun, trained: Sequence[Keys] | None = None) -> Iterator[str]:
    """Sentences on a job's `algorithms`. `trained` has their keys, if the study changed any."""
    if not (algorithms := run.job.get("algorithms")) or run.job.get("parser") == NO_PARSER:
        return
    trained = trained or algorithms
    if not all(isinstance(each, dict) and "group" in each for each in trained):
        return
    ours = list(filter(is_ours, trained))
    systems = cite(*(key for each in trained for key in works_on_system(each)))
    yield f"The algorithms were {', '.join(each['name'] for each in algorithms)}{systems}."
    learners = cite(*(key for each in ours for key in works_on_learner(each)))
    yield f"We used {parsers_in_words(trained)}{_programs(run, ours)}{learners}."
    if lifted := dict.fromkeys(each["name"] for each in ours if is_lifted(each)):
        yield f"For {', '.join(lifted)} we used pseudo-projective parsing{cite('nivre2005')}."
    for encoder in dict.fromkeys(filter(None, (each.get("encoder") for each in ours))):
        yield f"Words were encoded by {encoder}, whose weights were frozen."
    if (seeds := run.job.get("seeds", 1)) > 1:
        yield f"Each parser of ours was trained under {seeds} seeds, and we give the mean."


def from_the_thesis(run: StoredRun) -> Iterator[str]:
    yield f"The study goes back to a thesis{cite('ballesteros2013')}."
    yield from on_the_parsers(run)


def on_the_data(run: StoredRun) -> Iterator[str]:
    job, names = run.job, run.used
    yield f"The data were {data_in_words(run, names, advises=False)}"
    if any(re.fullmatch(r"\d+\.\d+", each) for each in run.manifest["releases"]):
        yield f"The releases are those of Universal Dependencies{cite('demarneffe2021')}."
    if job["only"]:
        yield "We chose the treebanks by name."
    if own := job.get("families"):
        given = (f"{name} ({', '.join(each.values())})" for name, each in own.items())
        yield f"We set these language families ourselves: {'; '.join(given)}."
    used = run.table("splits").filter(pl.col("treebank").is_in(names))
    if withheld := [name for name in run.delexicalised if name in names]:
        yield f"The word forms of {', '.join(withheld)} are withheld."
    if broken := used["skipped_sentences"].sum():
        yield f"We skipped {counted(int(broken), 'malformed sentence')}."


def _programs(run: StoredRun, algorithms: Sequence[Keys]) -> str:
    """The parsers that are programs of their own, with their versions."""
    kinds = run.manifest.get("parser", "").split("+")
    trained = [each for each in kinds if each not in (OutsideParses.kind, FinishedModel.kind)]
    text = ""
    for kind, version in zip(
        trained, str(run.manifest.get("parser_version")).split("+"), strict=False
    ):
        if program := kind in PARSERS and PARSERS[kind].program:
            own = [each["name"] for each in algorithms if each.get("parser") == kind]
            whose = f" of {', '.join(own)}" if len(kinds) > 1 else ""
            text += f", with {program} {version} as the parser{whose}"
    return text
