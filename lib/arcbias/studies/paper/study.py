"""Does an algorithm parse a treebank better when its inherent distribution fits it?"""

from typing import Any

import polars as pl

from arcbias.engine.distributions import Walks
from arcbias.engine.study import LeftOut, Rounds, Study
from arcbias.engine.treebank import Treebank
from arcbias.runtime.manifest import table_file
from arcbias.studies.paper import schemas, tables
from arcbias.studies.paper.job import CORRELATIONS, PaperJob
from arcbias.studies.paper.page.sections import page
from arcbias.studies.paper.page.summary import summarise
from arcbias.studies.paper.parses import Parses


def per_treebank(treebank: Treebank, job: PaperJob) -> Rounds[dict[str, Any]]:
    record, walks = treebank.record, Walks(treebank, job.estimator, job.repetitions)
    record.provenance["reading"] = job.reading.name
    if not job.trains_parsers:
        record.role = "distributions"
        yield (alone := walks.compared(treebank.test(), job.algorithms))
        return tables.distribution_tables(alone, job)

    is_all_outside = len(job.outside) == len(job.algorithms)
    train, test = (None, treebank.test()) if is_all_outside else treebank.train_and_test()
    record.role, compared = "parsed", None
    if "distributions" in job.analyses:
        record.role, compared = "parsed; in the correlations", walks.compared(test, job.algorithms)
        if shortfall := job.shortfall(train, test):
            if "displacement" not in job.analyses:
                raise LeftOut(shortfall)
            record.role = "parsed; too small for the correlations"
            record.excluded[CORRELATIONS] = shortfall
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
    summary=summarise,
    tables=schemas.PER_TREEBANK,
    large_tables=["predictions"],
    file_names=lambda treebanks: map(table_file, tables.ACROSS_TREEBANKS),
    needs_a_treebank=False,
    has_one_round=True,
    has_views=True,
)
