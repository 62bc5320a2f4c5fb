"""Tables as users make them, each with a file of the same sentences, written without arcbias."""

import random

import polars as pl

import arcbias
from tests.support import write

PATTERNS = (
    "The/DET/2/det N/NOUN/5/nsubj did/AUX/5/aux not/PART/5/advmod V/VERB/0/root N/NOUN/5/obj"
    " ./PUNCT/5/punct",
    "N/NOUN/2/nsubj V/VERB/0/root the/DET/4/det N/NOUN/2/obj in/ADP/7/case the/DET/7/det"
    " N/NOUN/2/obl ./PUNCT/2/punct",
    "No/DET/2/det N/NOUN/3/nsubj V/VERB/0/root quickly/ADV/3/advmod ./PUNCT/3/punct",
    "The/DET/2/det N/NOUN/3/nsubj V/VERB/0/root and/CCONJ/6/cc never/ADV/6/advmod V/VERB/3/conj",
)
FILLERS = {"N": ("cats", "dogs", "Smith", "parks"), "V": ("see", "chase", "like")}
NAMES_USED_INSIDE = (
    *("row", "index", "word", "votes", "token", "len", "count", "kind", "source", "goes", "stays"),
    *("pred_head", "ordinal", "literal", "value", "score", "mark", "column", "fold", "pair"),
)
"""A user's column may be called as one of arcbias's own temporary ones is."""


def text_of(sentences):
    """Each sentence is its sent_id, and its words as dictionaries."""
    blocks = []
    for name, words in sentences:
        lines = [f"# sent_id = {name}", "# text = " + " ".join(word["form"] for word in words)]
        cells = "{id}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_"
        blocks.append("\n".join([*lines, *(cells.format(**word) for word in words)]) + "\n\n")
    return "".join(blocks)


def treebank_text(size=24):
    generator, sentences = random.Random(0), []
    for number in range(size):
        words = []
        for place, word in enumerate(PATTERNS[number % len(PATTERNS)].split(), 1):
            form, upos, head, deprel = word.split("/")
            form = generator.choice(FILLERS.get(form, [form]))
            own = {"form": form, "lemma": form.lower(), "upos": upos, "deprel": deprel}
            words.append({"id": place, "head": head, **own})
        sentences.append((f"s{number}", words))
    return text_of(sentences)


def filtered(words, generator):
    numbers = words["sentence"].unique().to_list()
    return words.filter(pl.col("sentence").is_in(generator.sample(numbers[1:], 16)))


def edited(words, generator):
    """A form, a tag, a relation and a head. The columns that follow from them stay as they were."""
    is_moved = (pl.col("deprel") == "obl") & (pl.col("sentence") % 3 != generator.randrange(3))
    return words.with_columns(
        pl.col("form").replace("Smith", "ANON"),
        upos=pl.when(form="quickly").then(pl.lit("PUNCT")).otherwise("upos"),
        head=pl.when(is_moved).then(4).otherwise("head"),
        deprel=pl.when(is_moved).then(pl.lit("nmod:in")).otherwise("deprel"),
    )


def with_extra_columns(words, generator):
    odd = {name: pl.lit("mine") for name in generator.sample(NAMES_USED_INSIDE, 8)}
    return words.with_columns(
        genre=pl.format("genre of {}", "sent_id"), tag=pl.format("{}/{}", "sent_id", "id"), **odd
    )


def shuffled_sentences(words, generator):
    parts = words.partition_by("sentence")
    return pl.concat(generator.sample(parts, len(parts)))


def shuffled_rows(words, generator):
    return words.sample(fraction=1, shuffle=True, seed=generator.randrange(1000))


def made_by_a_user(seed, folder):
    """The table, the file of its sentences, and the table's number for each of the file's."""
    generator = random.Random(seed)
    words = arcbias.read(write(folder / "original/mine.conllu", treebank_text()))
    for change in (filtered, edited, with_extra_columns):
        words = change(words, generator) if not seed or generator.random() < 0.75 else words
    in_order = shuffled_sentences(words, generator) if seed % 2 else words
    sentences = in_order.rows_by_key("sent_id", named=True)
    file = write(folder / "same/mine.conllu", text_of(sentences.items()))
    numbers = [each[0]["sentence"] for each in sentences.values()]
    return in_order if seed % 2 else shuffled_rows(words, generator), file, numbers
