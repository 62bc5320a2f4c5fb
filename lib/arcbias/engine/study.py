"""What a study consists of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arcbias._core.errors import ArcbiasError
from arcbias.engine.job import Job
from arcbias.engine.rounds import Rounds, Tables
from arcbias.engine.treebank import Treebank

if TYPE_CHECKING:
    from arcbias.drawing.page import Page
    from arcbias.engine.stored_run import StoredRun
    from arcbias.releases.store import TreebankSet


@dataclass(frozen=True)
class Study:
    """A question that is asked of many treebanks: its settings, tasks, statistics and page."""

    settings: type[Job]
    """Its job keys: `Job`, `ParsingJob`, or a subclass of either with fields of its own."""
    per_treebank: Callable[[Treebank, Any], Rounds[Any] | Tables]
    """`per_treebank(treebank, job)` yields tasks, and then returns DataFrames by their names.

    The tasks that all treebanks yield run side by side. Each name becomes one table of the run,
    with a column `treebank` in front. A table whose name starts with `_` is not stored.
    """
    across_treebanks: Callable[[Tables, Any], Tables] | None = None
    """`across_treebanks(tables, job)` gets those tables, and returns more, or replacements.

    It also gets `treebanks`, with each one's `language`, `family`, `genus` and `cluster`.
    """
    page: Callable[["StoredRun"], "Page"] | None = None
    """`page(run)` makes the report from the finished run. By default it shows the tables."""
    _: KW_ONLY
    name: str | None = None
    """What its runs call it. By default, that is the name of its file."""
    tables: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The columns and types of tables that should have them even if no treebank takes part."""
    large_tables: Sequence[str] = ()
    """The tables that are returned as LazyFrames, and get a file for each treebank."""
    summary: Callable[["StoredRun"], str] | None = None
    """`summary(run)` is what `arcbias run` prints. By default, the page says what that is."""
    methods: Callable[["StoredRun"], Iterable[str]] | None = None
    """`methods(run)` gives the sentences for the paragraph on the method in an export.

    They follow those on the data. By default they describe the job's `algorithms`.
    """
    compare: Callable[["StoredRun", "StoredRun", Mapping[str, str]], Tables] | None = None
    """More tables for a comparison of two runs, given the treebanks' new names by the old."""
    file_names: Callable[[Sequence[str]], Iterable[str]] | None = None
    """Given the treebanks' names, the other files that it may write. They are checked first."""
    source: Callable[[Any, Path], "TreebankSet"] | None = None
    """`source(job, cache)` finds the treebanks, if the key `treebanks` alone does not."""
    needs_a_treebank: bool = True
    """Whether a run in which no treebank takes part is an error, and stores nothing."""
    has_one_round: bool = False
    """Whether `per_treebank` yields only once, so that a dry run knows all the tasks."""
    has_views: bool = False
    """Whether its page heeds `run.focus`, the bin and the treebank that a reader asks for."""

    @property
    def is_shipped(self) -> bool:
        """If not, its code may read anything and use anything, such as a GPU."""
        return getattr(self.per_treebank, "__module__", "").startswith("arcbias.")

    def __post_init__(self) -> None:
        if not (isinstance(self.settings, type) and issubclass(self.settings, Job)):
            raise ArcbiasError("a study's settings should be arcbias.studies.Job, or a subclass")
