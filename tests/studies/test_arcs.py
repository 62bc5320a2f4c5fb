import json
import shutil
from pathlib import Path

from polars.testing import assert_frame_equal

import arcbias
from tests.support import CASES, manifest, sentence, table, write


def test_the_arcs_job_reads_and_measures_and_does_nothing_else(cli, release):
    expected = arcbias.read(release)
    (release / "UD_Zeta-Bad").mkdir()
    shutil.copy(CASES / "30_cycle.conllu", release / "UD_Zeta-Bad/xx-ud-test.conllu")
    result = cli("run", "arcs", "--treebanks", release, "--cache", "cache", "--workers", "1")
    assert result.code == 1
    assert f"240 sentences, {len(expected):,} words" in result.out
    assert_frame_equal(table("arcs", "out/arcs"), expected)
    assert set(manifest("out/arcs")["tables"]) == {
        "arcs",
        "sentences",
        "treebanks",
        "splits",
        "broken",
        "skipped",
    }
    assert_frame_equal(
        table("sentences", "out/arcs"), arcbias.sentences(expected).drop("release", "language")
    )
    assert {folder.name for folder in Path("cache/tasks").iterdir()} == {"read", "sentences"}
    assert "xx-ud-test.conllu:10: cycle" in Path("out/arcs/report.html").read_text("utf-8")
    assert "has no figure for one bin" in cli("report", "out/arcs", "--bin", "4-6").err


def test_the_figures_weigh_languages_alike(cli):
    forwards, backwards = sentence([2, 0, 1]), sentence([0, 1, 2])
    texts = {"English-A": forwards * 90, "English-B": backwards * 10, "Hindi-C": backwards * 10}
    for name, text in texts.items():
        write(Path(f"ud/UD_{name}/xx-ud-test.conllu"), text)
    run = arcbias.run("arcs", treebanks="ud", workers=1, cache="cache")
    (distances,), (directions,) = (
        run.figure(name).to_dict()["datasets"].values() for name in ("distance", "direction")
    )
    family = "Indo-European (2)"
    assert {"family": family, "length": 3, "order": "real order", "distance": 2.25} in distances
    assert directions == [{"family": family, "relation": "dep", "head_final": 12.5}]


def test_a_run_of_format_1_gets_its_sentences_from_its_arcs(cli, release):
    today = arcbias.run("arcs", treebanks=release, workers=1, cache="cache").table("sentences")
    content = manifest("out/arcs")
    del content["tables"]["sentences"]
    content["files"] = [each for each in content["files"] if "sentences" not in each["path"]]
    write(Path("out/arcs/manifest.json"), json.dumps(content | {"format_version": 1}))
    assert_frame_equal(table("sentences", "out/arcs"), today)
    assert cli("report", "out/arcs").code == 0
