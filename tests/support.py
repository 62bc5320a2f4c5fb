"""Trees, files and reference figures for the tests."""

import io
import json
import os
import random
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import arcbias
from arcbias.api.runs import Request
from arcbias.learning.stored import as_files, from_files
from arcbias.parsers.algorithm import Algorithm
from arcbias.systems.registry import SHIPPED
from arcbias.treebank.artificial import Language, sentences

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests/data/conllu-cases"
TAGS = ("NOUN", "VERB", "ADJ", "ADP", "PUNCT")
HOSTILE = ("=1+1", "<script>alert('50%')<!--")
"""Treebank names."""
NO_SIZE_RULE = ("--set", "min_train_trees=1", "--set", "min_test_trees=1")
TWO = ("--set", 'algorithms=["arc-eager", "arc-standard"]')
UNDRAWN = "arcbias.reports.writing.render", lambda page, view: {"report.html": b""}
"""The patch under which a report has no figures."""
EXPERIMENTS = (
    "root-position",
    "homogeneity",
    "sentence-length",
    "learning-curves",
    "n-version",
    "word-order",
)

EXAMPLES = ROOT / "docs/examples"
ATTARDI, COUNTS, DEPTHS = (EXAMPLES / f"{name}.py" for name in ("attardi", "counts", "depths"))


@contextmanager
def rough_walks():
    """Expected arcs from fewer walks, for a test that is not about their precision."""
    with (
        mock.patch.multiple("arcbias.bias.expectation", _TOLERANCE=0.1, _FEWEST_TREES=50),
        mock.patch.multiple(
            "arcbias.bias.drawn", _BATCHES=2, _TREES_IN_A_BATCH=100, _LONG_TREES_IN_A_BATCH=1
        ),
    ):
        yield


def job_of(job, **keys):
    return Request.of(job, keys, {}, 1, None, None).job


def learnt_by(model):
    """All that its parts hold. The bytes of a whole model also say which files it learnt from."""
    return [
        part.files
        for part in (arcbias.load(model) if isinstance(model, str | Path) else model).parts
    ]


def stored_in(model):
    """What its parser has learnt."""
    return from_files(model.parser_part.files)


def with_stored(model, /, **changes):
    """The model with other values in its parser's files, such as no training would give."""
    files = dict(model.parser_part.files)
    for name, value in changes.items():
        if isinstance(value, np.ndarray):
            np.save(content := io.BytesIO(), value)
            files[f"{name}.npy"] = content.getvalue()
        else:
            files |= as_files({name: value})
    own = model.parser_part
    parts = [replace(each, files=files) if each is own else each for each in model.parts]
    return replace(model, parts=parts)


def algorithm_of(**keys):
    return Algorithm.of(keys)


VARIANTS = [
    algorithm_of(
        name=" ".join([name, root, *options]),
        system=name,
        root=root,
        **dict.fromkeys(options, True),
    )
    for name, system in SHIPPED.items()
    for root in system.roots
    for options in dict.fromkeys([(), tuple(system.option_names)])
    if not (options and root == "right")
]
"""Every system, with its options."""


def command(*arguments, **options):
    """Run arcbias in a process of its own."""
    line = [sys.executable, "-m", "arcbias", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, **options)


def real_data():
    folder = os.environ.get("ARCBIAS_TEST_DATA")
    return Path(folder).resolve() / "ud" if folder else None


def reference(name):
    return pl.read_csv(ROOT / f"tests/data/reference/{name}.tsv", separator="\t")


def ud_file(ud, treebank, split):
    folder = next(each for part in ("2.1", "unseen") for each in (ud / part).glob(f"UD_{treebank}"))
    (file,) = folder.glob(f"*-{split}.conllu*")
    return file


def sentence(heads, forms=None, tags=None, labels=None):
    """One sentence of CoNLL-U, with its blank line."""
    rows = zip(
        heads,
        forms or [f"w{word}" for word in range(1, len(heads) + 1)],
        tags or ["X"] * len(heads),
        labels or ["dep" if head else "root" for head in heads],
        strict=True,
    )
    lines = (
        f"{word}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for word, (head, form, tag, label) in enumerate(rows, 1)
    )
    return "".join(lines) + "\n"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def projective_heads(length, pick):
    """`pick(low, high)` gives a whole number from low to high."""
    heads = [0] * length

    def fill(first, last, head):
        while first <= last:
            end = pick(first, last)
            top = pick(first, end)
            heads[top - 1] = head
            fill(first, top - 1, top)
            fill(top + 1, end, top)
            first = end + 1

    fill(1, length, 0)
    return heads


@st.composite
def projective_trees(draw, longest=14):
    length = draw(st.integers(1, longest))
    return projective_heads(length, lambda low, high: draw(st.integers(low, high)))


@st.composite
def trees(draw, longest=14):
    """Any tree, with one word on the root or several."""
    order = [0, *draw(st.permutations(range(1, draw(st.integers(1, longest)) + 1)))]
    heads = {word: order[draw(st.integers(0, rank))] for rank, word in enumerate(order[1:])}
    return [heads[word] for word in sorted(heads)]


def ancestors(heads, word):
    """From a word's head up to the root. Fails on a cycle."""
    chain = []
    while word > 0:
        word = heads[word - 1]
        assert word not in chain, "cycle"
        chain.append(word)
    return chain


def nonprojective(heads):
    """For each word, whether its arc passes over a word that does not descend from its head."""
    return [
        any(
            head not in ancestors(heads, under)
            for under in range(min(head, word) + 1, max(head, word))
        )
        for word, head in enumerate(heads, 1)
    ]


def crossings(heads):
    """The pairs of words whose arcs cross. A negative head is no arc."""
    spans = {word: sorted((word, head)) for word, head in enumerate(heads, 1) if head >= 0}
    return [
        (first, second)
        for first, (a, b) in spans.items()
        for second, (c, d) in spans.items()
        if a < c < b < d
    ]


def made_up_text(seed, size, one_root=False):
    """Random trees whose tags and labels say something about their arcs."""
    generator = random.Random(seed)
    text = ""
    for number in range(size):
        heads = projective_heads(generator.randint(1, 13), generator.randint)
        if one_root:
            first = heads.index(0) + 1
            heads = [head or first * (word != first) for word, head in enumerate(heads, 1)]
        tags = [
            TAGS[(head > word) + 2 * (abs(head - word) > 1)] if head else "PROPN"
            for word, head in enumerate(heads, 1)
        ]
        forms = [f"w{generator.randrange(30)}" for _ in heads]
        labels = [tag.lower() if head else "root" for head, tag in zip(heads, tags, strict=True)]
        text += f"# sent_id = {number}\n" + sentence(heads, forms, tags, labels)
    return text


def write_release(folder):
    for name, size in {"Alpha-One": 30, "Beta-Two": 40, "Gamma-Three": 50}.items():
        for split in ("train", "test"):
            file = folder / f"UD_{name}" / f"xx-ud-{split}.conllu"
            write(file, made_up_text(f"{name} {split}", size))
    return folder


def write_languages(folder, sizes):
    """A treebank in an artificial language for each name, with so many trees in each split."""
    for name, size in sizes.items():
        generator = random.Random(name)
        language = Language.drawn(generator)
        for split in ("train", "test"):
            text = "".join(sentences(language, size, generator))
            write(folder / f"UD_{name}" / f"xx-ud-{split}.conllu", text)
    return folder


def train_and_parse(training, test, algorithm, **settings):
    """The test words, with the heads and labels of the parser's raw parse."""
    parsed = arcbias.train(training, algorithm, **settings).parse(test, single_root=False)
    return test.with_columns(pred_head=parsed["head"], pred_deprel=parsed["deprel"])


def table(name, run="out/paper"):
    return arcbias.scan(run, name).collect()


def manifest(run="out/paper"):
    return json.loads(Path(run, "manifest.json").read_text())


def all_tables(run="out/paper"):
    return {name: table(name, run) for name in sorted(manifest(run)["tables"])}


def assert_same_tables(first, second):
    assert first.keys() == second.keys()
    for name in first:
        assert_frame_equal(first[name], second[name], check_exact=True)


def spoilt(text, share, seed):
    """A parse of some trees: a share of its arcs is wrong, and a few last words are cut in two."""
    generator, blocks = random.Random(seed), []
    for block in text.strip().split("\n\n"):
        words = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        for cells in words:
            if generator.random() < share:
                cells[6:8] = generator.choice([("0", cells[7]), (cells[6], "dep")])
        if generator.random() < share / 2:
            last = words[-1]
            words.append(
                [str(len(words) + 1), last[1][1:], *last[2:6], last[0], "goeswith", "_", "_"]
            )
            last[1] = last[1][0]
        blocks.append("".join("\t".join(cells) + "\n" for cells in words) + "\n")
    return "".join(blocks)


def write_outputs(folder, treebanks, systems, edit=str):
    """Gold files, and a folder of parses for each system, which is wrong in its share of arcs."""
    for treebank in treebanks:
        gold = edit(made_up_text(treebank, 120))
        write(folder / "gold" / f"{treebank}.conllu", gold)
        for system, share in systems.items():
            write(folder / system / f"{treebank}.conllu", spoilt(gold, share, treebank + system))
