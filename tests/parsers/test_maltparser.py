import io
import shutil
import tempfile
import zipfile

import pytest

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.maltparser import jars, java
from tests.support import CASES, stored_in, train_and_parse, with_stored, write

ARC_EAGER = {"system": "arc-eager", "parser": "maltparser"}


def located():
    (parser := Algorithm.of(ARC_EAGER).parser).check()
    return parser


def test_jars_from_a_folder_and_awkward_paths(maltparser, tmp_path, monkeypatch):
    folder = tmp_path / "50% #1: é"
    (folder / "lib").mkdir(parents=True)
    for jar in maltparser.installation.jars:
        shutil.copy(jar, folder / "lib")
    monkeypatch.setenv("ARCBIAS_MALTPARSER", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    local = located()
    assert (local.version, local.fingerprint) == ("1.9.2", maltparser.fingerprint)
    words = arcbias.read(CASES / "07_spaces_in_form.conllu")
    assert train_and_parse(words, words, ARC_EAGER)["pred_head"].count() == len(words)


def test_a_model_may_hold_only_maltparsers_own_classes(maltparser, tmp_path, monkeypatch):
    words = arcbias.read(CASES / "01_clean.conllu")
    model, other = arcbias.train(words, ARC_EAGER), io.BytesIO()
    # Boolean.TRUE, as Java serialises it: harmless, and not on the list.
    stranger = (
        b"\xac\xed\0\5sr\0\x11java.lang.Boolean\xcd r\x80\xd5\x9c\xfa\xee\2\0\1Z\0\5valuexp\1"
    )
    with (
        zipfile.ZipFile(io.BytesIO(stored_in(model)["model"])) as old,
        zipfile.ZipFile(other, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, stranger if name.endswith(".moo") else old.read(name))
    with pytest.raises(arcbias.ArcbiasError, match="Could not load object"):
        with_stored(model, model=other.getvalue()).parse(words)
    monkeypatch.setattr("arcbias.parsers.maltparser.parser._MODEL_CLASSES", "*")
    with pytest.raises(arcbias.ArcbiasError, match="Boolean cannot be cast"):
        with_stored(model, model=other.getvalue()).parse(words)


def test_a_failure_shows_the_command_and_its_output(maltparser, tmp_path, monkeypatch):
    shutil.copy(maltparser.installation.jars[0], tmp_path)
    monkeypatch.setenv("ARCBIAS_MALTPARSER", str(tmp_path))
    with pytest.raises(
        arcbias.ArcbiasError, match=r"(?s)exit code 1: .*org.maltparser.Malt.*NoClassDefFound"
    ):
        arcbias.train(CASES / "01_clean.conllu", ARC_EAGER)


def test_a_folder_without_maltparser(maltparser, tmp_path, monkeypatch):
    monkeypatch.setenv("ARCBIAS_MALTPARSER", str(tmp_path))
    with pytest.raises(arcbias.ArcbiasError, match=r"holds no \.jar"):
        located()
    write(tmp_path / "other.jar", "text")
    with pytest.raises(arcbias.ArcbiasError, match="none of the jars"):
        located()


def test_a_wrong_download_is_not_kept(tmp_path, monkeypatch):
    monkeypatch.delenv("ARCBIAS_MALTPARSER", raising=False)
    monkeypatch.setenv("ARCBIAS_CACHE", str(tmp_path))
    monkeypatch.setattr(jars, "_fetch", lambda coordinates, target: target.write_text("<html>"))
    with pytest.raises(arcbias.ArcbiasError, match=r"(?s)wrong SHA-256.*ARCBIAS_MALTPARSER"):
        jars.maltparser_jars()
    assert not list(tmp_path.rglob("*.jar"))


def test_an_old_setpriv_does_not_stop_java(maltparser, tmp_path, monkeypatch):
    write(tmp_path / "setpriv", "#!/bin/sh\nexit 1\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(java, "_guard", java._guard.__wrapped__)
    assert located().installation == maltparser.installation
