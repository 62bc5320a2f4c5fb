"""What a model says of itself."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import polars as pl

from arcbias._core.errors import counted, skipped_note
from arcbias.treebank.layout import UNSPLIT, split_of
from arcbias.treebank.licences import licence_in
from arcbias.treebank.names import release_version, treebank_name
from arcbias.treebank.reader import Loaded

Role = Literal["train", "dev"]
_METRICS = {"ufeats": "UFeats", "lemmas": "Lemmas"}


class Material(NamedTuple):
    """Some trees that a model learnt from, or was scored on. It holds no path."""

    role: Role
    treebank: str | None
    release: str | None
    split: str | None
    licence: str | None
    files: Sequence[str]
    sentences: int
    words: int
    skipped: int = 0

    @classmethod
    def of(
        cls, role: Role, loaded: Loaded, files: Sequence[Path], folders: Sequence[Path] = ()
    ) -> list[Self]:
        """One for each treebank and split among words that came from some of the `files`.

        A licence is looked for only in a treebank's own folder: one of UD's, or of the `folders`.
        """
        names = pl.selectors.by_name(
            "treebank", "release", "split", "licence", "file", require_all=False
        )
        parts = loaded.arcs.group_by(names.cast(pl.String), maintain_order=True)
        found: dict[tuple[str | None, ...], Self] = {}
        for row in parts.agg(sentences=(pl.col("id") == 1).sum(), words=pl.len()).to_dicts():
            paths = {file.absolute() for file in files if file.name == row["file"]}
            facts = _facts_of(paths.pop(), folders) if len(paths) == 1 else {}
            key = tuple(row.get(name) or facts.get(name) for name in cls._fields[1:5])
            own = found.get(key, cls(role, *key, [], 0, 0, len(loaded.broken) * (not found)))  # type: ignore[call-arg,arg-type]
            found[key] = own._replace(
                files=[*own.files, *filter(None, [row["file"]])],
                sentences=own.sentences + row["sentences"],
                words=own.words + row["words"],
            )
        return list(found.values())

    def __str__(self) -> str:
        name = " ".join(filter(None, (self.treebank, self.release)))
        source = name or ", ".join(self.files) or "a table"
        split = f", {self.split} split" if self.split else ""
        return f"{source}{split}: {size_in_words([self])}"


def size_in_words(material: Sequence[Material]) -> str:
    sentences, words, skipped = map(sum, zip(*(each[-3:] for each in material), strict=True))
    return f"{counted(sentences, 'sentence')}, {counted(words, 'word')}{skipped_note(skipped)}"


def _facts_of(file: Path, folders: Sequence[Path]) -> dict[str, str | None]:
    folder, split = file.parent, split_of(file)
    facts: dict[str, str | None] = {"split": None if split == UNSPLIT else split}
    if folder.name.startswith("UD_") or folder in map(Path.absolute, folders):
        facts |= {"treebank": treebank_name(folder.resolve().name), "licence": licence_in(folder)}
    return facts | {
        "release": release_version(folder.parent) if folder.name.startswith("UD_") else None
    }


@dataclass(frozen=True, repr=False)
class Card:
    """What a model is. Print it, or take its fields. `dataclasses.asdict` makes JSON of it."""

    name: str
    """The name of its algorithm."""
    material: list[dict[str, Any]]
    """Each source's `role` (train or dev), `treebank`, `release`, `split`, `licence`, `files`,
    `sentences`, `words` and `skipped`. It is empty for a model of format 1 or 2."""
    parts: list[dict[str, Any]]
    """Each one's `name`, and the columns that it `reads` and `writes`."""
    settings: dict[str, Any]
    """Its algorithm's keys."""
    seed: int | None
    """None if its training draws no random numbers."""
    dev_scores: dict[str, float]
    """Percentages, on the dev set's own words."""
    calibrated_on: int | None
    """The number of held-out words behind its confidence. None if it gives none."""

    @classmethod
    def of(cls, header: Mapping[str, Any]) -> Self:
        settings = json.loads(json.dumps(header["algorithm"]))
        return cls(
            settings.pop("name"),
            [Material(**each)._asdict() for each in header.get("material", [])],
            [
                {"name": each["name"], "reads": [*each["reads"]], "writes": [*each["writes"]]}
                for each in header["parts"]
            ],
            settings,
            header["seed"],
            dict(header.get("dev_scores", {})),
            (header.get("calibration") or {}).get("words"),
        )

    def __repr__(self) -> str:
        return "\n".join(f"{name:<13}{text}" for name, text in card_lines(self))


def card_lines(card: Card, with_settings: bool = True) -> Iterator[tuple[str, str]]:
    yield "algorithm", card.name
    for role, title in {"train": "learnt from", "dev": "dev set"}.items():
        own = [Material(**each) for each in card.material if each["role"] == role]
        for each in own:
            yield title, str(each)
            yield from [("licence", each.licence or "none was found")] * (role == "train")
        if not own and role == "train":
            yield title, "the model does not say"
    if card.dev_scores:
        yield "dev scores", scores_in_words(card.dev_scores)
    for number, part in enumerate(card.parts):
        flow = f": {', '.join(part['reads'])} -> {', '.join(part['writes'])}" * bool(part["writes"])
        yield "" if number else "parts", part["name"] + flow
    words = card.calibrated_on
    yield "confidence", f"calibrated on {counted(words, 'held-out word')}" if words else "none"
    keys = {**card.settings, "seed": card.seed}
    shown = [(key, each) for key, each in keys.items() if each is not None and with_settings]
    for number, (key, each) in enumerate(shown):
        yield "" if number else "settings", f"{key} = {json.dumps(each, ensure_ascii=False)}"


def scores_in_words(scores: Mapping[str, float]) -> str:
    return ", ".join(
        f"{_METRICS.get(name, name.upper())} {each:.2f}" for name, each in scores.items()
    )
