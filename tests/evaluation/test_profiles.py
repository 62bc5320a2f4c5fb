import random
from collections import Counter

import numpy as np
import polars as pl
import pytest

import arcbias
from arcbias.evaluation.intervals import Estimate, Moments
from tests.support import ancestors, nonprojective, sentence, write


def random_tree(length, generator):
    order = [0, *generator.sample(range(1, length + 1), length)]
    heads = {
        word: generator.choice(order[: rank + 1][-4:] + order[1:2][:rank])
        for rank, word in enumerate(order[1:])
    }
    return [heads[word] for word in sorted(heads)]


def at_most(value, last):
    return f"{last}+" if value >= last else str(value)


def bins_of(heads, labels, tags):
    """Each word's bin under each factor, from the definitions."""
    tens = (len(heads) - 1) // 10 * 10
    for word, (head, crosses) in enumerate(zip(heads, nonprojective(heads), strict=True), 1):
        arc = head - word
        yield {
            "sentence_length": "51+" if tens >= 50 else f"{tens + 1}-{tens + 10}",
            "arc_length": at_most(abs(arc), 10) if head else "root",
            "displacement": "root"
            if not head
            else "<=-10"
            if arc <= -10
            else ">=10"
            if arc >= 10
            else str(arc),
            "depth": at_most(len(ancestors(heads, word)), 7),
            "siblings": at_most(heads.count(head) - 1, 10),
            "nonprojectivity": "non-projective" if crosses else "projective",
            "relation": labels[word - 1].partition(":")[0],
            "tag": tags[word - 1],
        }


def test_precision_goes_by_the_parses_trees_and_recall_by_the_gold_ones(tmp_path):
    generator, texts, found = random.Random(0), ["", ""], Counter()
    for length in [*range(1, 62, 3), 10, 11, 50, 51]:
        shared = random_tree(length, generator)
        sides = [
            (
                heads,
                generator.choices(["a", "a:x", "b"], k=length),
                generator.choices("NV", k=length),
            )
            for heads in (shared, generator.choice([shared, random_tree(length, generator)]))
        ]
        arcs = [[(head, label[0]) for head, label in zip(*side[:2], strict=True)] for side in sides]
        for number, (name, side) in enumerate(zip(("gold", "predicted"), sides, strict=True)):
            texts[number] += sentence(side[0], labels=side[1], tags=side[2])
            for bins, gold, predicted in zip(bins_of(*side), *arcs, strict=True):
                found.update((*each, name) for each in bins.items())
                found.update(
                    (*each, f"{name}_correct") for each in bins.items() if gold == predicted
                )
    scores = arcbias.score(write(tmp_path / "gold", texts[0]), write(tmp_path / "parse", texts[1]))
    for factor in {factor for factor, _, _ in found}:
        rows = scores.by(factor)
        assert set(rows[factor]) == {name for own, name, _ in found if own == factor}
        for row in rows.iter_rows(named=True):
            for side, measure in {"gold": "recall", "predicted": "precision"}.items():
                size, right = (
                    found[factor, row[factor], each] for each in (side, f"{side}_correct")
                )
                assert (row[side], row[measure]) == (
                    size,
                    pytest.approx(100 * right / size) if size else None,
                )
    assert scores.by("Arc-Length")["arc_length"].to_list() == ["root", *"123456789", "10+"]
    assert scores.confusions["words"].sum() == scores.by("tag")["gold"].sum()
    assert scores.confusions.row(0)[:2] in (("a", "b"), ("b", "a"))
    with pytest.raises(arcbias.ArcbiasError, match="sentence_length or arc_length"):
        scores.by("length")


def simulated(generator, runs, sentences, gap):
    """Two parsers whose words go wrong together in a sentence. Each run is a bin."""
    shape = runs, sentences
    words, ease = generator.integers(3, 30, shape), generator.beta(7, 3, shape)
    run, number = np.indices(shape).reshape(2, -1)
    parts = []
    for parser, share in enumerate((1, 1 - gap)):
        right = generator.binomial(words, ease * share).ravel()
        counts = {
            "gold": words.ravel(),
            "predicted": words.ravel(),
            "gold_correct": right,
            "predicted_correct": right,
        }
        parts.append(pl.DataFrame({"run": run, "sentence": number, "parser": parser, **counts}))
    return Moments.of(pl.concat(parts), ["run"], 2).estimate("f1")


@pytest.mark.parametrize("sentences", [15, 200])
def test_intervals_cover_the_truth_and_tests_keep_their_level(sentences):
    generator = np.random.default_rng(0)
    single, *others = (simulated(generator, 1000, sentences, 0.1) for _ in range(3))
    for estimate in (single, Estimate.mean([single, *others])):
        low, high = estimate.interval()
        assert 0.93 < ((low[:, 0] < 0.7) & (high[:, 0] > 0.7)).mean() < 0.975
        gap = estimate.differences([0], [1])
        assert 0.93 < ((gap["low"] < 0.07) & (gap["high"] > 0.07)).mean() < 0.975
    assert (
        0.03
        < (simulated(generator, 1000, sentences, 0).differences([0], [1])["p"] < 0.05).mean()
        < 0.07
    )


def test_a_few_words_that_are_all_right_prove_little(tmp_path):
    gold = write(tmp_path / "gold", sentence([0, 1]) * 4)
    root = arcbias.score(gold, gold).by("depth").row(0, named=True)
    assert (root["f1"], root["f1_high"]) == (100, 100)
    assert root["f1_low"] < 50
    alone = write(tmp_path / "alone", sentence([0, 1]))
    assert arcbias.score(alone, alone).by("depth")["f1_low"].to_list() == [None, None]


def test_a_perfect_score_is_no_less_sure_than_one_with_a_mistake(tmp_path):
    text = sentence([0] + [1] * 26) * 20
    gold, slip = (
        write(tmp_path / "gold", text),
        write(tmp_path / "slip", text.replace("dep", "obj", 1)),
    )
    perfect, nearly = (
        arcbias.score(gold, each).by("tag")["f1_low"].item() for each in (gold, slip)
    )
    assert 98 < nearly < perfect < 100
