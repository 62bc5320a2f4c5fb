"""What workers cannot reach by a path: a user's arc table, and what comes through a pipe.

Each is put in the cache. A table goes there as Parquet, so it keeps all that it has.
"""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl

from arcbias._core.cache.entries import is_whole, publishing
from arcbias._core.cache.home import created
from arcbias._core.errors import ArcbiasError, TreebankError
from arcbias._core.storage import restrict
from arcbias.treebank.checked import own_columns
from arcbias.treebank.layout import SPLITS, STORED, UNSPLIT, TreebankFiles, lone_name, split_of
from arcbias.treebank.origins import files_behind
from arcbias.treebank.reader import NAMING_COLUMNS
from arcbias.treebank.surface import sentence_named

_LISTING = "arcbias-treebanks.json"
_TABLE = "table"


def stored_stream(path: Path, cache: Path) -> Path:
    name = "piped.conllu"
    return _in_cache({name: path.read_bytes()}, cache, [path]) / name


def stored_split(words: pl.DataFrame, name: str, cache: Path) -> Path:
    """The file of a checked table that is taken whole, whatever its splits are."""
    file = f"{name}{STORED}"
    return _in_cache({file: _as_parquet(words)}, cache, files_behind(words)) / file


def read_parquet(file: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(file, glob=False, hive_partitioning=False)
    except pl.exceptions.PolarsError:
        raise TreebankError(file, None, "is not Parquet, or is damaged") from None


def stored_treebanks(words: pl.DataFrame, cache: Path, sources: Sequence[Path] = ()) -> Path:
    """The folder of a checked table, in which `listed_treebanks` finds its treebanks and splits."""
    files, listing = dict[str, bytes](), []
    for number, (name, release, splits) in enumerate(_treebanks_of(words)):
        own = {f"{number}-{split}{STORED}": _as_parquet(part) for split, part in splits.items()}
        files |= own
        listing.append([name, release, list(own)])
    # A folder that has the name of one of UD's lets a diff download just that treebank.
    is_named = len(listing) == 1 and "treebank" in words and Path(name).name == name
    folder = f"UD_{name}" if is_named else _TABLE
    files[_LISTING] = json.dumps(listing).encode()
    named = {f"{folder}/{file}": content for file, content in files.items()}
    return _in_cache(named, cache, [*sources, *files_behind(words)]) / folder


def listed_treebanks(folder: Path) -> list[TreebankFiles]:
    """None unless `stored_treebanks` has made the folder."""
    if not (folder / _LISTING).is_file():
        return []
    return [
        TreebankFiles(name, release, folder, tuple(folder / each for each in files))
        for name, release, files in json.loads((folder / _LISTING).read_bytes())
    ]


def _treebanks_of(words: pl.DataFrame) -> Iterator[tuple[str, str | None, dict[str, pl.DataFrame]]]:
    """Each one's name, release and splits. A table of one file is named as that file would be."""
    file, *others = words["file"].unique()
    lone = Path(_TABLE if others or not file else file)
    defaults = {"treebank": lone_name(lone, _TABLE), "split": split_of(lone), "release": None}
    words = words.with_columns(
        (pl.col(name) if name in words else pl.lit(default)).cast(pl.String).alias(name)
        for name, default in defaults.items()
    )
    is_placed = (words["treebank"] != "") & words["split"].is_in([*SPLITS, UNSPLIT])
    for row in (~is_placed.fill_null(False)).arg_true().head(1):
        raise ArcbiasError(
            f"{sentence_named(words, row)} has the treebank {words['treebank'][row]!r} and the"
            f" split {words['split'][row]!r}. A study needs a treebank's name for each, and one of"
            f" the splits {', '.join(SPLITS)}"
        )
    for (name,), own in sorted(words.partition_by("treebank", as_dict=True).items()):
        splits = {split: part for (split,), part in own.partition_by("split", as_dict=True).items()}
        if len(releases := own["release"].drop_nulls().unique()) > 1:
            raise ArcbiasError(f"the table has several releases of {name}; choose one")
        if UNSPLIT in splits and len(splits) > 1:
            raise ArcbiasError(f"{name} has splits, and beside them sentences of the split all")
        yield name, releases.item() if len(releases) else None, splits


def _as_parquet(words: pl.DataFrame) -> bytes:
    """One split, without the columns that name it."""
    firsts = words.filter(id=1)
    for row in (~firsts["sentence"].is_first_distinct()).arg_true().head(1):
        raise ArcbiasError(
            f"{sentence_named(firsts, row)} has the number {firsts['sentence'][row]}, as an earlier"
            " one has, and the results name a sentence by its number. Take one split, or number the"
            ' sentences anew: words.with_columns(sentence=(pl.col("id") == 1).cum_sum() - 1)'
        )
    for column in own_columns(words):
        if column.dtype.is_object():
            raise ArcbiasError(f"the column {column.name} holds Python objects, which no run can")
    words.drop(NAMING_COLUMNS, strict=False).rechunk().write_parquet(content := io.BytesIO())
    return content.getvalue()


def _in_cache(files: Mapping[str, bytes], cache: Path, sources: Sequence[Path]) -> Path:
    """A folder with these files in it, which is no more widely readable than their `sources`."""
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(name.encode() + content)
    folder = (
        created(cache).absolute() / "releases" / "unpacked" / f"given-{digest.hexdigest()[:16]}"
    )
    if not is_whole(folder):
        with publishing(folder) as draft:
            for name, content in files.items():
                (draft / name).parent.mkdir(exist_ok=True)
                (draft / name).write_bytes(content)
    restrict(folder, sources)
    return folder
