"""Another program's parses in the paper's study."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.support import manifest, sentence, spoilt, table, write

OUTSIDE = '{parses = "theirs/{treebank}.conllu", system = "swap-eager"}'
CONTROL = '{name = "graph", parses = "theirs/{treebank}.conllu"}'


@pytest.fixture
def theirs(cli, release):
    for file in release.rglob("*-test.conllu"):
        name = file.parent.name.removeprefix("UD_")
        write(Path(f"theirs/{name}.conllu"), spoilt(file.read_text(), 0.3, name))


def algorithms(*items):
    return "--set", f"algorithms=[{', '.join(items)}]"


def test_with_a_system_they_join_the_correlations_and_without_one_they_are_a_control(
    run, cli, release, theirs
):
    assert run(*algorithms('"swap-eager"', '"covington-np"', OUTSIDE, CONTROL)).code == 0
    scores = table("scores").filter(treebank="Alpha-One")
    assert scores["algorithm", "group", "parser", "trained_on"].rows()[1:] == [
        ("covington-np", "non-projective", "builtin", "train"),
        ("theirs", "non-projective", "outside", None),
        ("graph", "control", "outside", None),
    ]
    own = arcbias.score(release / "UD_Alpha-One/xx-ud-test.conllu", "theirs/Alpha-One.conllu")
    assert scores["uas", "las"].row(2) == pytest.approx((own.uas, own.las))
    emd = table("emd").pivot("algorithm", index=["treebank", "bin"], values="emd")
    assert (emd["theirs"].equals(emd["swap-eager"]), "graph" in emd) == (True, False)
    assert table("correlations").filter(bin="7-9")["n"].item() == 9
    predicted = table("predictions").filter(treebank="Alpha-One", algorithm="theirs")
    assert (len(predicted), predicted["pred_head"].null_count()) == (own.to_dict()["words"], 0)
    assert manifest()["parses"]["Alpha-One"].keys() == {"theirs", "graph"}
    assert "Another program made the parses of theirs, graph" in Path(
        cli("report", "out/paper").out.strip()
    ).read_text("utf-8")


def test_they_need_no_training_split(run, cli, release, theirs):
    for file in release.rglob("*-train.conllu"):
        file.unlink()
    shutil.copytree("theirs", "gold")
    other = '{parses = "gold/{treebank}.conllu", system = "covington-np", allow_shift = true}'
    shutil.copy(release / "UD_Beta-Two/xx-ud-test.conllu", "gold/Beta-Two.conllu")
    result = run(*algorithms(OUTSIDE, other), "--set", "min_train_trees=1000")
    assert (result.code, table("correlations")["treebanks"].max()) == (0, 3)
    assert table("correlations").filter(bin="7-9")["r"].item() is not None
    assert table("rivals").filter(explanation="mean_distance")["r"].count()
    assert cli("report", "out/paper").code == 0


def test_the_displacement_of_words_that_do_not_align(run, release):
    folder = release / "UD_Alpha-One"
    write(folder / "xx-ud-test.conllu", sentence([3, 3, 0, 3], ["a", "bc", "d", "e"]))
    write(Path("theirs/Alpha-One.conllu"), sentence([4, 4, 4, 0, 2], ["a", "b", "c", "d", "e"]))
    assert run(*algorithms(CONTROL), "--only", "Alpha-One").code == 0
    # a is right at 2, as in the gold words; b, c and e are wrong, at 2, 1 and -3 of the parse's.
    rows = table("displacement_scores")["displacement", "gold", "predicted", "correct"].rows()
    assert rows == [(-3, 0, 1, 0), (-1, 1, 0, 0), (1, 1, 1, 0), (2, 1, 2, 1)]
    assert table("predictions")["pred_head", "pred_displacement"].rows() == [
        (3, 2),
        (-1, None),
        (0, None),
        (-1, -3),
    ]


def test_a_missing_or_wrong_file_fails_its_treebank_alone(run, theirs):
    Path("theirs/Alpha-One.conllu").unlink()
    shutil.copy("theirs/Gamma-Three.conllu", "theirs/Beta-Two.conllu")
    assert run(*algorithms('"covington-np"', OUTSIDE)).code == 1
    reasons = dict(table("skipped")["treebank", "reason"].rows())
    assert "Alpha-One.conllu: cannot be read" in reasons["Alpha-One"]
    assert "the texts differ" in reasons["Beta-Two"]
    assert table("scores")["treebank"].unique().to_list() == ["Gamma-Three"]


def test_their_path_starts_from_the_job_file(cli, release, theirs):
    write(Path("jobs/job.toml"), f"algorithms = [{CONTROL.replace('theirs', '../theirs')}]")
    assert (
        cli("run", "jobs/job.toml", "--treebanks", release, "--workers", "1", "--dry-run").code == 0
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"system": "arc-eager", "c": 1.0}, "unknown key 'c'"),
        ({"root": "right"}, "no setting such as root"),
        ({"parser": "maltparser"}, "leave out the key parser"),
        ({"group": "projective"}, "has no inherent distribution"),
        ({}, "cannot be trained"),
    ],
)
def test_keys_that_make_no_sense(keys, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.train(pl.DataFrame({"id": 1, "head": 0, "upos": "X"}), {"parses": "a", **keys})
