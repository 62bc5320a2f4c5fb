import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import arcbias
from tests.runtime.test_slurm import cluster
from tests.support import all_tables, assert_same_tables, made_up_text, manifest, write


@pytest.fixture
def job(encoder):
    """Its file, in a folder with one treebank and the encoder."""
    for split in ("train", "dev", "test"):
        write(Path(f"jobs/UD_A-B/x-ud-{split}.conllu"), made_up_text(split, 30))
    shutil.copytree(encoder, "jobs/tiny")
    own = 'learner = "neural", epochs = 2, encoder = "tiny"'
    text = f"""
        study = "paper"
        treebanks = "UD_A-B"
        analyses = ["displacement"]
        algorithms = [
            {{ system = "arc-eager", {own} }},
            {{ system = "arc-standard", tagging = "predicted", {own} }},
            {{ parser = "mst", {own} }},
        ]
    """
    return write(Path("jobs/neural.toml"), text)


def encodings():
    return len(list(Path("cache/tasks/encode").glob("[!.]*")))


def test_a_split_is_encoded_once_for_all_systems_and_seeds(job):
    for seed in (0, 1):
        run = arcbias.run(job, seed=seed, workers=1, cache="cache", out="out")
        assert encodings() == 3
    assert sorted(run.table("scores")["algorithm", "learner", "tagging"].rows()) == [
        ("arc-eager", "neural", "gold"),
        ("arc-standard", "neural", "predicted"),
        ("mst", "neural", "gold"),
    ]
    keys = {"learner": "neural", "epochs": 2, "encoder": "jobs/tiny"}
    own = arcbias.train("jobs/UD_A-B", "arc-eager", seed=1, **keys)
    assert (
        manifest("out")["job"]["algorithms"][0]["encoder_revision"]
        == own.settings["encoder_revision"]
    )
    assert str(Path.cwd()) not in json.dumps(manifest("out"))
    assert run.model("A-B", "arc-eager").parts[-1].files == own.parts[-1].files
    stored = run.table("predictions").filter(algorithm="arc-eager")["pred_head"]
    raw = own.parse("jobs/UD_A-B/x-ud-test.conllu", single_root=False)
    assert stored.to_list() == raw["head"].to_list()
    shutil.rmtree("cache")
    assert run.model("A-B", "arc-eager").parts[-1].files == own.parts[-1].files


def test_a_part_of_a_split_takes_its_own_rows_of_the_vectors(job):
    study = """
        import arcbias
        from arcbias.studies import ParsingJob

        def per_treebank(treebank, job):
            train, test = treebank.train_and_test()
            keys = {"system": "arc-eager", "learner": "neural", "epochs": 2, "encoder": "jobs/tiny"}
            model = treebank.fit(keys, train.where(train.lengths > 5))
            yield [parse := treebank.predict(model, test.where(test.lengths < 8))]
            return {"parse": parse.table()}

        STUDY = arcbias.Study(ParsingJob, per_treebank)
    """
    file = write(Path("part.py"), study.replace("\n        ", "\n"))
    keys = {"system": "arc-eager", "learner": "neural", "epochs": 2, "encoder": "jobs/tiny"}
    run = arcbias.run(file, treebanks="jobs/UD_A-B", workers=1, cache="cache")
    words, length = arcbias.read("jobs/UD_A-B"), pl.col("sentence_length")
    model = arcbias.train(words.filter(length > 5, split="train"), keys)
    expected = model.parse(words.filter(length < 8, split="test"))
    assert (run.table("parse")["head"] == expected["head"]).mean() > 0.97
    assert encodings() == 2


@pytest.mark.xdist_group("slurm")
def test_slurm_gives_the_tables_of_a_local_run(job, cli, slurm):
    assert cli("run", job, *cluster(), "--out", "slurm", "--cache", "other").code == 0
    assert cli("run", job, "--workers", 1, "--out", "local", "--cache", "cache").code == 0
    assert_same_tables(all_tables("slurm"), all_tables("local"))


def test_more_threads_than_a_job_has_cores_are_refused(run):
    result = run(*cluster(cores=2), "--set", 'algorithms=[{system="neural", threads=4}]')
    assert "neural has threads = 4, and a job of the cluster file has 2 cores" in result.err
