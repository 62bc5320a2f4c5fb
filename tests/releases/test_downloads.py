"""Releases by name, from a stand-in server."""

import io
import tarfile
from pathlib import Path
from unittest.mock import Mock

import pytest

from arcbias._core.errors import ArcbiasError
from arcbias.cli.options import settings_in
from arcbias.engine.job_files import overridden, read_job
from arcbias.releases.addresses import Download, filled
from arcbias.releases.catalogue import Version, handle_of, listed_releases
from arcbias.releases.store import open_source
from tests.mirror import packed
from tests.processes import free_port
from tests.support import manifest, table, write

NAMES = ["Alpha-One", "Beta-Two", "Gamma-Three"]


@pytest.fixture
def fetch(mirror, tmp_path):
    def call(name, only=(), **keys):
        source = open_source(name, only, Download(**mirror.addresses | keys), tmp_path / "cache")
        return [treebank.name for treebank in source.treebanks]

    return call


def kept(cache):
    return [file for file in cache.rglob("*") if file.is_file() and file.suffix != ".lock"]


def escaping(name):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    return content.getvalue()


def test_the_latest_release_is_fetched_once_and_its_sum_recorded(run, mirror, release):
    mirror.publish("2.99", b"older")
    digest = mirror.publish("2.100", release)
    result = run("--parser", "none", *mirror.options, treebanks="latest")
    assert "Downloading ud-treebanks-v2.100.tgz 100%" in result.err
    assert f"no checksum is known for ud-treebanks-v2.100.tgz; recorded {digest}" in result.err
    assert manifest()["archives"] == {"ud-treebanks-v2.100.tgz": digest}
    assert set(table("arcs")["release"]) == {"2.100"}
    assert "127.0.0.1" not in str(manifest())
    mirror.requests.clear()
    assert run("--parser", "none", *mirror.options, treebanks="2.100").code == 0
    assert mirror.requests == []


def test_the_paper_job_asks_for_2_1_and_checks_its_sum(cli, mirror, release):
    mirror.files["/11234/1-2515/ud-treebanks-v2.1.tgz"] = packed(release)
    result = cli("run", "paper", "--cache", "cache", *mirror.options)
    assert result.code == 1
    assert (
        "should be 446cc70f2194d0141fb079fb22c05b310cae9213920e3036b763899f349fee9b" in result.err
    )
    assert kept(Path("cache")) == []


def test_the_default_address_of_a_known_release_needs_no_page():
    offline = Download(page=f"http://127.0.0.1:{free_port()}")
    assert filled(offline.release, version="2.19", handle=handle_of(Version(2, 19), offline)) == (
        "https://lindat.mff.cuni.cz/repository/server/api/core/bitstreams/handle/11234/1-6316/"
        "ud-treebanks-v2.19.tgz"
    )


@pytest.mark.parametrize(
    ("content", "behaviour", "keys", "message"),
    [
        (None, {}, {"sha256": "0" * 64}, "wrong checksum"),
        (None, {"cuts": True}, {}, "the download was cut short"),
        (None, {"cuts": True, "tells_length": False}, {}, "cut short or damaged"),
        (b"<!DOCTYPE html><html>Sign in", {}, {}, "a web page, and not an archive"),
        (b"", {}, {}, "cut short or damaged"),
        (escaping("../../../../escaped"), {}, {}, "a path outside its folder"),
        (escaping("README"), {}, {}, "no treebanks in this archive"),
    ],
    ids=["checksum", "cut", "cut silently", "page", "empty", "escaping", "no treebank"],
)
def test_a_bad_download_leaves_nothing(
    fetch, mirror, release, tmp_path, content, behaviour, keys, message
):
    mirror.publish("2.99", release if content is None else content)
    vars(mirror).update(behaviour)
    with pytest.raises(ArcbiasError, match=message):
        fetch("2.99", **keys)
    assert kept(tmp_path / "cache") == list(tmp_path.rglob("escaped")) == []
    mirror.cuts = False
    assert fetch("2.99", sha256=mirror.publish("2.99", release)) == NAMES


def test_what_was_kept_is_mended(fetch, mirror, release, tmp_path):
    mirror.publish("2.99", release)
    fetch("2.99")
    file = next((tmp_path / "cache").rglob("*.conllu"))
    whole = file.read_bytes()
    write(file, whole[:50])
    mirror.requests.clear()
    assert (fetch("2.99"), file.read_bytes(), mirror.requests) == (NAMES, whole, [])
    write(file, "")
    write(next(tmp_path.glob("cache/releases/*/*.tgz")), "cut")
    assert (fetch("2.99"), file.read_bytes()) == (NAMES, whole)


def test_a_recorded_sum_binds_later_downloads(fetch, mirror, release, tmp_path):
    mirror.publish("2.99", release)
    fetch("2.99")
    next(tmp_path.glob("cache/releases/*/*.tgz")).unlink()
    next((tmp_path / "cache").rglob("*.conllu")).unlink()
    mirror.publish("2.99", release / "UD_Alpha-One")
    with pytest.raises(ArcbiasError, match=r"wrong checksum.*remove .*\.sha256"):
        fetch("2.99")


def test_only_fetches_just_those_treebanks(fetch, mirror, release):
    archive = packed(release / "UD_Alpha-One", "UD_English-EWT-r2.1")
    mirror.files["/UD_English-EWT/r2.1.tar.gz"] = archive
    assert fetch("2.1", ["UD_English"]) == fetch("2.1", ["English-EWT"]) == ["English-EWT"]
    assert mirror.requests == ["/UD_English-EWT/r2.1.tar.gz"]
    with pytest.raises(ArcbiasError, match=r"404.*Is Klingon a treebank of release 2\.1"):
        fetch("2.1", ["Klingon"])
    with pytest.raises(ArcbiasError, match="not the name of a UD treebank"):
        fetch("2.1", ["../x"])


def test_only_takes_from_a_release_that_is_kept(fetch, mirror, release):
    mirror.publish("2.99", release)
    fetch("2.99")
    mirror.requests.clear()
    assert (fetch("2.99", ["beta-two"]), mirror.requests) == (["Beta-Two"], [])


def test_the_page(fetch, mirror):
    for version in ("2.9", "2.10"):
        mirror.publish(version, b"")
    listed = listed_releases(Download(**mirror.addresses))
    assert [(str(key), each.handle) for key, each in listed.items()] == [
        ("2.9", "11234/1-29"),
        ("2.10", "11234/1-210"),
    ]
    with pytest.raises(ArcbiasError, match=r"unknown release '9\.99'"):
        fetch("9.99")
    mirror.files["/download.html"] = b"<html>We have moved"
    with pytest.raises(ArcbiasError, match="found no release on the page"):
        fetch("latest")


def test_no_server_and_no_password_in_the_message(fetch):
    with pytest.raises(ArcbiasError, match=r"could not get http://127\.0\.0\.1:\d+/: no answer"):
        fetch("latest", page=f"http://me:secret@127.0.0.1:{free_port()}/")


@pytest.mark.parametrize("query", ["?token=secret", "?a=b c&token=secret", "?to=a@b&token=secret"])
def test_no_token_in_the_message_which_says_what_else_to_do(fetch, mirror, query):
    with pytest.raises(ArcbiasError, match=r"404.*--treebanks.*--only") as refusal:
        fetch("2.1", release=mirror.addresses["release"] + query)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("status", [429, 500])
def test_a_passing_fault_is_tried_again(fetch, mirror, release, status):
    mirror.publish("2.99", release)
    mirror.faults = [status]
    assert fetch("2.99") == NAMES


def test_a_trickle_is_given_up(fetch, mirror, release, monkeypatch):
    monkeypatch.setattr("arcbias.releases.transfer.IN_SECONDS", 0.5)
    mirror.publish("2.99", release)
    mirror.trickles = True
    with pytest.raises(ArcbiasError, match="too slow"):
        fetch("2.99")


def test_each_mirror_has_its_own_copy_and_a_sum_must_apply(fetch, mirror, release):
    mirror.publish("2.99", release)
    mirror.files["/other/2.99"] = packed(release / "UD_Beta-Two")
    other = mirror.addresses["page"].replace("download.html", "other/{version}")
    assert (fetch("2.99"), fetch("2.99", release=other)) == (NAMES, ["Beta-Two"])
    with pytest.raises(ArcbiasError, match="which it cannot check"):
        fetch("2.1", ["English-EWT"], sha256="0" * 64)


def test_latest_resumes_with_its_own_release_and_no_network(run, mirror, release, monkeypatch):
    def latest():
        return run("--parser", "none", *mirror.options, treebanks="latest")

    mirror.publish("2.98", release)
    with monkeypatch.context() as patch:
        patch.setattr("arcbias.api.runs.run_study", Mock(side_effect=ArcbiasError("stopped")))
        assert latest().code == 1
    mirror.publish("2.99", release)
    mirror.requests.clear()
    assert (latest().code, manifest()["releases"], mirror.requests) == (0, ["2.98"], [])
    assert (latest().code, manifest()["releases"]) == (0, ["2.99"])
    mirror.files.clear()
    assert "Staying with release 2.99" in latest().err


def test_2_10_is_not_2_1_in_toml(tmp_path):
    job = write(tmp_path / "job.toml", "treebanks = 2.10")
    assert read_job(job)["treebanks"] == "2.10"
    assert overridden(read_job(job), settings_in(["treebanks=2.20"]))["treebanks"] == "2.20"
