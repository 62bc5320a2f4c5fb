"""A user's parser works wherever ours do, and the contract test names what is wrong with one."""

import pickle
import shutil
import sys
import zipfile
from pathlib import Path

import polars as pl
import pytest

import arcbias
from arcbias.pipeline.files import ModelFile
from tests.support import COUNTS, job_of, made_up_text, manifest, write, write_languages

PARSE = '            return arcs.select(head="candidate", deprel=pl.col("deprel").fill_null("dep"))'
LEARNT = '{"counts": counts.sort(KIND)}'


@pytest.fixture
def counts(cli):
    """Gives a copy of the example, outside the checkout, with some of its text replaced."""
    write(Path("a.conllu"), made_up_text(0, 60, one_root=True))

    def copy(*edits, name="counts.py"):
        text = COUNTS.read_text("utf-8")
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return write(Path(name), text)

    return copy


def giving(head, deprel='pl.lit("dep")'):
    return PARSE, f"            return arcs.select(head={head}, deprel={deprel})"


def test_the_example_is_short_and_passes(counts):
    assert len(counts().read_text().splitlines()) < 60
    assert arcbias.check_parser("counts.py") is None


def test_the_example_parses_irish(counts, ud):
    folder = ud / "2.1/UD_Irish-IDT"
    test = arcbias.read(folder).filter(split="test")
    assert arcbias.score(test, arcbias.train(folder, counts()).parse(test)).uas > 45


@pytest.mark.parametrize(
    "keys",
    [
        {"system": "arc-eager"},
        {"system": "accurate", "epochs": 3},
        {"system": "swap-lazy", "tagging": "predicted"},
        {"parser": "mst"},
    ],
    ids=str,
)
def test_ours_pass(keys):
    assert arcbias.check_parser(keys) is None


def test_maltparser_passes(maltparser):
    assert arcbias.check_parser("arc-eager", parser="maltparser") is None


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (giving('pl.col("id")'), "built a cycle: at word 1 of"),
        (giving('pl.col("id") + 1'), "a head that is not in the sentence"),
        (giving('pl.col("candidate") * 1.0'), "heads as whole numbers"),
        (giving('"candidate"', 'pl.lit("a\\tb")'), "a relation that CoNLL-U cannot hold"),
        (giving('"candidate"', '"deprel"'), "fails on .*a relation that CoNLL-U cannot hold"),
        (giving('pl.col("id") - 1'), "has not learnt"),
        ((PARSE, "            return heads"), "should give a Polars DataFrame"),
        ((PARSE, f"{PARSE}[1:]"), r"gave [\d,]+ rows for [\d,]+ words"),
        (("return parse", "return None"), "open should give the function that parses"),
        ((LEARNT, "counts"), "learn should give a dictionary"),
        ((LEARNT, '{"counts": counts, "f": len}'), "f cannot be stored"),
        ((LEARNT, '{"counts": counts, "by": {1: 2}}'), "by cannot be stored"),
        (
            (LEARNT, '{"counts": counts.sample(fraction=0.9)}'),
            "learns something else when it is trained again",
        ),
        (
            ("np.log(0.01)).to_numpy()", "-4).to_numpy() + np.random.random(len(own))"),
            "gives other trees when it parses the same words again",
        ),
        (
            ("tag=self.tags)", 'tag=pl.col(self.tags).shift(1, fill_value="NOUN"))'),
            "another tree when other sentences come with it",
        ),
        (
            (
                LEARNT,
                "KEPT.append(counts) or {}",
                'stored["counts"]',
                "KEPT[-1]",
                "\nKIND =",
                "\nKEPT = []\nKIND =",
            ),
            "must take all that was learnt from `stored`",
        ),
        (
            ("heads = []", 'heads = [] * words["id"][1]'),
            r"fails on a sentence of one word: counts.py:\d+: IndexError",
        ),
        (("def open", "def opened"), "Counts needs the method open"),
        (
            ("smoothing: float", "name: str = ''\n    smoothing: float"),
            "name is a key of every algorithm",
        ),
        (
            ("smoothing: float", "columns = ('head',)\n    smoothing: float"),
            "reads the column 'head'",
        ),
        (("smoothing: float", "kind = 'mst'\n    smoothing: float"), "name of a shipped algorithm"),
        (("PARSER = Counts", "PARSER = 1"), "must define PARSER as a subclass of arcbias.Parser"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_the_contract_names_the_fault(counts, edits, message):
    with pytest.raises(arcbias.ArcbiasError, match=message):
        arcbias.check_parser(counts(*edits))


def test_it_trains_saves_and_parses_from_the_command_line(counts, cli):
    counts()
    for naming in (["--algorithm", "counts.py"], ["--parser", "counts.py"]):
        trained = cli("train", "a.conllu", "--model", "m", *naming, "--set", "smoothing=0.5")
        assert trained.out.startswith("m: counts, parser counts, 60 sentences")
    assert "Name its file with --parser FILE" in cli("parse", "m", "a.conllu").err
    cli("parse", "m", "a.conllu", "--parser", "counts.py", "--out", "parsed.conllu")
    model = arcbias.train("a.conllu", "counts.py", smoothing=0.5)
    assert arcbias.read("parsed.conllu")["head"].equals(model.parse("a.conllu")["head"])
    assert model.to_bytes() == Path("m").read_bytes()
    assert zipfile.ZipFile("m").namelist() == ["model.json", "parser/counts.parquet"]
    assert (
        "unknown key 'smoothin'"
        in cli("train", "a.conllu", "--model", "m", *naming, "--set", "smoothin=1").err
    )


def test_a_model_never_runs_a_file_that_it_names(counts):
    model = arcbias.train("a.conllu", counts())
    stored = ModelFile.of(model.to_bytes())
    write(Path("trap.py"), "open('sprung', 'w')")
    stored.header["algorithm"]["parser"] = "trap.py"
    with pytest.raises(arcbias.ArcbiasError, match="is not installed"):
        arcbias.load(write(Path("m"), stored.to_bytes()))
    assert not Path("sprung").exists()


def test_a_model_opens_only_with_the_code_that_trained_it(counts):
    (model := arcbias.train("a.conllu", counts())).save("m")
    remarked = counts("import arcbias\n", "# Mine.\r\nimport arcbias  \r\n")
    assert arcbias.load("m", parser=remarked).parts[0].files == model.parts[0].files
    with pytest.raises(arcbias.ArcbiasError, match="counts has changed since") as refusal:
        arcbias.load("m", parser=counts("clip(-8, 8)", "clip(-2, 2)"))
    line = str(refusal.value).partition("set ")[2].removesuffix(" in its class")
    assert arcbias.load("m", parser=counts("smoothing: float", f"{line}\n    smoothing: float"))


def test_the_tagger_goes_in_front_of_it(counts):
    model = arcbias.train("a.conllu", counts(), tagging="predicted")
    assert [(part.name, part.reads, part.writes) for part in model.parts] == [
        ("tokeniser", ("text",), ("form",)),
        ("tagger", ("form",), ("upos", "feats")),
        ("parser", ("form", "upos", "feats"), ("head", "deprel")),
    ]
    model.save("m")
    parsed = arcbias.load("m", parser="counts.py").parse_text("w1 w2 w3", by_line=True)
    assert (parsed["head"] == 0).sum() == 1
    assert "_" not in parsed["upos"]


def test_a_model_can_be_pickled_after_it_has_parsed(counts):
    parsed = (model := arcbias.train("a.conllu", "arc-eager")).parse("a.conllu")
    assert pickle.loads(pickle.dumps(model)).parse("a.conllu").equals(parsed)


@pytest.mark.slow
def test_it_runs_in_a_study_on_two_workers_and_an_edit_trains_it_again(counts, cli, no_figures):
    write_languages(Path("ud"), {"Aa-One": 120})
    keys = {"algorithms": ["arc-eager", "counts.py"], "steps": 2, "min_train_words": 1}
    keys |= {"treebanks": "ud", "cache": "cache"}
    counts()
    first = arcbias.run("learning-curves", **keys, workers=2).table("scores")
    assert first["algorithm", "step"].rows() == [
        (name, step) for name in ("arc-eager", "counts") for step in (1, 2)
    ]
    assert first["uas"].min() > 50
    assert manifest("out/learning-curves")["job"]["algorithms"][1]["parser"] == "counts.py"
    counts("clip(-8, 8)", "clip(-1, 1)")
    again = arcbias.run("learning-curves", **keys, workers=1)
    assert again.manifest["tasks"]["computed"] == 2
    assert (again.table("scores")["uas"] == first["uas"]).to_list() == [True, True, False, False]
    assert any(
        "the parser counts.py with gold tags" in each for each in again.stored_page()["methods"]
    )


def test_it_is_a_control_in_the_papers_study_and_its_model_is_given_again(counts, run):
    counts()
    assert run("--set", 'algorithms=["arc-eager", "counts.py"]', "--only", "Alpha-One").code == 0
    opened = arcbias.open_run("out/paper", cache="cache")
    assert opened.table("scores")["algorithm", "group", "parser"].row(1) == (
        "counts",
        "control",
        "counts",
    )
    kept = opened.model("Alpha-One", "counts", parser="counts.py")
    shutil.rmtree("cache")
    assert opened.model("Alpha-One", "counts", parser="counts.py").parts == kept.parts
    with pytest.raises(arcbias.ArcbiasError, match="the code of counts is not the run's"):
        opened.model("Alpha-One", "counts", parser=counts("0.01", "0.02"))


def test_a_job_file_finds_it_beside_itself_and_it_can_be_the_jobs_parser(counts):
    counts("PARSER = Counts", "PARSER = Counts(smoothing=2)", name="jobs/mine.py")
    job = job_of(
        write(
            Path("jobs/j.toml"),
            'study = "learning-curves"\nparser = "mine.py"\nalgorithms = ["arc-eager"]',
        )
    )
    assert [(each.name, each.parser.smoothing) for each in job.algorithms] == [("counts", 2)]


def test_an_installed_parser_goes_by_its_name(counts, monkeypatch):
    counts(name="site/their_counts.py")
    write(Path("site/theirs-1.dist-info/METADATA"), "Name: theirs\nVersion: 1\n")
    entry = "[arcbias.parsers]\ncounts = their_counts:PARSER\n"
    write(Path("site/theirs-1.dist-info/entry_points.txt"), entry)
    monkeypatch.syspath_prepend(Path("site").absolute())
    try:
        arcbias.train("a.conllu", "counts").save("m")
        assert arcbias.load("m").settings["parser"] == "counts"
    finally:
        sys.modules.pop("their_counts", None)


def test_a_notebooks_parser_runs_in_its_own_process(counts, release):
    cell = {"__name__": "__main__"}
    exec(counts().read_text(), cell)
    keys = {"algorithms": [cell["Counts"](smoothing=1)], "analyses": ["displacement"]}
    run = arcbias.run("paper", treebanks=release, cache="cache", report=False, **keys)
    assert run.table("scores").select(pl.len(), pl.first("algorithm")).row(0) == (3, "counts")
