"""What holds of the neural learner whether or not PyTorch is installed."""

import subprocess
import sys

import pytest

import arcbias
from arcbias.parsers.algorithm import Algorithm, algorithm_for_training, algorithms_for
from tests.support import CASES


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_the_other_learners_never_import_pytorch():
    code = f"import arcbias, sys; arcbias.train({str(CASES / '01_clean.conllu')!r}, 'arc-eager')"
    assert (
        python(f"{code}; print({{'torch', 'transformers'}} & {{*sys.modules}})").stdout == "set()\n"
    )


@pytest.mark.parametrize("setting", ["epochs=1", "encoder=some/model"])
def test_without_the_extra_it_says_what_to_install(setting, tmp_path):
    arguments = [
        "",
        "train",
        "x",
        "--model",
        str(tmp_path / "m"),
        "--algorithm",
        "neural",
        "--set",
        setting,
    ]
    result = python(
        f"import sys; sys.modules['torch'] = None; sys.argv = {arguments}\n"
        "from arcbias.cli import main; main()"
    )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "pip install 'arcbias[neural]'" in result.stderr


@pytest.mark.parametrize(
    ("algorithm", "settings", "expected"),
    [
        (None, {"learner": "neural"}, {"name": "neural", "root": "right", "oracle": None}),
        (None, {"learner": "neural", "parser": "mst"}, {"name": "mst", "learner": "neural"}),
        ("mst", {"learner": "neural", "epochs": 3}, {"parser": "mst", "epochs": 3}),
        ("neural", {"parser": "mst"}, {"name": "mst", "learner": "neural"}),
        ("neural", {"system": "swap-lazy"}, {"learner": "neural", "pseudo_projective": "none"}),
        ("neural", {"parser": "maltparser"}, {"name": "arc-eager", "learner": "svm"}),
        (None, {"learner": "neural", "allow_root": True}, {"pseudo_projective": "head"}),
        ("accurate", {"learner": "neural"}, {"name": "arc-eager", "oracle": None, "epochs": 30}),
        ({"system": "mst", "learner": "neural", "epochs": 3}, {}, {"parser": "mst", "epochs": 3}),
    ],
    ids=str,
)
def test_the_settings_that_result(algorithm, settings, expected):
    assert algorithm_for_training(algorithm, settings).to_keys().items() >= expected.items()


def test_the_control_of_a_neural_parser_has_its_network():
    (control,) = algorithms_for("mst", [Algorithm.of("neural").changed(epochs=3, threads=2)])
    assert control.to_keys().items() >= {"learner": "neural", "epochs": 3, "threads": 2}.items()


@pytest.mark.parametrize(
    ("algorithm", "settings", "message"),
    [
        ("neural", {"beam": 4}, 'beam is a setting of learner = "perceptron"'),
        ("neural", {"features": ["rich"]}, "features is a setting of"),
        ("neural", {"epochs": 501}, "epochs.*500"),
        ("neural", {"threads": 0}, "threads"),
        ("neural", {"device": "gpu"}, '"cuda"'),
        ("neural", {"encoder": 3}, "encoder"),
        ("neural", {"encoder_revision": "main"}, "needs an encoder"),
        ("planar", {"learner": "neural", "oracle": "dynamic"}, "planar has none"),
        ("mst", {"learner": "neural", "oracle": "static"}, "oracle"),
        (None, {"threads": 2}, 'threads is a setting of learner = "neural"'),
    ],
    ids=str,
)
def test_settings_that_cannot_be_had_are_refused(algorithm, settings, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        algorithm_for_training(algorithm, settings)
