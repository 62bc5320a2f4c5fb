"""What `arcbias score` finds, as data and as text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.printable import printable
from arcbias._core.terminal import text_table, with_interval
from arcbias.evaluation.differences import attachment_differences, p_as_text
from arcbias.evaluation.profiles import FACTORS, profile_differences, profile_moments
from arcbias.evaluation.scores import Scores

Card = dict[str, Any]

_OTHER_MEASURES = {
    "la": "label accuracy",
    "ucm": "sentences with all heads right",
    "lcm": "sentences with all arcs right",
    "macro_las": "LAS, as a mean over sentences",
    **{
        f"{direction}_{measure}": f"{title} {measure}"
        for direction, title in {
            "root": "root",
            "left": "head on the left,",
            "right": "head on the right,",
        }.items()
        for measure in ("precision", "recall")
    },
}
_SIDES = ("first", "second")
_MOST_CONFUSIONS = 10


def scorecard(files: Sequence[Path], scored: Sequence[Scores], factors: Sequence[str]) -> Card:
    """The first parse's measures; a second's under `second`; their difference under `test`."""
    card, *others = (
        {
            "file": str(file),
            **scores.to_dict(),
            "by": {name: scores.by(name).to_dicts() for name in factors},
            **({"confusions": scores.confusions.to_dicts()} if "relation" in factors else {}),
        }
        for file, scores in zip(files, scored, strict=True)
    )
    if others:
        first, second = (scores.scored for scores in scored)
        card["second"] = others[0]
        differences = attachment_differences(first, second).to_dicts()
        card["test"] = {row.pop("measure"): row for row in differences}
        card["differences"] = {
            name: profile_differences(profile_moments([first, second], [name]), _SIDES)
            .select(pl.col("bin").alias(name), "measure", "difference", "low", "high")
            .to_dicts()
            for name in factors
        }
    return card


def scorecard_text(card: Card) -> str:
    parses = dict(zip(_SIDES, (card, card["second"]), strict=True)) if "second" in card else {}
    return printable("\n\n".join(_sections(card, parses or {"score": card})), but="\n")


def _sections(card: Card, parses: dict[str, Card]) -> Iterator[str]:
    size = f"{counted(card['words'], 'word')} in {counted(card['sentences'], 'sentence')}"
    heading = f"{size}, preset {card['preset']}{skipped_note(card['skipped_sentences'])}"
    if test := card.get("test"):
        yield heading + "".join(f"\n{name}: {parse['file']}" for name, parse in parses.items())
        rows = [
            {"measure": name.upper(), **row, "p": p_as_text(row["p"])} for name, row in test.items()
        ]
        formats = dict.fromkeys(("difference", "low", "high"), "+z.2f")
        title = "First minus second, with its 95% interval and a paired test over the sentences"
        yield f"{title}\n{text_table(pl.DataFrame(rows), formats)}"
        names = dict.fromkeys(name for parse in parses.values() for name in parse["metrics"])
        scores = {
            side: [parse["metrics"].get(name, {}).get("f1") for name in names]
            for side, parse in parses.items()
        }
        yield _percentages(pl.DataFrame({"F1": list(names), **scores}))
    else:
        rows = [{"metric": name, **row} for name, row in card["metrics"].items()]
        table = pl.DataFrame(rows).select("metric", "precision", "recall", F1="f1")
        yield f"{heading}\n{_percentages(table)}"
    values = {name: [parse[key] for key in _OTHER_MEASURES] for name, parse in parses.items()}
    yield _percentages(pl.DataFrame({"measure": list(_OTHER_MEASURES.values()), **values}))
    for name in card["by"]:
        what, table = ("F1", _compared(card, name)) if test else ("scores", _profile(card, name))
        title = f"Labelled {what} by {name}, {FACTORS[name].meaning}, with 95% intervals"
        yield f"{title}\n{_percentages(table, 1)}"
    for parse in parses.values():
        pairs = (row for row in parse.get("confusions", []) if row["gold"] and row["predicted"])
        if mistakes := [row for row in pairs if row["gold"] != row["predicted"]]:
            table = pl.DataFrame(mistakes[:_MOST_CONFUSIONS]).rename(
                {"right_head": "with the right head"}
            )
            yield f"The relations that {parse['file']} confuses most\n{text_table(table)}"


def _profile(card: Card, name: str) -> pl.DataFrame:
    rows = pl.DataFrame(card["by"][name], infer_schema_length=None)
    scores = {"precision": "precision", "recall": "recall", "F1": "f1"}
    return rows.select(
        name,
        "gold",
        "predicted",
        **{
            title: with_interval(rows.select(key, f"{key}_low", f"{key}_high"), ".1f")
            for title, key in scores.items()
        },
    )


def _compared(card: Card, name: str) -> pl.DataFrame:
    first, second, both = (
        pl.DataFrame(rows[name], infer_schema_length=None)
        for rows in (card["by"], card["second"]["by"], card["differences"])
    )
    rows = (
        both.filter(measure="f1")
        .join(first.select(name, "gold", first="f1"), name, "left", maintain_order="left")
        .join(second.select(name, second="f1"), name, "left", maintain_order="left")
    )
    difference = with_interval(rows.select("difference", "low", "high"), "+z.1f")
    return rows.select(
        name, pl.col("gold").fill_null(0), *_SIDES, difference.alias("first minus second")
    )


def _percentages(table: pl.DataFrame, decimals: int = 2) -> str:
    floats = table.select(pl.selectors.float()).columns
    return text_table(table, dict.fromkeys(floats, f".{decimals}f"))
