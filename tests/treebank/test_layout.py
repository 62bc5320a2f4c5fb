import pytest

import arcbias
from arcbias.treebank.layout import find_treebanks, select_treebanks
from tests.support import sentence, write


def lay_out(folder, *names):
    for name in names:
        write(folder / name, sentence([0, 1]))
    return folder


def found(path):
    return {
        treebank.name: {
            split: [file.name for file in files] for split, files in treebank.splits().items()
        }
        for treebank in find_treebanks(path)
    }


def test_both_layouts_of_ud_give_todays_names(tmp_path):
    lay_out(
        tmp_path / "ud-treebanks-v2.10",
        "UD_English/en-ud-test.conllu",
        "UD_English/en-ud-test.txt",
        "UD_English/._en-ud-test.conllu",
        "UD_Czech-PDT/cs_pdt-ud-train-b.conllu",
        "UD_Czech-PDT/cs_pdt-ud-train-a.conllu",
        "UD_Czech-PDT/cs_pdt-ud-sample.conllu",
        "UD_Czech-PDT/not-to-release/test.conllu",
    )
    arcs = arcbias.read(tmp_path).filter(id=1)
    assert arcs.select("release", "treebank", "language", "split", "file", "sentence").rows() == [
        ("2.10", "Czech-PDTC", "Czech", "train", "cs_pdt-ud-train-a.conllu", 0),
        ("2.10", "Czech-PDTC", "Czech", "train", "cs_pdt-ud-train-b.conllu", 1),
        ("2.10", "English-EWT", "English", "test", "en-ud-test.conllu", 0),
    ]


@pytest.mark.parametrize(
    ("name", "split"),
    [
        ("train.conllu", "train"),
        ("Train.CONLLU.GZ", "train"),
        ("training.conll", "train"),
        ("my_corpus.dev.conllx", "dev"),
        ("valid.conllup", "dev"),
        ("test.conllu.txt", "test"),
        ("latest.conllu", "all"),
    ],
)
def test_a_users_own_names(tmp_path, name, split):
    assert found(lay_out(tmp_path / "mine", name)) == {"mine": {split: [name]}}


def test_the_current_folder_has_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path / "mine", "test.conllu"))
    assert arcbias.read(".")["treebank"][0] == "mine"


def test_two_treebanks_in_one_folder_stay_apart(tmp_path):
    lay_out(tmp_path, "de-train.conllu", "en-train.conllu")
    assert found(tmp_path) == {
        "de": {"train": ["de-train.conllu"]},
        "en": {"train": ["en-train.conllu"]},
    }


@pytest.mark.parametrize(
    "names",
    [
        ("train.conllu", "train.conllu.gz"),
        ("train.conllu", "train (copy).conllu"),
        ("test-gold.conllu", "test-predicted.conllu"),
    ],
)
def test_rival_files_are_not_joined(tmp_path, names):
    with pytest.raises(arcbias.TreebankError, match="cannot tell which file"):
        arcbias.read(lay_out(tmp_path, *names))


@pytest.mark.parametrize(
    "names",
    [
        ("test.conllu", "extra.conllu"),
        ("test.conllu", "a/test.conllu", "b/test.conllu"),
        ("UD_A/test.conllu", "notes.conllu"),
        ("a/test.conllu", "b/c/d/e/test.conllu"),
    ],
)
def test_no_file_is_passed_over(tmp_path, names):
    with pytest.raises(arcbias.TreebankError, match="cannot tell which treebank") as refusal:
        find_treebanks(lay_out(tmp_path / "mine", *names))
    assert all(name in str(refusal.value) for name in names)


@pytest.mark.parametrize(
    ("old", "today"),
    [
        ("Czech", "Czech-PDTC"),
        ("Kurmanji", "Northern_Kurdish-Kurmanji"),
        ("Egyptian-UJaen", "Egyptian-PC"),
    ],
)
def test_every_rename_is_followed(tmp_path, old, today):
    assert list(found(lay_out(tmp_path, f"UD_{old}/test.conllu"))) == [today]


def test_two_releases_at_once_are_refused(tmp_path):
    lay_out(
        tmp_path, "2.1/UD_English/en-ud-test.conllu", "2.2/UD_English-EWT/en_ewt-ud-test.conllu"
    )
    with pytest.raises(arcbias.TreebankError, match="are both English-EWT"):
        find_treebanks(tmp_path)


@pytest.mark.parametrize("name", ["", "missing"])
def test_nothing_there_says_what_was_looked_for(tmp_path, name):
    with pytest.raises(arcbias.TreebankError, match=r"looked for \.conllu"):
        find_treebanks(tmp_path / name)


def test_selection(tmp_path):
    treebanks = find_treebanks(
        lay_out(tmp_path, "UD_English-EWT/test.conllu", "UD_Tamil/test.conllu")
    )
    for name in ("English-EWT", "UD_English-EWT", "English", "english-ewt"):
        assert select_treebanks(treebanks, [name]) == treebanks[:1]
    with pytest.raises(arcbias.ArcbiasError, match="choose from: English-EWT, Tamil-TTB"):
        select_treebanks(treebanks, ["Klingon"])
