"""Score negations as the *SEM 2012 shared task did (Morante & Blanco 2012).

A match in part is a miss, but no false positive.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import TreebankError
from arcbias._core.terminal import text_table
from arcbias.applications.negation.annotation import Annotation, Negation, Parts
from arcbias.applications.words import is_punctuation
from arcbias.treebank.arcs import sentence_offsets

MEASURES = ("cues", "scopes", "scope_tokens", "events", "full_negation")
_NOTHING = Negation({}, {}, {})


@dataclass
class Counts:
    true_positives: int = 0
    false_positives: int = 0
    misses: int = 0

    def add(self, is_gold: bool, is_predicted: bool, is_right: bool) -> None:
        self.true_positives += is_gold and is_right
        self.misses += is_gold and not is_right
        self.false_positives += is_predicted and not is_gold

    def figures(self) -> dict[str, float | None]:
        """In percent. A measure with nothing to count has none."""
        right, wrong, missed = self.true_positives, self.false_positives, self.misses
        ratios = {
            "precision": (right, right + wrong),
            "recall": (right, right + missed),
            "f1": (2 * right, 2 * right + wrong + missed),
        }
        return {name: 100 * a / b if b else None for name, (a, b) in ratios.items()}


def score(words: pl.DataFrame, gold: Annotation, predicted: Annotation) -> dict[str, Counts]:
    """`words` has the tags, since punctuation is in no scope."""
    counts = {name: Counts() for name in MEASURES}
    tags = words.select(
        pl.col(name) if name in words else pl.lit("_").alias(name)
        for name in ("id", "upos", "xpos")
    )
    spans = pairwise(sentence_offsets(words).tolist())
    for (start, end), *both in zip(spans, gold, predicted, strict=True):
        if any(both):
            marks = [is_punctuation(upos, xpos) for _, upos, xpos in tags[start:end].rows()]
            wanted, found = ([_as_scored(each, marks) for each in side] for side in both)
            _count(wanted, found, counts)
    return counts


def check_same_words(gold: pl.DataFrame, predicted: pl.DataFrame, file: Path) -> None:
    ours, theirs = (words.select("id", "form").iter_rows() for words in (gold, predicted))
    for row, (wanted, found) in enumerate(zip_longest(ours, theirs)):
        if wanted != found:
            said = [
                f"word {each[0]}, {each[1]!r}" if each else "no more" for each in (found, wanted)
            ]
            line = predicted["line"][min(row, len(predicted) - 1)]
            raise TreebankError(file, line, f"has {said[0]}, where the input has {said[1]}")


def as_json(counts: Mapping[str, Counts]) -> dict[str, Any]:
    details = {name: asdict(each) | each.figures() for name, each in counts.items()}
    return {**{name: each["f1"] for name, each in details.items()}, "details": details}


def as_text(counts: Mapping[str, Counts]) -> str:
    rows = pl.DataFrame(
        {"measure": name, **each} for name, each in as_json(counts)["details"].items()
    )
    rows = rows.rename({"f1": "F1"}).rename(lambda name: name.replace("_", " "))
    rows = rows.with_columns(pl.col("measure").str.replace("_", " "))
    return text_table(rows, dict.fromkeys(("precision", "recall", "F1"), ".2f"))


def _as_scored(negation: Negation, is_mark: Sequence[bool]) -> Negation:
    """The task's scorer reads a scope's word only up to a full stop."""
    scope = negation.scope.items()
    cut = {place: re.sub(r"^(\w+)\..*", r"\1", text) for place, text in scope if not is_mark[place]}
    return negation._replace(scope=cut)


def _count(
    gold: Sequence[Negation], predicted: Sequence[Negation], counts: dict[str, Counts]
) -> None:
    for wanted, found in _paired(gold, predicted, lambda negation: negation.cue):
        same_cue, is_gold = wanted.cue == found.cue, wanted is not _NOTHING
        counts["cues"].add(is_gold, True, same_cue)
        counts["full_negation"].add(is_gold, True, wanted == found)
        is_claimed = bool(found.scope) and (same_cue or not is_gold)
        counts["scopes"].add(
            bool(wanted.scope), is_claimed, same_cue and wanted.scope == found.scope
        )
        for token in wanted.scope.items() | found.scope.items():
            is_found = token in found.scope.items()
            counts["scope_tokens"].add(token in wanted.scope.items(), is_found, is_found)
    for wanted, found in _paired(gold, predicted, lambda negation: negation.event):
        # The task's scorer loses count of an event that the sentence's last negation has in part.
        if wanted.event and wanted.event != found.event and predicted and found is predicted[-1]:
            continue
        counts["events"].add(bool(wanted.event), bool(found.event), wanted.event == found.event)


def _paired(
    gold: Sequence[Negation], predicted: Sequence[Negation], part: Callable[[Negation], Parts]
) -> Iterator[tuple[Negation, Negation]]:
    """Each gold one with the first free prediction that shares a word of `part`; then the rest."""
    free = list(predicted)
    for wanted in gold:
        found = next((each for each in free if part(each).keys() & part(wanted).keys()), _NOTHING)
        if found is not _NOTHING:
            free = [each for each in free if each is not found]
        yield wanted, found
    yield from ((_NOTHING, found) for found in free)
