import string

import pytest

import arcbias
from tests.support import write


@pytest.fixture(scope="session", autouse=True)
def torch():
    pytest.importorskip("transformers", reason="needs the extra neural")
    return pytest.importorskip("torch", reason="needs the extra neural")


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def read(tmp_path):
    return lambda text: arcbias.read(write(tmp_path / "a.conllu", text))


@pytest.fixture(scope="session")
def encoder(torch, tmp_path_factory):
    """The folder of a tiny BERT with random weights, which takes 32 pieces at once."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder, signs = (
        tmp_path_factory.mktemp("encoders") / "tiny",
        string.ascii_lowercase + string.digits,
    )
    pieces = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *signs,
        *(f"##{each}" for each in signs),
    ]
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 36}
    torch.manual_seed(0)
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=3, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    return folder
