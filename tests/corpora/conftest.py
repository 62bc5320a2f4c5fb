import numpy as np
import pytest
from filelock import FileLock

import arcbias
from tests.applications.support import parsed
from tests.parsers.test_tokeniser import SENTENCES


@pytest.fixture(scope="session")
def model_file(common_folder):
    file = common_folder / "corpora.model"
    with FileLock(common_folder / "corpora.lock"):
        if not file.exists():
            order = np.random.default_rng(0).integers(3, size=120)
            trees = parsed(*(SENTENCES[each] for each in order), name=file.with_suffix(".conllu"))
            arcbias.train(trees, "fast", tagging="predicted").save(file)
    return file


@pytest.fixture(scope="session")
def model(model_file):
    return arcbias.load(model_file)


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def annotate(model):
    def call(*inputs, out="run", **keys):
        return arcbias.annotate(model, inputs, out, **{"workers": 1, "report": False, **keys})

    return call


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr("arcbias.tools.annotate.plan.SHARD", 400)
    monkeypatch.setattr("arcbias.treebank.documents.PASSAGE", 150)
