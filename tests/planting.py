"""Errors of the kind that an annotator makes, planted in a treebank."""

import random
from collections import Counter, defaultdict

import polars as pl

from tests.support import ancestors, nonprojective


def planted(words, share, seed):
    """The table with some wrong arcs, which its column `planted` names as a head or a relation.

    A wrong relation is one that the treebank has between the same tags in the same direction, drawn
    by how common it is there. A wrong head is one of the three nearest words that can have the
    word's relation by that same test, and that make no cycle and no new non-projective arc.
    Punctuation and roots are left as they are.
    """
    generator = random.Random(seed)
    ids, heads, labels, tags, lengths = (
        words[name].to_list() for name in ("id", "head", "deprel", "upos", "sentence_length")
    )

    def setting(row, head):
        return tags[row], tags[row - ids[row] + head], head > ids[row]

    def other_relations(row):
        own = labels[row].partition(":")[0]
        others = seen[setting(row, heads[row])].elements()
        return [each for each in others if each.partition(":")[0] != own]

    def other_heads(row):
        word, start = ids[row], row - ids[row] + 1
        tree, found = heads[start : start + lengths[row]], []
        for head in sorted(range(1, len(tree) + 1), key=lambda each: abs(each - word)):
            is_usual = head != tree[word - 1] and seen[setting(row, head)][labels[row]]
            if is_usual and word not in (head, *ancestors(tree, head)):
                moved = [*tree[: word - 1], head, *tree[word:]]
                found += [head] * (sum(nonprojective(moved)) <= sum(nonprojective(tree)))
        return found[:3]

    rows = [row for row, head in enumerate(heads) if head and tags[row] != "PUNCT"]
    seen, kinds = defaultdict(Counter), {}
    for row in rows:
        seen[setting(row, heads[row])][labels[row]] += 1
    generator.shuffle(rows)
    for row in rows:
        if len(kinds) == round(share * len(words)):
            break
        kind, column, others = (
            ("head", heads, other_heads)
            if len(kinds) % 2
            else ("relation", labels, other_relations)
        )
        if choices := others(row):
            column[row], kinds[row] = generator.choice(choices), kind
    return words.with_columns(
        head=pl.Series(heads, dtype=pl.Int32),
        deprel=pl.Series(labels),
        planted=pl.Series([kinds.get(row) for row in range(len(words))], dtype=pl.String),
    )


def found_among(listed, words, size):
    """The planted errors among the first rows of a list of words."""
    errors = words.drop_nulls("planted")
    return len(listed.head(size).join(errors, ["split", "sentence", "id"], "semi"))
