"""Two editions of some treebanks, and which treebank of the one is which of the other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import polars as pl

from arcbias._core.errors import ArcbiasError
from arcbias.engine.corpus import Corpus, read_corpora
from arcbias.engine.corpus_tables import corpus_provenance
from arcbias.engine.job import ComparingJob, Job
from arcbias.engine.source import Source, treebanks_of
from arcbias.engine.study import Study
from arcbias.releases.catalogue import names_release
from arcbias.releases.store import TreebankSet, open_source
from arcbias.runtime.runner import Runner
from arcbias.treebank.names import select_names

_SHARE_KEPT_BY_A_RENAME = 0.5


class Edition(NamedTuple):
    source: TreebankSet
    is_lone: bool
    """Whether the user has named one treebank, such as a working copy, and not a collection."""

    @classmethod
    def at(cls, name: str, only: Sequence[str], job: ComparingJob, cache: Path) -> Self:
        """`only` narrows a download. Of a folder, all treebanks are taken."""
        is_download, path = _is_download(name), Path(name).expanduser()
        source = open_source(name, only if is_download else (), job.download, cache)
        first, *others = source.treebanks
        is_collection = is_download or others or (path.is_dir() and first.folder != path)
        return cls(source, not is_collection)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.source.treebanks]

    def narrowed(self, names: Sequence[str]) -> Self:
        kept = [each for each in self.source.treebanks if self.is_lone or each.name in names]
        known = self.source.unchosen
        unchosen = None if known is None else [*known, *self.names]
        return self._replace(source=self.source._replace(treebanks=kept, unchosen=unchosen))


@dataclass(frozen=True)
class Editions(Source):
    """The source of a `ComparingJob`. Each treebank comes with its earlier edition."""

    old: Edition
    new: Edition

    @classmethod
    def of(cls, job: ComparingJob, cache: Path) -> Self:
        """Beside a lone treebank, a collection gives only its own edition of that one."""
        if not job.treebanks:
            raise ArcbiasError("treebanks: must name the new edition, as old names the earlier one")
        found, only = dict[str, Edition](), job.only
        for name in sorted({job.old, job.treebanks}, key=lambda name: (_is_download(name), name)):
            edition = found[name] = Edition.at(name, only, job, cache)
            (first, *_) = edition.source.treebanks
            if edition.is_lone and first.folder.resolve().name.startswith("UD_"):
                only = only or edition.names
        old, new = found[job.old], found[job.treebanks]
        names = sorted({*old.names, *new.names})
        if job.only:
            names = select_names(names, job.only)
        elif old.is_lone != new.is_lone:
            names = sorted({*old.names} & {*new.names}) or names
        old, new = old.narrowed(names), new.narrowed(names)
        return cls(job, new.source, old, new)

    @property
    def sets(self) -> list[TreebankSet]:
        return [self.found, self.old.source]

    def read(self, runner: Runner) -> list[Corpus]:
        new = super().read(runner)
        return self._paired(read_corpora(self.old.source.treebanks, self.job, runner), new)

    def provenance(self, corpora: Sequence[Corpus]) -> dict[str, Any]:
        old = [each.old for each in corpora if each.old]
        earlier = corpus_provenance(old, self.job, self.old.source)
        return {"old": earlier, **super().provenance(corpora)}

    def _paired(self, old: Sequence[Corpus], new: Sequence[Corpus]) -> list[Corpus]:
        """Each treebank with its `old` self. One that is gone has nothing else."""
        before, after = ({each.name: each for each in side} for side in (old, new))
        if self.old.is_lone and self.new.is_lone:
            earlier = {new[0].name: old[0].name}
        else:
            earlier = earlier_names(*map(_words_by_name, (old, new)))
        if (self.old.is_lone or self.new.is_lone) and not earlier:
            (lone,) = old if self.old.is_lone else new
            raise ArcbiasError(
                lone.failure
                or f"no treebank of the other edition has the name or the sentences of {lone.name};"
                " name the treebank's own folder there"
            )
        corpora = [
            replace(each, old=before[earlier[name]]) if name in earlier else each
            for name, each in after.items()
            if name in earlier or not self.old.is_lone
        ]
        corpora += [
            Corpus(replace(each.treebank, release=None), each.lineage, old=each)
            for name, each in before.items()
            if name not in earlier.values() and not self.new.is_lone
        ]
        for each in corpora:
            if each.old and (self.old.is_lone or self.new.is_lone):
                # A working copy's folder can have any name, so that is no renaming.
                each.old = replace(each.old, treebank=replace(each.old.treebank, name=each.name))
            if each.old and each.old.failure and not each.failure:
                each.failure = f"in the old edition: {each.old.failure}"
        return sorted(corpora, key=lambda each: each.name)


def source_of(job: Job, study: Study, cache: Path) -> Source:
    if isinstance(job, ComparingJob):
        return Editions.of(job, cache)
    return Source(job, (study.source or treebanks_of)(job, cache))


def earlier_names(
    old: Mapping[str, pl.LazyFrame | None], new: Mapping[str, pl.LazyFrame | None]
) -> dict[str, str]:
    """The old name of each new treebank that has one, given their words where those could be read.

    That is its own name, or else that of a treebank which is gone and most of whose text it has.
    """
    earlier = {name: name for name in new if name in old}
    gone, added = (
        {name: words for name, words in side.items() if name not in earlier and words is not None}
        for side in (old, new)
    )
    if not gone or not added:
        return earlier
    overlaps = (
        _texts(added)
        .join(_texts(gone).with_columns(size=pl.len().over("treebank")), "text", suffix="_old")
        .group_by("treebank", "treebank_old")
        .agg(share=pl.len() / pl.col("size").first())
        .filter(pl.col("share") > _SHARE_KEPT_BY_A_RENAME)
        .sort(-pl.col("share"), "treebank", "treebank_old")
    )
    for name, old_name, _ in overlaps.iter_rows():
        if name not in earlier and old_name not in earlier.values():
            earlier[name] = old_name
    return earlier


def _is_download(name: str) -> bool:
    return names_release(name) and not Path(name).exists()


def _words_by_name(corpora: Sequence[Corpus]) -> dict[str, pl.LazyFrame | None]:
    return {each.name: each.arcs() if each.splits else None for each in corpora}


def _texts(treebanks: Mapping[str, pl.LazyFrame]) -> pl.DataFrame:
    """A hash of each different sentence. Where a licence withholds a form, its tag stands in."""
    word = pl.when(pl.col("form") == "_").then("upos").otherwise("form")
    return pl.concat(
        words.group_by("split", "sentence")
        .agg(text=word.str.join(" "))
        .select(treebank=pl.lit(name), text=pl.col("text").hash())
        .unique()
        .collect()
        for name, words in treebanks.items()
    )
