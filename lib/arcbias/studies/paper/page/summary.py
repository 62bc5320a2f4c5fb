"""A run of the paper's study, summed up for the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import polars as pl

from arcbias._core.errors import counted
from arcbias._core.terminal import paragraph, text_table
from arcbias.statistics.slopes import SIGNIFICANCE
from arcbias.studies.paper.job import NO_PARSER
from arcbias.studies.paper.page.finding import group_findings, headline
from arcbias.studies.paper.page.limits import in_brief
from arcbias.studies.paper.page.published import (
    BY_TREEBANK,
    CITATION,
    FORMATS,
    TABLE_NUMBERS,
    beside_published,
)
from arcbias.studies.paper.page.results import PLOTTED_DISPLACEMENTS, PaperRun
from arcbias.studies.paper.page.terms import ON_PUBLISHED, READINGS
from arcbias.studies.run import ARTIFICIAL_WARNING, Run
from arcbias.treebank.bins import UNBINNED


def summarise(run: Run) -> str:
    summary = _Summary(run)
    if run.is_artificial and not run.failed:
        return "\n".join(summary.brief())
    sections = [summary.method(), summary.treebanks(), summary.scores(), summary.first_analysis()]
    sections += [summary.correlations(group) for group in TABLE_NUMBERS]
    sections += [summary.distances(), summary.finding(), summary.ending()]
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections)))


class _Summary:
    """Each method gives the lines of one section, or none."""

    def __init__(self, run: Run) -> None:
        self.run, self.manifest, self.job, self.table = run, run.manifest, run.job, run.table
        self.results = PaperRun(run)

    def brief(self) -> Iterator[str]:
        """The figures of artificial treebanks mean little, so they are left to the report."""
        yield ARTIFICIAL_WARNING
        yield f"{self.run.data} · {self.results.method}\n"
        yield paragraph(headline(self.results)) + "\n"
        yield from self.ending()

    def method(self) -> Iterator[str]:
        if self.run.is_artificial:
            yield ARTIFICIAL_WARNING
        alone = "(distributions and EMDs alone)" if self.job["parser"] == NO_PARSER else ""
        version = self.manifest["parser_version"] or alone
        yield f"Parser: {self.manifest['parser']} {version}".strip()
        if "distributions" in self.job["analyses"]:
            settings = ", ".join(
                f"{key}={str(value).lower()}" for key, value in self.job["reading"].items()
            )
            yield f"Reading: {self.results.job.reading.name} ({settings})"
            repeated = f", {counted(self.job['repetitions'], 'repetition')}"
            detail = repeated if self.job["estimator"] == "sampled" else ""
            yield f"Estimator: {self.job['estimator']}{detail}, seed {self.job['seed']}"

    def treebanks(self) -> Iterator[str]:
        yield f"Data: {self.run.data}"

        parsed = self.table("scores")["treebank"]
        on_dev = self.table("scores").filter(trained_on="dev")["treebank"]
        skipped = {row["treebank"]: row for row in self.table("skipped").iter_rows(named=True)}
        roles = defaultdict(list)
        for name in self.manifest["inputs"]:
            role, mark = self._role(name in parsed, skipped.get(name))
            mark += "*" if name in on_dev else ""
            roles[role].append(name + mark)
        for role, names in sorted(roles.items()):
            yield paragraph(f"{role} ({len(names)}): {', '.join(names)}")
        if len(on_dev):
            yield "* trained on its dev split"
        yield from map(paragraph, self.run.on_delexicalised())
        if broken := self.manifest["skipped_sentences"]:
            yield f"Skipped {counted(broken, 'broken sentence')}: see the table `broken`"

    def _role(self, is_parsed: bool, skipped: Mapping[str, str] | None) -> tuple[str, str]:
        """The heading that a treebank is listed under, and what follows its name."""
        if skipped and skipped["status"] == "failed":
            return "Failed, with the cause in the table `skipped`", ""
        if not is_parsed:
            return ("Left out", f" ({skipped['reason']})") if skipped else ("Measured", "")
        if skipped:
            rule = "{min_train_trees:,} training or {min_test_trees:,} test trees".format(
                **self.job
            )
            return f"Parsed, but kept out of the correlations for having under {rule}", ""
        return "In the correlations" if "distributions" in self.job["analyses"] else "Parsed", ""

    def scores(self) -> Iterator[str]:
        scores = self.table("scores")
        if not scores.is_empty():
            yield f"Mean scores over {counted(scores['treebank'].n_unique(), 'treebank')}"
            yield text_table(self.results.mean_scores(), {"UAS": ".2f", "LAS": ".2f"})

    def first_analysis(self) -> Iterator[str]:
        tests = self.results.of_some_pairs("displacement_tests")
        if tests.is_empty():
            return
        tests = tests.filter(pl.col("displacement").abs() <= PLOTTED_DISPLACEMENTS).drop_nulls("p")
        if tests.is_empty():
            yield "No t-tests by displacement: they need scores from at least 2 treebanks"
            return
        differs = {
            name: pl.format("{} of {}", (p < SIGNIFICANCE).sum(), p.count())
            for name, p in {"paired": pl.col("p_paired"), "unpaired": pl.col("p")}.items()
        }
        yield paragraph(
            f"Displacements from -{PLOTTED_DISPLACEMENTS} to {PLOTTED_DISPLACEMENTS} at which two"
            f" algorithms differ (p < {SIGNIFICANCE}), by the t-test that is paired by treebank,"
            f" and by the paper's unpaired one.{self.results.on_pairs}"
        )
        yield text_table(
            tests.group_by("first", "second", "measure", maintain_order=True).agg(**differs)
        )

    def correlations(self, group: str) -> Iterator[str]:
        ours = self.table("correlations").filter(group=group)
        if ours.is_empty():
            return
        both = beside_published(ours).select(
            pl.col("bin").replace(UNBINNED, f"{UNBINNED} (all)"),
            *("n", "r", "r2", "p", "published r", "published r2", "published p"),
            *(pl.col(name).alias(BY_TREEBANK[name]) for name in ("r_within", "p_holm")),
        )
        source = f"{self.manifest['parser']}, {self.manifest['data']} data"
        yield f"Table {TABLE_NUMBERS[group]}: delta UAS against EMD, {group} algorithms ({source})"
        yield text_table(both, FORMATS)
        for note, bins in (
            ours.drop_nulls("note").group_by("note", maintain_order=True).agg("bin").iter_rows()
        ):
            where = "any bin" if len(bins) == len(ours) else ", ".join(bins)
            yield paragraph(f"  No correlation in {where}: {note}")
        yield paragraph(f"  Published: {CITATION}. {ON_PUBLISHED}")

    def distances(self) -> Iterator[str]:
        emd = self.table("emd")
        if self.table("correlations").is_empty() and not emd.is_empty():
            means = emd.group_by("bin", "algorithm", maintain_order=True).agg(pl.col("emd").mean())
            yield "Mean EMD between the observed and the inherent distribution"
            yield text_table(
                means.pivot("algorithm", values="emd"),
                dict.fromkeys(emd["algorithm"].unique(), ".3f"),
            )

    def finding(self) -> Iterator[str]:
        if not self.table("correlations").is_empty():
            yield paragraph(headline(self.results))
            yield from (paragraph(f"  {text}") for text in (READINGS, self.results.basis))
            for title, text in (*group_findings(self.results), *in_brief(self.results)):
                yield paragraph(f"  {title}: {text}")

    def ending(self) -> Iterator[str]:
        yield self.run.ending()
        if self.run.is_artificial:
            yield "For the paper's real treebanks: arcbias run paper, or make run-all JOB=paper"
