"""What a user gets who installs arcbias, and does not work in a clone."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import ROOT, table

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("installation")]
NOBODY = 65534


@pytest.fixture(scope="module")
def place():
    """A folder that every user can reach, with an environment that has arcbias's dependencies."""
    if not (python := os.environ.get("ARCBIAS_TEST_PYTHON")):
        pytest.skip(
            "needs the network, root, and ARCBIAS_TEST_PYTHON: a Python that any user can run"
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        subprocess.run([python, "-m", "venv", folder / "env"], check=True)
        yield folder


def wheel(place):
    subprocess.run(
        [place / "env/bin/pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", place, ROOT],
        check=True,
    )
    return next(place.glob("arcbias-*.whl"))


def install(place, source):
    """Gives the names of the package's files."""
    pip = place / "env/bin/pip"
    subprocess.run([pip, "uninstall", "--quiet", "--yes", "arcbias"], check=True)
    subprocess.run(
        [pip, "install", "--quiet", "--constraint", ROOT / "constraints.txt", source],
        check=True,
    )
    (package,) = place.glob("env/lib/*/site-packages/arcbias")
    files = (file for file in package.rglob("*.*") if "__pycache__" not in file.parts)
    return {str(file.relative_to(package)) for file in files}


def test_the_demo_runs_for_a_user_with_no_java_once_there_is_a_cache(place):
    from_git = install(place, f"git+{ROOT.as_uri()}")
    assert from_git >= {"jobs/demo.toml", "releases/known.tsv", "applications/rules/starsem.toml"}
    assert install(place, wheel(place)) == from_git
    work = place / "work"
    work.mkdir()
    shutil.chown(work, NOBODY)
    options = ["--set", "artificial.treebanks=2", "--workers", "1"]
    options += ["--set", 'algorithms=["arc-eager", "arc-standard"]']

    def demo(**variables):
        return subprocess.run(
            [place / "env/bin/arcbias", "run", "demo", *options],
            cwd=work,
            env={"HOME": "/nonexistent", "PATH": str(place / "env/bin"), **variables},
            user=NOBODY,
            group=NOBODY,
            extra_groups=[],
            capture_output=True,
            text=True,
        )

    homeless = demo()
    assert (homeless.returncode, homeless.stderr.count("\n")) == (1, 1)
    assert "Set ARCBIAS_CACHE to a folder" in homeless.stderr
    result = demo(ARCBIAS_CACHE=str(work / "cache"))
    assert result.returncode == 0, result.stderr
    assert "no effect could have shown" in " ".join(result.stdout.lower().split())
    assert table("correlations", work / "out/demo").filter(bin="10-12")["r"].count() == 1
