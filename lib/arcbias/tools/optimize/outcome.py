"""What a finished search leaves: its tables, and the settings as files."""

import json
from collections.abc import Mapping, Sequence
from typing import get_args

import polars as pl
import tomlkit

from arcbias.evaluation.differences import attachment_differences
from arcbias.evaluation.tallies import MEASURES, tally, under_preset
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.lifting import CoveredRoots, Scheme
from arcbias.parsers.parser import Export
from arcbias.parsers.registry import PARSERS
from arcbias.parsers.source import Keys
from arcbias.systems.registry import SHIPPED
from arcbias.tools.optimize.edits import is_svm, parser_of, switches_of
from arcbias.tools.optimize.job import OptimizeJob
from arcbias.tools.optimize.search import Trial
from arcbias.tools.optimize.survey import Survey

SETTINGS_FILE = "algorithm.toml"
SELECTION, TEST = "selection", "test"
"""The values of `scored_on`."""
_HEADING = (
    "Give this file's path as an algorithm: in a job's list, or to `arcbias train`.",
    "If you edit it here, the next `arcbias optimize` in this folder takes your version.",
)
_CHOICES = {
    "system": tuple(SHIPPED),
    "pseudo_projective": get_args(Scheme),
    "covered_roots": get_args(CoveredRoots),
}


def trials_table(trials: Sequence[Trial], phases: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "trial": number,
            "phase": phase,
            "step": trial.step,
            "change": trial.change,
            "kept": trial.kept,
            "gain": trial.gain,
            **{f"selection_{name}": float(score) for name, score in trial.scores.items()},
            "system": trial.algorithm.parser.default_name,
            "features": len(parser_of(trial.algorithm).feature_model()),
            "settings": json.dumps(trial.algorithm.to_json(), ensure_ascii=False),
        }
        for number, (trial, phase) in enumerate(zip(trials, phases, strict=True), 1)
    )


def scores_table(
    ends: Mapping[str, Trial], parses: Mapping[str, pl.DataFrame], job: OptimizeJob
) -> pl.DataFrame:
    """The default and the optimised settings: where they were selected, and on any test set."""
    rows = [{"settings": name, "scored_on": SELECTION, **ends[name].scores} for name in ends]
    for name, parsed in parses.items():
        scores = tally(under_preset(parsed, job.preset)).select(**MEASURES).row(0, named=True)
        rows.append({"settings": name, "scored_on": TEST, **scores})
    return pl.DataFrame(rows, schema_overrides=dict.fromkeys(MEASURES, pl.Float64))


def gain_table(parses: Mapping[str, pl.DataFrame], job: OptimizeJob) -> pl.DataFrame:
    """On the test set alone, so without one it has no rows."""
    scored = [under_preset(parsed, job.preset) for parsed in reversed(list(parses.values()))]
    if scored and len(scored[0]):
        return attachment_differences(scored[0], scored[1]).rename({"difference": "gain"})
    return pl.DataFrame(
        schema={"measure": str, **dict.fromkeys(("gain", "low", "high", "p"), float)}
    )


def survey_table(survey: Survey) -> pl.DataFrame:
    texts = {
        "root_labels": ", ".join(survey.root_labels),
        "idle_columns": "; ".join(survey.idle_columns.values()),
    }
    return pl.DataFrame([survey._asdict() | texts])


def exports(kept: Sequence[Keys]) -> dict[str, Export]:
    """Other programs' files, by the folder of the run that they lie in.

    `kept` are the settings that were best, in turn. A program gets the last with its own learner.
    """
    found = {}
    for kind, parser in PARSERS.items():
        learner = parser.model_fields["learner"].default
        keys = [each for each in kept if each.get("learner", learner) == learner][-1:]
        if keys and (export := parser.export(keys[0])):
            program = (
                export.program
                if keys[0] is kept[-1]
                else f"{export.program}, with the best {learner.upper()}"
            )
            found[kind] = export._replace(program=program)
    return found


def settings_files(kept: Sequence[Algorithm]) -> dict[str, bytes]:
    files = {SETTINGS_FILE: _as_toml(kept[-1])}
    for folder, export in exports([each.to_keys() for each in kept]).items():
        files |= {f"{folder}/{name}": text for name, text in export.files.items()}
    return {name: text.encode() for name, text in files.items()}


def _as_toml(algorithm: Algorithm) -> str:
    """Only the options that its system has, so that each line can be changed on its own."""
    keys = algorithm.to_json()
    values = {"name": keys["name"], "system": keys["system"], **switches_of(algorithm)}
    values |= {"root": "right"} if keys["root"] == "right" else {}
    learning: tuple[str, ...] = ("pseudo_projective", "covered_roots", "root_label", "c", "tags")
    if not is_svm(algorithm):
        learning += ("learner", "oracle", "beam", "epochs")
    values |= {key: keys[key] for key in learning if keys.get(key) is not None}
    document = tomlkit.document()
    for line in _HEADING:
        document.add(tomlkit.comment(line))
    document.add(tomlkit.nl())
    for key, value in values.items():
        if key in _CHOICES:
            document.add(tomlkit.comment(", ".join(_CHOICES[key])))
        document[key] = value
    (features := tomlkit.array().multiline(True)).extend(keys["features"])
    document["features"] = features
    return tomlkit.dumps(document)
