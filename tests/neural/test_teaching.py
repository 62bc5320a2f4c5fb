"""The how-to of a teacher and a student, with a tiny encoder and a few sentences."""

import shlex
from pathlib import Path

import numpy as np

import arcbias
from tests.applications.support import parsed
from tests.docs.test_pages import blocks, named
from tests.parsers.test_tokeniser import SENTENCES
from tests.support import write


def test_the_student_learns_from_the_teachers_trees_too(cli, encoder, no_figures):
    for seed, split in enumerate(("train", "dev", "test")):
        order = np.random.default_rng(seed).integers(3, size=40)
        parsed(*(SENTENCES[each] for each in order), name=Path(f"{split}.conllu"))
    write(Path("raw.txt"), "\n\n".join(f"She ate it in the café {each}." for each in range(120)))
    lines = "".join(blocks(named("teach"), "sh")).replace(
        "FacebookAI/xlm-roberta-base", str(encoder)
    )
    for line in lines.splitlines():
        result = cli(*shlex.split(line)[1:])
        assert result.code == 0, result.err
    taught = arcbias.open_run("taught").table("documents")["sentences"].item()
    material = arcbias.describe("student.model").material
    assert (
        sum(each["sentences"] for each in material if each["role"] == "train") == 40 + taught >= 160
    )
    assert arcbias.score("test.conllu", "student.conllu").las > 90
