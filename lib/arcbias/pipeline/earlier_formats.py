"""Convert a model of format 1 or 2 to today's, as it is read.

Those had a file `payload` for the parser, and one more for a tagger, a tokeniser and each
specialist. Format 1 said nothing of the training data.
"""

import io
import json
import re
import zipfile
from typing import Any

import numpy as np

from arcbias.learning.stored import Files, Stored, as_files, from_files, prefixed
from arcbias.parsers.parser import MST
from arcbias.parsers.registry import CONTROLS
from arcbias.parsers.roots import ROOT_ONLY_LABELS
from arcbias.parsers.source import Keys
from arcbias.parsers.spellings import spelt_out

_MOVES_OF_FORMAT_1 = ["SHIFT", "REDUCE", "LEFT", "RIGHT", "SWAP", "NO_ARC", "SWITCH"]
"""That format numbered the moves of all systems together, and did not list them."""
_SYMBOL_TABLES = {"upos": "UPOSTAG", "xpos": "XPOSTAG", "deprel": "DEPREL"}


def converted(header: dict[str, Any], members: Files) -> tuple[dict[str, Any], dict[str, Files]]:
    """The header, and each part's files."""
    keys = {**header["algorithm"], "parser": header["parser"]}
    if (keys.get("system", keys["parser"]) in CONTROLS) != (keys["parser"] in CONTROLS):
        raise ValueError("its parser cannot run its algorithm")
    parts: dict[str, Files] = {
        name: _of_arrays(members[f"payload-{name}"])
        for name in ("tokeniser", "tagger")
        if f"payload-{name}" in members
    }
    if keys.get("encoder"):
        parts["encoder"] = as_files({"has_spaced_pieces": bool(header.get("has_spaced_pieces"))})
    parts["parser"] = _of_parser(members["payload"], keys)
    if contexts := header.get("specialists"):
        parts["specialists"] = files = as_files({"contexts": contexts})
        for number in range(len(contexts)):
            files |= prefixed(f"{number}/", _of_parser(members[f"payload-{number}"], keys))
    if header["format_version"] == 1:
        known = _vocabularies(from_files(parts["parser"]))
        # `root` is UD's, and UD has one root.
        is_ud = "root" in known.get("deprel", ())
        label = "root" if is_ud else str(header.get("root_label"))
        roots = {"labels": [label], "reserved": ROOT_ONLY_LABELS, "are_single": is_ud}
        header = header | {"roots": roots, "tags": known}
    return header | {"algorithm": spelt_out(keys)}, parts


def _of_parser(payload: bytes, keys: Keys) -> Files:
    if keys["parser"] == "maltparser":
        return as_files({"model": payload})
    if keys.get("learner") == "neural":
        return _of_tensors(payload)
    files = _of_arrays(payload)
    if keys["parser"] == MST:
        files["relations.json"] = files.pop("labels.json")
        return files
    features = json.loads(files.pop("algorithm.json"))["features"]
    return as_files({"features": features, "moves": _MOVES_OF_FORMAT_1}) | files


def _of_arrays(payload: bytes) -> dict[str, bytes]:
    """NumPy's zip of arrays, one of which holds JSON."""
    with zipfile.ZipFile(io.BytesIO(payload)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    description = np.load(io.BytesIO(files.pop("description.npy")), allow_pickle=False)
    return files | as_files(json.loads(description.tobytes()))


def _of_tensors(payload: bytes) -> Files:
    """A file of safetensors: the size of a header, that header in JSON, and the tensors' bytes."""
    end = 8 + int.from_bytes(payload[:8], "little")
    header, content = json.loads(payload[8:end]), memoryview(payload)[end:]
    stored = {"design": json.loads(header.pop("__metadata__")["arcbias"])}
    for name, tensor in header.items():
        numbers = np.frombuffer(content[slice(*tensor["data_offsets"])], "<f4")
        stored[f"weights.{name}"] = numbers.reshape(tensor["shape"])
    return as_files(stored)


def _vocabularies(stored: Stored) -> dict[str, list[str]]:
    """The relations and the tags that a parser of format 1 knows."""
    if "model" not in stored:
        return dict(stored.get("vocabularies") or {"deprel": stored["relations"]})
    with zipfile.ZipFile(io.BytesIO(stored["model"])) as archive:
        text = zipfile.Path(archive, "model/symboltables.sym").read_text("utf-8")
    # After a header, each of MaltParser's tables has its name, and a numbered line for each value.
    tables = dict(re.findall(r"^(\w+)\n((?:.+\n)*)", text.partition("\n\n")[2], re.MULTILINE))
    return {
        name: [line.partition("\t")[2] for line in tables[own].splitlines()]
        for name, own in _SYMBOL_TABLES.items()
        if own in tables
    }
