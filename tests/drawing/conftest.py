"""A report of every kind, and a window of each browser."""

import re
import tomllib
from functools import cache

import pytest

import arcbias
from tests.drawing.browser import chromium_at, firefox_at
from tests.drawing.reports import FORMS, SYSTEMS
from tests.studies.test_experiments import QUICK
from tests.support import (
    EXAMPLES,
    EXPERIMENTS,
    made_up_text,
    rough_walks,
    spoilt,
    write,
    write_languages,
    write_outputs,
)


@pytest.fixture(scope="session")
def report(tmp_path_factory, study):
    """Gives the page of a kind of run."""
    place = tmp_path_factory.mktemp("reports")
    release = write_languages(place / "release", {"Aa-One": 110, "Bb-One": 120, "Cc-One": 100})
    keys = {"treebanks": release, "workers": 1, "cache": place / "cache"}

    def with_hostile_forms(text):
        return re.sub(r"(?<=\t)w[1-4](?=\t)", lambda form: FORMS[form[0]], text)

    def with_ids(text):
        blocks = enumerate(text.strip().split("\n\n"))
        return "".join(f"# sent_id = {number}\n{block}\n\n" for number, block in blocks)

    @cache
    def made(kind):
        out = place / kind
        if kind == "paper":
            return study / "report.html"
        if kind == "evaluate":
            write_outputs(place, ["a", "b"], SYSTEMS, with_hostile_forms)
            arcbias.evaluate(
                place / "gold", *(place / each for each in SYSTEMS), out=out, workers=1
            )
        elif kind == "diff":
            old = with_hostile_forms(made_up_text("old", 130))
            new = with_hostile_forms(made_up_text("old", 120)).replace("\tnoun\t", "\t<i>'$\t", 30)
            write(place / "old/test.conllu", old)
            write(
                place / "new/test.conllu",
                with_ids(spoilt(new, 0.1, 0)) + made_up_text("new", 3).replace("= ", "= n"),
            )
            arcbias.diff(place / "old", place / "new", out=out, workers=1, cache=keys["cache"])
        elif kind == "audit":
            file = write(place / "audit.conllu", with_hostile_forms(made_up_text("audit", 60)))
            own = {"algorithms": ["arc-eager", "swap-lazy"], "folds": 2, "cache": keys["cache"]}
            arcbias.audit(file, out=out, workers=1, **own)
        elif kind == "search":
            for name in ("Aa-One", "Bb-One"):
                text = with_hostile_forms(made_up_text(name, 30))
                write(place / f"searched/UD_{name}/test.conllu", text)
            request = {"request": "pattern { H -> D; D [form=/.[^0-9].*/] }", "by": "D.form"}
            arcbias.run(kind, **keys | {"treebanks": place / "searched"}, **request, out=out)
        elif kind == "annotate":
            file = write(place / "annotate.conllu", made_up_text("annotate", 120))
            model = arcbias.train(file, "fast", tagging="predicted")
            records = '{"id": "<b>", "text": "w1 w2 w3"}\n{"id": "<b>", "text": "w1"}\n'
            inputs = file, write(place / "<i>$.jsonl", records)
            arcbias.annotate(model, inputs, out, workers=1)
        elif kind == "compare":
            rule = {"min_train_trees": 100, "min_test_trees": 100}
            treebanks = {"treebanks": study.parent / "ud-treebanks-v2.99", "seed": 1}
            treebanks["algorithms"] = ["arc-eager", "arc-standard", "covington"]
            later = arcbias.run(
                "paper", **keys | rule | treebanks, out=place / "later", report=False
            )
            arcbias.compare(study, later, out=out)
        elif kind in ("replication", "learners"):
            own = (
                {"learners": ["svm", "dynamic"], "max_train_trees": 30}
                if kind == "learners"
                else {}
            )
            with rough_walks():
                arcbias.run(kind, **keys, **own, min_train_trees=50, min_test_trees=50, out=out)
        elif kind == "grid":
            algorithms = ["arc-eager", {"name": "<b>$_", "system": "4-bit", "epochs": [1, 2]}]
            arcbias.run(kind, **keys, algorithms=algorithms, seeds=2, out=out)
        elif kind == "optimize":
            arcbias.run(kind, **keys | {"treebanks": release / "UD_Aa-One"}, budget="4", out=out)
        else:
            own = tomllib.loads("\n".join(QUICK.get(kind, ()) if kind != "word-order" else ()))
            own |= {"min_train_words": 300} if kind in EXPERIMENTS else {}
            arcbias.run(EXAMPLES / "edv.py" if kind == "edv" else kind, **keys, **own, out=out)
        return out / "report.html"

    return made


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def window(request, tmp_path_factory):
    if request.param == "chromium":
        manager = chromium_at(request.getfixturevalue("browser"))
    else:
        manager = firefox_at(request.getfixturevalue("firefox"), tmp_path_factory.mktemp("firefox"))
    with manager as opened:
        yield opened
