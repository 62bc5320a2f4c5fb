"""A treebank's sentences as the text that they came from."""

import polars as pl

TREEBANKS = {
    "Afrikaans-AfriBooms": "af_afribooms",
    "English-EWT": "en_ewt",
    "French-Sequoia": "fr_sequoia",
    "Hungarian-Szeged": "hu_szeged",
    "Vietnamese-VTB": "vi_vtb",
}
"""Each with the name of its test file in the CoNLL 2018 shared task."""


def baseline(conll2018, code):
    """The F1 of that task's baseline, UDPipe 1.2, by metric."""
    table = pl.read_csv(conll2018 / "expected.tsv", separator="\t")
    return dict(table.filter(system="conll18-baseline", treebank=code)["metric", "f1"].rows())


def raw_text(words):
    """From the comments `# text`. As in the CoNLL 2018 task, a blank line parts the documents."""
    comments = pl.col("comments")
    starts = pl.when(comments.str.contains("(?m)^# new(?:doc|par)")).then(pl.lit("\n\n"))
    text = starts.otherwise(pl.lit(" ")) + comments.str.extract(r"(?m)^# text = (.*)$")
    return words.filter(id=1).select(text.str.join()).item().strip() + "\n"
