"""Get MaltParser's jars: from a folder that the user names, or by their Maven coordinates."""

import logging
import os
import shutil
import tempfile
from pathlib import Path

from arcbias._core.cache.home import cache_home, mark_used
from arcbias._core.errors import ArcbiasError
from arcbias._core.storage import file_digest, replacing

FOLDER_VARIABLE = "ARCBIAS_MALTPARSER"

_SHA256 = {
    "org.maltparser:maltparser:1.9.2": (
        "892801a5b1802387bf40a5bf0576490d031a58ccc27b9873d311771093bd3ddd"
    ),
    "de.bwaldvogel:liblinear:1.8": (
        "2fd58a8f3ae2e1ec0ac0ae1de2e5b061e653b25bd9cd0ae84f992b404fb66a31"
    ),
    "log4j:log4j:1.2.16": "7ae3fdde7ab0cae4735a2aec04381ad9b6e25c93d24205f3ed315d9866f12fe1",
    "tw.edu.ntu.csie:libsvm:3.1": (
        "12a189696da0338941afbd3d2d40691db5abde91c8d2ad77b8e55e7b8d64022f"
    ),
}

log = logging.getLogger(__name__)


def maltparser_jars() -> list[Path]:
    """MaltParser and its libraries, fetched on first use unless ARCBIAS_MALTPARSER has them."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        jars = sorted(Path(folder).expanduser().absolute().rglob("*.jar"))
        if not jars:
            raise ArcbiasError(f"{FOLDER_VARIABLE} names {folder}, which holds no .jar file")
        return jars
    return [_cached_jar(coordinates, digest) for coordinates, digest in _SHA256.items()]


def _cached_jar(coordinates: str, digest: str) -> Path:
    _, artifact, version = coordinates.split(":")
    jar = cache_home() / "maltparser" / f"{artifact}-{version}.jar"
    mark_used(jar)
    if not jar.is_file() or file_digest(jar) != digest:
        log.info("Fetching %s", coordinates)
        with replacing(jar) as draft:
            try:
                _fetch(coordinates, draft)
                if file_digest(draft) != digest:
                    raise RuntimeError("the file has the wrong SHA-256")
            except (OSError, RuntimeError, ValueError) as error:
                raise ArcbiasError(
                    f"could not fetch {coordinates}: {error}\nDownload MaltParser 1.9.2 from"
                    f" maltparser.org, and set {FOLDER_VARIABLE} to the unpacked folder"
                ) from None
    return jar


def _fetch(coordinates: str, target: Path) -> None:
    """jgo keeps what it has of a cut download, so it gets a repository that is thrown away."""
    from jgo.config import GlobalSettings
    from jgo.maven import MavenContext

    group, artifact, version = coordinates.split(":")
    settings = GlobalSettings.load()
    with tempfile.TemporaryDirectory(prefix="arcbias-") as scratch:
        context = MavenContext(repo_cache=Path(scratch), local_repos=[settings.repo_cache])
        context.remote_repos = settings.repositories or context.remote_repos
        component = context.project(group, artifact).at_version(version)
        shutil.copyfile(component.artifact().resolve(), target)
