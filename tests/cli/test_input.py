"""Input that could pass for something else, and ordinary input that must not be refused."""

import bz2
import lzma
import shutil
from pathlib import Path

import pytest

import arcbias
from arcbias.pipeline.earlier_formats import _vocabularies
from tests.support import CASES, command, learnt_by, made_up_text, sentence, stored_in, table, write

TEXT = made_up_text(0, 40)
OVERLONG = sentence([0] + [1] * 2000, tags=["NOUN"] * 2001)
UNLABELLED = sentence([2, 0, 2], tags=["NOUN", "PROPN", "NOUN"], labels=["_"] * 3)
CHAIN = sentence([0, 1, 2, 3], tags=["NOUN"] * 4, labels=["_"] * 4)


@pytest.fixture
def model(cli):
    cli("train", write(Path("train.conllu"), TEXT), "--model", "model")
    return Path("model")


@pytest.fixture(params=["builtin", "mst", pytest.param("maltparser", marks=pytest.mark.slow)])
def parser(request):
    if request.param == "maltparser":
        request.getfixturevalue("maltparser")
    return request.param


def roots(file):
    return arcbias.read(file).filter(head=0)


def test_another_tag_set_is_refused_and_a_few_new_tags_are_not(cli, parser):
    cli("train", write(Path("train.conllu"), TEXT), "--model", "model", "--parser", parser)
    penn = write(Path("penn"), sentence([2, 0, 2, 2], tags=["NN", "VBZ", "NN", "NOUN"]))
    assert "does not know the UPOS of 3 of the 4 words, such as NN, VBZ" in (
        cli("parse", "model", penn).err
    )
    few = sentence([2, 0, 2, 2], tags=["NN", "VERB", "NN", "NOUN"])
    assert cli("parse", "model", write(Path("odd"), TEXT + few)).code == 0


def test_one_root_that_is_labelled_as_one(cli, parser):
    cli(
        "train",
        write(Path("train.conllu"), made_up_text(0, 40, one_root=True)),
        "--model",
        "m",
        "--parser",
        parser,
    )
    test = write(Path("test.conllu"), made_up_text(1, 60))
    cli("parse", "m", test, "--out", "one.conllu")
    assert roots("one.conllu")["sentence", "deprel"].rows() == [(n, "root") for n in range(60)]
    assert len(arcbias.read("one.conllu").filter(deprel="root")) == 60
    cli("parse", "m", test, "--out", "raw.conllu", "--no-single-root")
    assert len(roots("raw.conllu")) > 60
    assert "ROOT" not in arcbias.read("raw.conllu")["deprel"]


def test_several_roots_stay_if_the_training_trees_had_them(cli):
    tags, labels = ["PUNCT", "NOUN", "VERB", "PUNCT"], ["punct", "nsubj", "root", "punct"]
    write(Path("train.conllu"), sentence([0, 3, 0, 0], None, tags, labels) * 20)
    cli("train", "train.conllu", "--model", "model")
    cli("parse", "model", "train.conllu", "--out", "several.conllu")
    assert len(roots("several.conllu")) == 60
    cli("parse", "model", "train.conllu", "--out", "one.conllu", "--single-root")
    assert roots("one.conllu")["upos", "deprel"].rows() == [("VERB", "root")] * 20


def test_the_old_enhanced_graphs_go_with_the_old_trees(cli, model):
    text = (CASES / "03_empty_nodes.conllu").read_text()
    rows = [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]
    assert any("." in row[0] for row in rows)
    assert any(row[8] != "_" for row in rows)
    parse = cli("parse", model, CASES / "03_empty_nodes.conllu").out
    parsed = [line.split("\t") for line in parse.splitlines() if line[:1].isdigit()]
    assert [row[:6] + row[8:] for row in parsed] == [
        [*row[:6], "_", row[9]] for row in rows if "." not in row[0]
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1\tw1\t_\tPROPN\t_\t_\t_\t_\t_\t_\n2\t \t \tNOUN\t_\t_\t_\t_\t_\t_\n",
        "1\t  \tspace\tPROPN\t_\t_\t_\t_\t_\t_\n",
        "1-2\t#ab\t_\t_\t_\t_\t_\t_\t_\tTranslit=#ab\n"
        + sentence([0, 1], ["#a", "b"], ["PROPN", "NOUN"]),
    ],
    ids=["a space", "two spaces", "a hash"],
)
def test_odd_forms_come_through_a_parse(cli, model, text):
    def kept(text):
        return [
            line.split("\t")[:6] + line.split("\t")[9:] for line in text.rstrip("\n").split("\n")
        ]

    assert kept(cli("parse", model, write(Path("input"), text)).out) == kept(text)


@pytest.mark.parametrize(
    ("unfit", "cause"),
    [(OVERLONG, "2,001 words"), (UNLABELLED, "the label is _")],
    ids=["long", "_"],
)
def test_a_sentence_that_no_parser_takes_is_refused_or_skipped(cli, run, model, unfit, cause):
    write(Path("mixed/train.conllu"), unfit + TEXT)
    write(Path("mixed/test.conllu"), made_up_text(1, 20))
    assert cause in cli("train", "mixed", "--model", "new").err
    assert "skipped 1 broken" in cli("train", "mixed", "--model", "new", "--skip-broken").out
    assert learnt_by("new") == learnt_by(model)
    assert cause in run(treebanks="mixed").err
    assert run("--skip-broken", treebanks="mixed").code == 0
    assert cause in table("broken")["cause"].item()


def test_parse_skips_a_sentence_past_the_limit(cli, model):
    result = cli("parse", model, write(Path("input"), OVERLONG + TEXT), "--skip-broken")
    assert result.out == cli("parse", model, "train.conllu").out
    assert "40 sentences; skipped 1 broken" in result.err


def test_trees_with_no_labels_at_all_are_learnt(cli):
    cli("train", write(Path("bare.conllu"), UNLABELLED * 9 + CHAIN), "--model", "model")
    cli("parse", "model", write(Path("input"), UNLABELLED), "--out", "parse.conllu")
    assert Path("parse.conllu").read_text() == UNLABELLED


def test_placeholder_heads_are_no_trees(cli, model):
    for text in (CHAIN, TEXT + CHAIN):
        assert "the text is not parsed" in cli("check", write(Path("input"), text)).out
    write(Path("input"), CHAIN)
    assert "no trees" in cli("negation", "input").err
    assert "no trees" in cli("simplify", "input", "--rules", "english").err
    assert cli("parse", model, "input").code == 0


def test_a_parser_gains_nothing_by_breaking_a_sentence(cli):
    write(Path("parse"), sentence([0, 1]) + sentence([0, 3, 2]))
    for first_heads in ([0, 1], [2, 1]):
        write(Path("gold"), sentence(first_heads) + sentence([0, 1, 2]))
        result = cli("score", "gold", "parse", "--skip-broken")
        assert result.code == 1
        assert "parse:4: cycle 2 -> 3 -> 2" in result.err
    assert "only sentences that are broken in the gold file" in " ".join(result.err.split())


def test_training_on_a_file_for_each_document(cli, model):
    sentences = [block + "\n\n" for block in TEXT.split("\n\n")[:-1]]
    files = [
        write(Path(f"docs/story_{n}.conllu"), "".join(sentences[n : n + 10]))
        for n in (0, 10, 20, 30)
    ]
    for arguments in (
        ["docs"],
        files,
        [*files, files[0]],
        [shutil.make_archive("docs", "zip", "docs")],
    ):
        assert cli("train", *arguments, "--model", "new").code == 0
        assert learnt_by("new") == learnt_by(model)


@pytest.mark.parametrize("names", [("train-v1", "train-v2"), ("train-a", "train-b"), ("a", "b")])
def test_two_versions_of_a_file_are_not_its_parts(cli, names):
    for name, more in zip(names, ("", made_up_text(1, 5)), strict=True):
        write(Path(f"data/{name}.conllu"), TEXT + more)
    for result in (cli("train", "data", "--model", "m"), cli("check", "data")):
        assert result.code == 1
        assert all(f"{name}.conllu" in result.err + result.out for name in names)


def test_check_checks_every_file_of_a_folder_that_is_refused(cli):
    for name in ("news", "blogs", "driving-test"):
        write(Path(f"data/{name}.conllu"), sentence([0]))
    write(Path("data/bad.conllu"), sentence([2, 1]))
    said = cli("check", "data").out
    assert "bad.conllu:1: cycle" in said
    assert said.endswith("2 faults in 4 files\n")


def test_no_file_is_passed_over_for_its_name_or_compression(cli):
    for number, (name, pack) in enumerate(
        {
            "a.conllu.bz2": bz2.compress,
            "b.conllu.xz": lzma.compress,
            "c-ud-sample.conllu": bytes,
        }.items()
    ):
        write(Path("data", name), pack(made_up_text(number, 10).encode()))
    assert len(cli("heads", "data").out.splitlines()) == 30
    write(Path("data/b.conllu.xz"), Path("data/b.conllu.xz").read_bytes()[:-20])
    assert "xz stream ends early" in cli("heads", "data").err


def test_archives_and_only(cli, release):
    archive = shutil.make_archive(release.name, "gztar", release.parent, release.name)
    assert cli("check", archive).out.endswith(" 0 faults in 6 files\n")
    assert cli("arcs", archive, "--only", "Beta-Two", "--out", "a.parquet").code == 0
    assert arcbias.scan("a.parquet", "arcs").collect().equals(arcbias.read(release / "UD_Beta-Two"))


def test_a_dash_is_standard_input(cli, model):
    for arguments in (["parse", model, "{}"], ["heads", "{}"], ["check", "{}"]):
        piped = command(*(str(each).format("-") for each in arguments), input=TEXT)
        assert piped.stdout == cli(*(str(each).format("train.conllu") for each in arguments)).out


@pytest.mark.parametrize(
    "text", ["The cat sat on the old mat.\nIt slept.\n", "a b c d e f g h i j\n"]
)
def test_raw_text_is_named_as_such(cli, model, text):
    assert "this is plain text" in cli("parse", model, write(Path("notes.txt"), text)).err


def test_tags_in_xpos_alone(cli):
    rows = (line.split("\t") for line in TEXT.split("\n"))
    moved = ("\t".join(row[:3] + row[4:2:-1] + row[5:] if len(row) > 1 else row) for row in rows)
    write(Path("xpos.conllu"), "\n".join(moved))
    assert 'tags = "xpos"' in cli("train", "xpos.conllu", "--model", "m").err
    assert cli("train", "xpos.conllu", "--model", "m", "--set", "tags=xpos").code == 0


def test_mistakes_get_plain_words(cli, model):
    said = cli("sql", ".", "SELECT 1", "--format", "latex")
    assert (said.code, "choose from: table, csv" in said.err, "Value error" in said.err) == (
        2,
        True,
        False,
    )
    write(Path("job.toml"), 'study = "PAPER"')
    assert "job.toml: unknown study 'PAPER' (did you mean 'paper'?)" in cli("run", "job.toml").err


def test_what_is_past_a_limit_is_refused_at_once(cli, model):
    deep = "upos(" + "head(" * 3000 + "s0" + ")" * 3001
    assert "the limit is 100" in cli("train", "train.conllu", "--model", "m", "--feature", deep).err
    for nested in ("[" * 2000 + "]" * 2000, "{when=" * 2000 + "{}" + "}" * 2000):
        write(Path("rules.toml"), f"prune = {nested}")
        assert "nested 60 deep" in cli("simplify", "train.conllu", "--rules", "rules.toml").err
    assert "workers: should be at most" in cli("run", "demo", "--workers", "100000").err


def test_java_keeps_the_users_collector(cli, maltparser, monkeypatch):
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC")
    write(Path("train.conllu"), TEXT)
    assert cli("train", "train.conllu", "--model", "m", "--parser", "maltparser").code == 0


def test_maltparsers_model_lists_its_labels_and_tags(cli, maltparser):
    cli("train", write(Path("train.conllu"), TEXT), "--model", "m", "--parser", "maltparser")
    model = arcbias.load("m")
    known = _vocabularies(stored_in(model))
    assert sorted(known["upos"]) == model.tags["upos"]
    assert set(known["deprel"]) == set(arcbias.read("train.conllu")["deprel"])
