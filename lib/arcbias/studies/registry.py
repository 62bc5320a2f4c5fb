"""Find a study by its name or its file, and check a job's keys against it."""

from importlib import import_module

from arcbias._core.errors import ArcbiasError, unknown
from arcbias._core.user_code import UserFile, names_python_file
from arcbias.engine.study import Study

DEFAULT_STUDY = "paper"
COMPARISON = "compare"
WITHOUT_A_JOB = {
    COMPARISON: "arcbias.reports.comparison.page",
    "annotate": "arcbias.tools.annotate.page",
}
"""The runs that commands of their own make. Each module has a `page`, and may have `methods`."""
SHIPPED = {
    "paper": "arcbias.studies.paper.study",
    "replication": "arcbias.studies.replication.study",
    "learners": "arcbias.studies.learners.study",
    "grid": "arcbias.studies.grid.study",
    "arcs": "arcbias.studies.arcs.study",
    "evaluate": "arcbias.tools.evaluate.study",
    "search": "arcbias.tools.search.study",
    "diff": "arcbias.tools.diff.study",
    "audit": "arcbias.tools.audit.study",
    "optimize": "arcbias.tools.optimize.study",
    "root-position": "arcbias.studies.experiments.pages.root_position",
    "homogeneity": "arcbias.studies.experiments.pages.homogeneity",
    "sentence-length": "arcbias.studies.experiments.pages.sentence_length",
    "learning-curves": "arcbias.studies.experiments.pages.learning_curves",
    "n-version": "arcbias.studies.experiments.pages.n_version",
    "word-order": "arcbias.studies.experiments.pages.word_order",
}
"""Each one's module, which defines `STUDY` as a user's file does."""


def shipped_study(name: str) -> Study:
    study: Study = import_module(SHIPPED[name]).STUDY
    return study


def find_study(given: object) -> tuple[Study, str, UserFile | None]:
    """From a shipped study's name, a Python file's path or a Study: it, its name and its file."""
    if isinstance(given, Study):
        study, name, file = given, given.name or "study", UserFile.defining(given.per_treebank)
    elif names_python_file(given):
        study = (file := UserFile.at(str(given))).defined("STUDY", Study)
        name = study.name or file.path.name
    elif isinstance(given, str) and given in SHIPPED:
        return shipped_study(given), given, None
    else:
        raise ArcbiasError(f"{unknown('study', given, SHIPPED)}, or give the path of a .py file")
    if name in (*SHIPPED, *WITHOUT_A_JOB):
        raise ArcbiasError(f"{name} is the name of a shipped study; give yours another")
    return study, name, file
