"""Does a specialist for each troublesome word in its context improve on one parser for all?

Every choice is made on a held-out fifth of the training split. The models that were chosen are then
trained again on all of it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, get_args

import numpy as np
import polars as pl
from pydantic import Field, StrictInt, field_validator

from arcbias._core.costs import Cost
from arcbias._core.errors import ArcbiasError
from arcbias._core.jit import Flags
from arcbias.engine.job import Count
from arcbias.engine.parsing import MODEL, as_parse, beside_gold, model_of
from arcbias.engine.rounds import LeftOut, Rounds, Tables
from arcbias.engine.sentences import Sentences
from arcbias.engine.treebank import Treebank
from arcbias.evaluation.tallies import MEASURES, RIGHT_ARC, tally, under_preset
from arcbias.parsers.algorithm import Algorithm
from arcbias.pipeline.specialists import Context, Side, Specialists, neighbour, overruled, word_key
from arcbias.runtime.manifest import escaped
from arcbias.runtime.tasks import Task, TaskResult
from arcbias.studies.experiments.effects import Effect, with_effects
from arcbias.studies.experiments.job import ExperimentJob
from arcbias.studies.experiments.trials import Trials

GENERAL, N_VERSION = "general", "n-version"
HELD_OUT, TEST = "held-out", "test"
_CONTEXT = list(Context.model_fields)
Positive = Annotated[StrictInt, Field(ge=1, le=1000)]


class NVersionJob(ExperimentJob):
    words: Positive = 10
    """How many of the words with the most errors are looked at."""
    candidates: Positive = 30
    """How many contexts get a specialist."""
    min_sentences: Positive = 20
    """The fewest sentences that a specialist is trained on."""
    min_gain: Positive = 1
    """The held-out words that a specialist must put right, less those that it puts wrong."""
    min_train_words: Count = 2000

    @field_validator("algorithms")
    @classmethod
    def _just_one(cls, algorithms: list[Algorithm]) -> list[Algorithm]:
        if len(algorithms) > 1:
            raise ArcbiasError("n-version makes one model, so it takes one algorithm")
        if algorithms[0].parser.tagging != "gold":
            raise ArcbiasError(
                'n-version chooses its contexts by gold tags: tagging must be "gold"'
            )
        return algorithms


def per_treebank(treebank: Treebank, job: NVersionJob) -> Rounds[Tables]:
    trials = Trials.on(treebank, job)
    (algorithm,), split, held_out = job.algorithms, trials.train, trials.held_out()
    if not held_out.any() or held_out.all():
        raise LeftOut(f"{split.count} training sentences, and it needs 5")
    tags = algorithm.parser.tags

    def tried(sentences: Flags | bool) -> Task:
        model = treebank.fit(algorithm, split.where(sentences & ~held_out), keep=False)
        return treebank.predict(model, split.where(sentences & held_out), single_root=False)

    def parse_of(sentences: Sentences, task: Task) -> pl.DataFrame:
        return beside_gold(sentences.select("id", "form", tags, "head", "deprel").read(), task)

    def general_parse() -> pl.DataFrame:
        return parse_of(split.where(held_out), general)

    general = tried(True)
    yield [general]

    words, contexts = _troubles(under_preset(_with_sides(general_parse(), job), job.preset), job)
    uses = _uses(trials, contexts, held_out, job)
    opinions = {context: tried(sentences) for context, sentences in uses.items()}
    yield list(opinions.values())

    parsed, verdicts = general_parse(), []
    scores = [_scores(parsed, job, GENERAL, HELD_OUT)]
    for context, task in opinions.items():
        opinion = parse_of(split.where(uses[context] & held_out), task)
        changed = overruled(parsed, context.holds(tags), opinion, "pred_")
        gain = _right_arcs(changed, job) - _right_arcs(parsed, job)
        parsed = changed if gain >= job.min_gain else parsed
        verdicts.append((*dict(context).values(), int(uses[context].sum()), gain))
    scores.append(_scores(parsed, job, N_VERSION, HELD_OUT))
    specialists = (
        pl.DataFrame(verdicts, _VERDICTS, orient="row")
        .join(contexts, _CONTEXT, maintain_order="left")
        .with_columns(kept=pl.col("gain") >= job.min_gain)
    )
    kept = [context for context, keep in zip(uses, specialists["kept"], strict=True) if keep]
    del parsed

    whole, test = treebank.fit(algorithm, split), trials.test
    joined = treebank.task(
        join_and_predict,
        label=f"parse {treebank.name} with its specialists",
        cost=Cost(0.1 + 0.1 * len(kept), whole.cost.memory),
        name=algorithm.name,
        general=whole,
        specialists=[(each, treebank.fit(algorithm, split.where(uses[each]))) for each in kept],
        words=test.select("id", "form", "upos", tags, *algorithm.parser.columns),
    )
    parses = {GENERAL: treebank.predict(whole, test, single_root=False), N_VERSION: joined}
    yield list(parses.values())
    scores += [_scores(parse_of(test, task), job, name, TEST) for name, task in parses.items()]
    if treebank.seed == job.seed:
        treebank.note(files={model_file(treebank.name): joined.file(MODEL)})
    tables = {"scores": pl.concat(scores), "words": words, "specialists": specialists}
    return with_effects(tables, _effects(tables["scores"], words, kept, job))


def model_file(treebank: str) -> str:
    """Where a run folder has a treebank's n-version model."""
    return f"models/{escaped(treebank)}.model"


def join_and_predict(
    name: str, general: Task, specialists: Sequence[tuple[Context, Task]], words: pl.DataFrame
) -> TaskResult:
    """Make one model of several that share a parser, and parse with it."""
    model = replace(model_of(general), name=name)
    if parsers := [(context, model_of(task).parser_part) for context, task in specialists]:
        model = replace(model, parts=[*model.parts, Specialists.of(model.parser, parsers)])
    return {MODEL: model.to_bytes(), "table": as_parse(words, model.predict_checked(words, False))}


def _with_sides(parsed: pl.DataFrame, job: NVersionJob) -> pl.DataFrame:
    sides = {side: neighbour(side, job.algorithms[0].parser.tags) for side in get_args(Side)}
    return parsed.with_columns(word=word_key(), **sides)


def _troubles(parsed: pl.DataFrame, job: NVersionJob) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The words with the most errors, punctuation aside, and their contexts in the same order."""

    def by_errors(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
        counts = rows.group_by(keys).agg(uses=pl.len(), errors=pl.col("is_wrong").sum())
        return counts.filter(pl.col("errors") > 0).sort(-pl.col("errors").cast(int), *keys)

    parsed = parsed.with_columns(is_wrong=~RIGHT_ARC)
    words = (
        by_errors(parsed.filter(pl.col("word").str.contains(r"\p{L}")), ["word"])
        .head(job.words)
        .with_columns(share=100 * pl.col("errors") / parsed["is_wrong"].sum())
    )
    sides = parsed.join(words, "word", "semi").unpivot(
        get_args(Side), index=["word", "is_wrong"], variable_name="side", value_name="tag"
    )
    return words, by_errors(sides, _CONTEXT)


def _uses(
    trials: Trials, contexts: pl.DataFrame, held_out: Flags, job: NVersionJob
) -> dict[Context, Flags]:
    """The sentences that hold each candidate: the first contexts with enough to train on."""
    words = trials.train.select("id", "form", job.algorithms[0].parser.tags).read()
    words = words.with_columns(trials.train.places_of(words["sentence"]))
    words = _with_sides(words, job).join(contexts, "word", "semi")
    uses: dict[Context, Flags] = {}
    for row in contexts.select(_CONTEXT).iter_rows(named=True):
        sentences = np.zeros(len(held_out), bool)
        sentences[words.filter(pl.col(row["side"]) == row["tag"], word=row["word"])["sentence"]] = 1
        if (sentences & ~held_out).sum() >= job.min_sentences and len(uses) < job.candidates:
            uses[Context(**row)] = sentences
    return uses


def _right_arcs(parsed: pl.DataFrame, job: NVersionJob) -> int:
    return int(under_preset(parsed, job.preset).select(RIGHT_ARC.sum()).item())


def _scores(parsed: pl.DataFrame, job: NVersionJob, model: str, scored_on: str) -> pl.DataFrame:
    scores = tally(under_preset(parsed, job.preset)).select(**MEASURES)
    return scores.with_columns(model=pl.lit(model), scored_on=pl.lit(scored_on))


def _effects(
    scores: pl.DataFrame, words: pl.DataFrame, kept: Sequence[Context], job: NVersionJob
) -> list[Effect]:
    gains = dict(scores.group_by("scored_on").agg(pl.col("las").diff().last()).iter_rows())
    return [
        Effect("LAS", "gain on the test set", gains[TEST]),
        Effect("LAS", "gain on the held-out data, which chose", gains[HELD_OUT]),
        Effect("percent", f"errors that are on the worst {job.words} words", sum(words["share"])),
        Effect("specialists", "kept", len(kept)),
    ]


_VERDICTS = {**dict.fromkeys(_CONTEXT, str), "sentences": int, "gain": int}
_ERRORS = {"uses": int, "errors": int}
TABLES = {
    "scores": {"model": str, "scored_on": str, **dict.fromkeys(MEASURES, float)},
    "words": {"word": str, **_ERRORS, "share": float},
    "specialists": {**_VERDICTS, **_ERRORS, "kept": bool},
}
