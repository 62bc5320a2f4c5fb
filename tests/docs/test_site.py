"""The manual builds, fails on a gap, and works in a browser with no network."""

import shutil
import subprocess
import sys

import pytest

from tests.drawing.browser import chromium_at
from tests.support import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def clone(tmp_path):
    pytest.importorskip("zensical", reason="needs the extra `docs`")
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    for name in ("mkdocs.yml", "CHANGELOG.md"):
        shutil.copy(ROOT / name, tmp_path)
    (tmp_path / "lib").symlink_to(ROOT / "lib")
    return tmp_path


def build(folder):
    command = [sys.executable, "-m", "zensical", "build", "--strict"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [("[a link](galley.md)", "page does not exist"), ("{{ check_names() }}", "has no entry")],
)
def test_a_dead_link_or_a_name_with_no_entry_fails_the_build(clone, text, message):
    (clone / "docs/reference/python.md").write_text(text, "utf-8")
    result = build(clone)
    assert result.returncode
    assert message in result.stdout + result.stderr


def test_the_search_works_from_a_disk_on_a_phone(clone, browser):
    assert build(clone).returncode == 0
    with chromium_at(browser) as window:
        page = window.page
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto((clone / "site/index.html").as_uri())
        page.keyboard.press("Control+k")
        page.get_by_placeholder("Search").press_sequentially("walltime", delay=50)
        page.locator("a[href*='job-keys.html']", has_text="walltime").first.click()
        page.wait_for_url("**/job-keys.html*")
        assert "Each job's time limit" in page.inner_text("article")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        # Chromium remarks that it does not focus the search on a page with an anchor.
        window.errors[:] = [each for each in window.errors if "Autofocus" not in str(each)]
