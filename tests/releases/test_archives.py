"""Archives on disk."""

import io
import shutil
import tarfile
import zipfile

import pytest

from arcbias._core.errors import ArcbiasError
from arcbias.releases import archives
from arcbias.releases.addresses import Download
from arcbias.releases.store import open_source
from tests.mirror import packed
from tests.support import table, write


def opened(archive):
    return open_source(str(archive), [], Download(), archive.parent / "cache").treebanks


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_gives_what_its_folder_does(release, tmp_path, kind):
    archive = shutil.make_archive(tmp_path / "my copy", kind, release.parent, release.name)
    for treebank in (found := opened(tmp_path / archive)):
        original = release / f"UD_{treebank.name}"
        assert treebank.release == "2.99"
        assert [file.read_bytes() for file in treebank.files] == [
            file.read_bytes() for file in sorted(original.iterdir())
        ]
    assert len(found) == 3


def test_a_run_on_an_archive(run, release, tmp_path):
    archive = write(tmp_path / "ud.tgz", packed(release))
    assert run("--parser", "none", "--only", "Beta-Two", treebanks=archive).code == 0
    assert table("splits").select("release", "treebank").unique().rows() == [("2.99", "Beta-Two")]


@pytest.mark.parametrize(
    ("name", "kind", "link"),
    [
        ("../x", tarfile.REGTYPE, ""),
        ("/x", tarfile.REGTYPE, ""),
        ("a\\..\\..\\x", tarfile.REGTYPE, ""),
        ("a/x", tarfile.SYMTYPE, "../../x"),
        ("a/x", tarfile.SYMTYPE, "/x"),
        ("a/x", tarfile.LNKTYPE, "../x"),
    ],
)
def test_nothing_leaves_the_folder(tmp_path, name, kind, link):
    member = tarfile.TarInfo(name)
    member.type, member.linkname = kind, link
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        archive.addfile(member, io.BytesIO())
    with pytest.raises(ArcbiasError, match=r"a\.tar: the archive has a path outside its folder"):
        opened(tmp_path / "a.tar")


def test_nothing_leaves_the_folder_of_a_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../x", "")
    with pytest.raises(ArcbiasError, match="a path outside its folder"):
        opened(tmp_path / "a.zip")


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.7])
def test_a_cut_archive(release, tmp_path, kind, share):
    archive = tmp_path / shutil.make_archive(tmp_path / "a", kind, release)
    write(archive, archive.read_bytes()[: int(share * archive.stat().st_size)])
    with pytest.raises(ArcbiasError, match="cut short or damaged"):
        opened(archive)
    assert not list((tmp_path / "cache").rglob("*.conllu"))


def test_too_large_an_archive(release, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "LARGEST_UNPACKED", 1000)
    with pytest.raises(ArcbiasError, match="the limit"):
        opened(write(tmp_path / "a.tgz", packed(release)))
