import gc
import logging
import os
import subprocess
import sys
from contextlib import ExitStack
from shutil import which
from typing import NamedTuple
from unittest import mock

import pytest
from distributed import Security
from filelock import FileLock
from hypothesis import HealthCheck, settings

from arcbias._core.errors import ArcbiasError
from arcbias.cli import main
from arcbias.parsers.algorithm import Algorithm
from arcbias.runtime.clusters import local
from arcbias.runtime.clusters.settings import Local
from tests.mirror import serving
from tests.slurm import PROGRAMS, one_node_slurm
from tests.support import (
    HOSTILE,
    NO_SIZE_RULE,
    UNDRAWN,
    command,
    real_data,
    write_languages,
    write_release,
)

settings.register_profile(
    "arcbias",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("arcbias")
# Numba, Altair and Dask fill a process with objects, which each collection of garbage goes through.
gc.set_threshold(50_000)


SLOW_FIXTURES = {"ud", "maltparser", "browser", "firefox", "window", "latex", "slurm", "study"}
"""A test that needs real data, another program or a whole report is in the slow tier."""
JAVA = which("java")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & {*item.fixturenames} or item.path.parent.name == "neural":
            item.add_marker(pytest.mark.slow)
    # A group stays on one process, so it must not be what the others wait for at the end.
    items.sort(key=lambda item: item.get_closest_marker("xdist_group") is None)


def pytest_collection_finish():
    """What has been imported stays to the end, so no collection of garbage need go through it."""
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("ARCBIAS_TEST_EVERYTHING"):
        report.outcome = "failed"
        report.longrepr = f"every test must run in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """The receipts of the tests' files stay out of the user's own."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def quick_java():
    """Its optimising compiler takes more time than it saves in runs as short as these."""
    os.environ.setdefault("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")


@pytest.fixture(autouse=True)
def only_python(request):
    """A quick test finds neither Java nor PyTorch, as on a machine that does not have them."""

    def without_java(*arguments, **options):
        found = which(*arguments, **options)
        return None if found == JAVA else found

    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("slow"):
            patch.delenv("JAVA_HOME", raising=False)
            patch.setattr("shutil.which", without_java)
            patch.setattr("arcbias.parsers.encoder.find_spec", lambda name: None)
        yield


@pytest.fixture(scope="session")
def ud():
    """The folder of real UD releases."""
    if real_data() is None:
        pytest.skip("needs real treebanks: set ARCBIAS_TEST_DATA")
    return real_data()


@pytest.fixture(scope="session")
def conll2018(ud):
    """The gold files and five systems' outputs of the CoNLL 2018 shared task."""
    if not (folder := ud.parent / "conll2018").exists():
        pytest.skip("needs the folder conll2018 under ARCBIAS_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def pdftotext():
    if not (program := which("pdftotext")):
        pytest.skip("needs Poppler's pdftotext on PATH")
    return program


@pytest.fixture(scope="session")
def latex(pdftotext):
    is_there = which("lualatex")
    if (
        not is_there
        or subprocess.run(
            ["kpsewhich", "tikz-dependency.sty", "environ.sty"], capture_output=True
        ).returncode
    ):
        pytest.skip("needs LaTeX with tikz-dependency")


@pytest.fixture(scope="session")
def firefox():
    if not (program := which("firefox-esr") or which("firefox")):
        pytest.skip("needs Firefox on PATH")
    return program


@pytest.fixture(scope="session")
def maltparser():
    try:
        (parser := Algorithm.of("arc-eager", "maltparser").parser).check()
    except ArcbiasError as error:
        pytest.skip(f"needs MaltParser: {error}")
    return parser


@pytest.fixture
def release(tmp_path):
    """Three small made-up treebanks, laid out as a UD release."""
    return write_release(tmp_path / "ud-treebanks-v2.99")


@pytest.fixture(scope="session")
def common_folder(tmp_path_factory, worker_id):
    """One that all processes of this pytest have."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session")
def study(common_folder):
    """A whole run, with its report, which no test may change. One treebank is too small."""
    place = common_folder / "study"
    with FileLock(common_folder / "study.lock"):
        if not (place / "run/report.html").exists():
            sizes = {"Aa-One": 150, "Aa-Two": 170, "Bb-One": 190, "Cc-One": 210, "Small-One": 40}
            write_languages(place / "ud-treebanks-v2.99", sizes | dict.fromkeys(HOSTILE, 160))
            rule = ["--set", "min_train_trees=100", "--set", "min_test_trees=100"]
            places = ["--treebanks", "ud-treebanks-v2.99", "--cache", "cache", "--out", "run"]
            result = command("run", "paper", *places, *rule, "--workers", "1", cwd=place)
            assert result.returncode == 0, result.stderr
    return place / "run"


@pytest.fixture(scope="session")
def browser():
    if not (chromium := which("chromium") or which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    return chromium


@pytest.fixture(scope="session")
def scheduler():
    """The address of a running cluster, which spares a test the start of its own."""
    with ExitStack() as stack:
        with mock.patch.object(local, "run_security", Security):
            connection = stack.enter_context(local.connect(Local(workers=1)))
        yield connection.client.scheduler.address


@pytest.fixture(scope="session")
def slurm_daemons(tmp_path_factory):
    if not all(map(which, PROGRAMS)) or os.geteuid():
        pytest.skip("needs root, and SLURM and munge on PATH")
    with one_node_slurm(tmp_path_factory.mktemp("slurm")) as slurm:
        yield slurm


@pytest.fixture
def slurm(slurm_daemons, monkeypatch):
    monkeypatch.setenv("SLURM_CONF", slurm_daemons.variables["SLURM_CONF"])
    return slurm_daemons


@pytest.fixture
def mirror():
    """A stand-in for UD's download page, LINDAT and GitHub."""
    with serving() as server:
        yield server


@pytest.fixture
def caplog(caplog):
    """While `scheduler` runs, Dask silences its logger's handlers, and pytest's is one of them."""
    caplog.set_level(logging.WARNING)
    return caplog


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, from an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["arcbias", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        code = ending.value.code
        return (
            Finished(1, out, err + code) if isinstance(code, str) else Finished(code or 0, out, err)
        )

    yield call
    log = logging.getLogger("arcbias")
    log.handlers, log.propagate = [], True
    log.setLevel(logging.NOTSET)


@pytest.fixture
def no_figures(monkeypatch):
    """A run makes its page and prints its summary, and draws nothing, which takes seconds."""
    monkeypatch.setattr(*UNDRAWN)


@pytest.fixture
def run(cli, release, scheduler):
    """Run the paper's job on `release`, with no size rule, into `out/paper`.

    Only with `summary` does it make the page, from which the summary comes.
    """

    def call(*arguments, treebanks=release, summary=False):
        where = [] if {"--workers", "--cluster"} & set(arguments) else ["--cluster", scheduler]
        places = ["--treebanks", treebanks, "--cache", "cache", *where]
        report = [] if summary else ["--no-report"]
        with mock.patch(*UNDRAWN):
            return cli("run", "paper", *places, *NO_SIZE_RULE, *report, *arguments)

    return call
