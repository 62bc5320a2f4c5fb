"""From raw text to every column, beside spaCy; and the encoder in its two precisions."""

import time
from unittest import mock

import polars as pl

import arcbias
from arcbias.parsers.encoder import Encoder
from tests.benchmarks import spacy_peer
from tests.benchmarks.harness import Figure, at_least, at_most, measure
from tests.benchmarks.neural import ENCODED
from tests.raw_text import raw_text
from tests.support import real_data, ud_file

TREEBANKS = {
    "Hungarian-Szeged": ("hu", "A bizottság tegnap nem fogadta el a jelentést."),
    "English-LinES": ("en", "The committee did not approve the report yesterday."),
    "Polish-MPDT": ("pl", "Komisja nie przyjęła wczoraj tego sprawozdania."),
    "Portuguese-DANTEStocks": ("pt", "A comissão não aprovou ontem o relatório."),
}
"""Each with its language and a short sentence. Nothing was tuned on the last two."""
SPEEDS = {"fast": 6, "accurate": 2, "neural": 3}
ONE_THREAD = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
ROUNDS, CALLS, SENTENCES_IN_A_DOCUMENT = 3, 300, 10


def timed(who, model, documents, sentence):
    """The seconds for all documents and for one sentence, and the parse of the last document."""
    if who == "spaCy":
        import spacy

        one = spacy.load(model)
        many, table = lambda texts: list(one.pipe(texts, batch_size=16)), spacy_peer.arc_table
    else:
        one = many = arcbias.load(model).parse_text
        table = pl.DataFrame
    one(sentence)
    start = time.process_time()
    many(documents)
    middle = time.process_time()
    for _ in range(CALLS):
        one(sentence)
    return middle - start, (time.process_time() - middle) / CALLS, many, table


def speeds(*arguments):
    return timed(*arguments)[:2]


def las(who, model, gold):
    *_, many, table = timed(who, model, ["."], ".")
    # spaCy would make a token of a line break.
    parsed = table(many([" ".join(raw_text(gold).split())]))
    return arcbias.score(gold, parsed).metrics.filter(metric="LAS")["f1"][0]


def documents_of(words):
    texts = words.filter(id=1)["comments"].str.extract(r"(?m)^# text = (.*)$").to_list()
    size = SENTENCES_IN_A_DOCUMENT
    return [" ".join(texts[start : start + size]) for start in range(0, len(texts), size)]


def beside_spacy(name, scratch):
    language, sentence = TREEBANKS[name]
    train, dev, test = (ud_file(real_data(), name, each) for each in ("train", "dev", "test"))
    models = {"spaCy": spacy_peer.trained(language, train, dev)}
    for preset in SPEEDS:
        models[preset] = scratch / f"{name}-{preset}"
        arcbias.train(train, preset, dev=dev, tagging="predicted").save(models[preset])
    unseen, times = pl.concat(map(arcbias.read, (dev, test))), {who: [] for who in models}
    for _ in range(ROUNDS):
        for who, model in models.items():
            work = speeds, who, model, documents_of(unseen), sentence
            times[who].append(measure(*work, warm_up=None, environment=ONE_THREAD).result)
    best = {who: tuple(map(min, zip(*own, strict=True))) for who, own in times.items()}
    scores = {who: las(who, model, arcbias.read(test)) for who, model in models.items()}
    for who, (seconds, one) in best.items():
        figures = f"LAS {scores[who]:.2f}, {len(unseen) / seconds:,.0f} words/s, {one * 1e3:.1f} ms"
        yield Figure(f"{name}, {who}", figures)
    for preset, target in SPEEDS.items():
        yield at_least(f"{name}, speed of {preset}", best["spaCy"][0] / best[preset][0], target)
    yield at_most(f"{name}, one sentence with fast", best["fast"][1] / best["spaCy"][1], 1)
    lead = scores["fast"] - scores["spaCy"]
    yield Figure(f"{name}, lead of fast in LAS", f"{lead:+.2f}", "above 0", lead > 0)


def encoder():
    train, dev, test = (
        ud_file(real_data(), "Tamil-TTB", each) for each in ("train", "dev", "test")
    )
    model, gold = arcbias.train(train, "neural", dev=dev, **ENCODED), arcbias.read(test)
    if model.parser.frozen_encoder.precision != "bfloat16":
        yield Figure("the encoder in bfloat16", "this CPU has none")
        return
    seconds, scores = {}, {}
    for precision in ("float32", "bfloat16") * 2:
        with mock.patch.object(Encoder, "precision", precision):
            model.parse(gold.filter(sentence=0))
            start = time.process_time()
            parsed = model.parse(gold)
        seconds[precision] = min(time.process_time() - start, seconds.get(precision, float("inf")))
        scores[precision] = arcbias.score(gold, parsed).metrics.filter(metric="LAS")["f1"][0]
    for precision, own in seconds.items():
        figures = f"LAS {scores[precision]:.2f}, {len(gold) / own:,.0f} words/s"
        yield Figure(f"Tamil-TTB with XLM-R in {precision}", figures)
    yield at_least("speed of bfloat16", seconds["float32"] / seconds["bfloat16"], 1.8)
    gap = scores["bfloat16"] - scores["float32"]
    yield Figure("its LAS minus that of float32", f"{gap:+.2f}", "within 0.2", abs(gap) <= 0.2)


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    for name in TREEBANKS:
        yield from beside_spacy(name, scratch)
    yield from encoder()
