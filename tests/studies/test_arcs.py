import shutil
from pathlib import Path

from polars.testing import assert_frame_equal

import arcbias
from tests.support import CASES, manifest, table


def test_the_arcs_job_reads_and_does_nothing_else(cli, release):
    expected = arcbias.read(release)
    (release / "UD_Zeta-Bad").mkdir()
    shutil.copy(CASES / "30_cycle.conllu", release / "UD_Zeta-Bad/xx-ud-test.conllu")
    result = cli("run", "arcs", "--treebanks", release, "--cache", "cache", "--workers", "1")
    assert result.code == 1
    assert f"240 sentences, {len(expected):,} words" in result.out
    assert_frame_equal(table("arcs", "out/arcs"), expected)
    assert set(manifest("out/arcs")["tables"]) == {
        "arcs",
        "treebanks",
        "splits",
        "broken",
        "skipped",
    }
    assert [folder.name for folder in Path("cache/tasks").iterdir()] == ["read"]
    assert "xx-ud-test.conllu:10: cycle" in Path("out/arcs/report.html").read_text("utf-8")
    assert "has no figure for one bin" in cli("report", "out/arcs", "--bin", "4-6").err
