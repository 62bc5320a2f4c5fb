"""What `arcbias score` finds, as data and as text."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias._core.terminal import text_table
from arcbias.evaluation.scores import Scores
from arcbias.statistics.bootstrap import paired_bootstrap

_TITLES = {
    **{name: name.upper() for name in ("uas", "las", "la", "ucm", "lcm")},
    "macro_las": "macro LAS",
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
_PERCENTAGES = dict.fromkeys(("uas", "las", "precision", "recall"), ".2f")


def scorecard(
    files: Sequence[Path],
    parses: Sequence[pl.DataFrame],
    preset: str,
    breakdowns: Sequence[str],
    samples: int,
    seed: int,
) -> dict[str, Any]:
    """The first parse's measures; a second's under `second`; their difference under `bootstrap`."""
    scored = [Scores(words, preset) for words in parses]
    cards = [
        {
            "file": str(file),
            **scores.to_dict(),
            "by": {name: scores.by(name).to_dicts() for name in breakdowns},
        }
        for file, scores in zip(files, scored, strict=True)
    ]
    card = {"preset": preset, **cards[0]}
    if len(cards) > 1:
        differences = paired_bootstrap(scored[0].words, scored[1].words, samples, seed)
        card["second"] = cards[1]
        card["bootstrap"] = {"samples": samples, "seed": seed} | {
            name: value._asdict() for name, value in differences.items()
        }
    return card


def scorecard_text(card: dict[str, Any]) -> str:
    return "\n\n".join(_sections(card))


def _sections(card: dict[str, Any]) -> Iterator[str]:
    parses = {"first": card, "second": card["second"]} if "second" in card else {"score": card}
    size = f"{counted(card['words'], 'word')} in {counted(card['sentences'], 'sentence')}"
    heading = f"{size}, preset {card['preset']}{skipped_note(card['skipped_sentences'])}"
    if "second" in card:
        heading += "".join(f"\n{name}: {parse['file']}" for name, parse in parses.items())
    values = {name: [parse[key] for key in _TITLES] for name, parse in parses.items()}
    table = pl.DataFrame({"measure": list(_TITLES.values()), **values})
    yield f"{heading}\n{text_table(table, dict.fromkeys(parses, '.2f'))}"
    for parse in parses.values():
        for name, rows in parse["by"].items():
            table = pl.DataFrame(rows, infer_schema_length=None)
            yield f"{parse['file']} by {name}\n{text_table(table, _PERCENTAGES)}"
    if bootstrap := card.get("bootstrap"):
        rows = [{"measure": name.upper(), **bootstrap[name]} for name in ("uas", "las")]
        formats = {**dict.fromkeys(("difference", "low", "high"), "+.2f"), "p": ".4f"}
        title = f"First minus second: 95% interval of {bootstrap['samples']:,} paired resamples"
        yield f"{title}\n{text_table(pl.DataFrame(rows), formats)}"
