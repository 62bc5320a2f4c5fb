"""What a run asks of its workers' libraries and cards. The cards here are stand-ins."""

import threading
import tomllib
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import arcbias
from arcbias.api.runs import Request
from arcbias.runtime.clusters import checks
from arcbias.runtime.clusters.settings import Slurm
from tests.support import ROOT


def test_the_floors_are_versions_that_work():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    allowed = {
        each.name: each.specifier
        for each in map(Requirement, project["optional-dependencies"]["neural"])
    }
    too_old = {"torch": "2.9.1", "transformers": "5.17", "safetensors": "0.7"}
    assert [name for name, version in too_old.items() if version in allowed[name]] == []


def test_workers_must_have_the_drivers_torch_and_transformers(release, encoder, tmp_path):
    def compared(algorithm):
        keys = {"treebanks": release, "algorithms": [algorithm]}
        asked = Request.of("paper", keys, {}, 1, None, tmp_path / "cache")
        with checks.expectations([tmp_path], asked.driver(asked.job).needs) as expected:
            expected.verify()
            return {*dict(expected.versions)} & {"torch", "transformers", "tokenizers"}

    assert compared("arc-eager") == set()
    assert compared("neural") == {"torch"}
    assert len(compared({"system": "neural", "encoder": encoder})) == 3
    with pytest.raises(arcbias.ArcbiasError, match=r"it has torch 2.*, and this run has 0\.1"):
        checks.Expectations((("torch", "0.1"),), (), checks.Needs()).verify()


def test_a_job_with_more_cards_than_trainings_is_refused():
    with pytest.raises(arcbias.ArcbiasError, match="would leave a card idle"):
        Slurm.checked({"gpus": 2})
    assert Slurm.checked({"gpus": 2, "cores": 2}).gpus == 2


def test_each_training_has_a_card_of_its_own(torch, monkeypatch, tmp_path):
    from arcbias.parsers.neural.machine import own_card

    taken = []

    @contextmanager
    def device(card):
        taken.append(card)
        yield

    monkeypatch.setenv("ARCBIAS_CACHE", str(tmp_path))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(
        torch.cuda, "get_device_properties", lambda card: SimpleNamespace(uuid=card)
    )
    monkeypatch.setattr(torch.cuda, "device", device)

    def train():
        with own_card(torch.device("cuda")):
            pass

    with own_card(torch.device("cuda")):
        with own_card(torch.device("cuda")):
            (third := threading.Thread(target=train)).start()
            third.join(0.6)
            assert taken == [0, 1]
        third.join()
    assert taken == [0, 1, 1]
