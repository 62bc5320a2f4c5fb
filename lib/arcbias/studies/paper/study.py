"""Does an algorithm parse a treebank better when its inherent distribution fits it?"""

from typing import Any

import polars as pl

from arcbias.engine.distributions import Walks
from arcbias.engine.rounds import LeftOut, Rounds
from arcbias.engine.study import Study
from arcbias.engine.treebank import Treebank
from arcbias.runtime.manifest import table_file
from arcbias.studies.paper import schemas, tables
from arcbias.studies.paper.comparing import compare_figures
from arcbias.studies.paper.job import CORRELATIONS, PaperJob
from arcbias.studies.paper.methods import methods
from arcbias.studies.paper.page.sections import page
from arcbias.studies.paper.parses import Parses


def per_treebank(treebank: Treebank, job: PaperJob) -> Rounds[dict[str, Any]]:
    walks = Walks(treebank, job.estimator, job.repetitions)
    treebank.note(role="parsed", manifest={"reading": job.reading.name})
    if not job.trains_parsers:
        treebank.note(role="distributions")
        yield (alone := walks.compared(treebank.test(), job.algorithms))
        return tables.distribution_tables(alone, job)

    is_all_outside = len(job.outside) == len(job.algorithms)
    train, test = (None, treebank.test()) if is_all_outside else treebank.train_and_test()
    compared = None
    if "distributions" in job.analyses:
        compared = walks.compared(test, job.algorithms)
        treebank.note(role="parsed; in the correlations")
        if shortfall := job.shortfall(train, test):
            if "displacement" not in job.analyses:
                raise LeftOut(shortfall)
            role = "parsed; too small for the correlations"
            treebank.note(role=role, left_out_of={CORRELATIONS: shortfall})
    parses = Parses.of(treebank, test, job.algorithms, list(job.groups.values()), job.seeds)
    yield [parses.scored, compared] if compared else [parses.scored]

    own = {**tables.score_tables(parses, train, job), "predictions": parses.predictions()}
    if compared is None:
        return own
    sizes = {
        "train_trees": train.file.sentences if train else None,
        "test_trees": test.count,
        "train_words": train.words if train else None,
    }
    own["_sizes"] = pl.DataFrame({"language": treebank.language, **sizes})
    return {**own, **tables.distribution_tables(compared, job)}


STUDY = Study(
    PaperJob,
    per_treebank,
    tables.across_treebanks,
    page,
    methods=methods,
    compare=compare_figures,
    tables=schemas.PER_TREEBANK,
    large_tables=["predictions"],
    file_names=lambda treebanks: map(table_file, tables.ACROSS_TREEBANKS),
    needs_a_treebank=False,
    has_one_round=True,
    has_views=True,
)
