"""`accurate` beside UDPipe 1, and what a dynamic oracle and a beam add to a perceptron."""

import time
from statistics import harmonic_mean, mean

import polars as pl

import arcbias
from arcbias.parsers.algorithm import Algorithm
from arcbias.parsers.parser import Size
from arcbias.systems.registry import SHIPPED
from tests.benchmarks.harness import Figure, at_least, at_most, measure, memory_under
from tests.support import real_data, write

ONE_THREAD = {"POLARS_MAX_THREADS": "1"}
FIVE = ("Hungarian-Szeged", "Tamil-TTB", "Vietnamese-VTB", "Latin-Perseus", "Afrikaans-AfriBooms")
LEAST_WORDS_TIMED = 20_000


def splits(name):
    words = arcbias.read(real_data() / "2.1" / f"UD_{name}")
    return [words.filter(split=split) for split in ("train", "dev", "test")]


def timed(function, *arguments, **settings):
    start = time.process_time()
    return function(*arguments, **settings), time.process_time() - start


def speed(parse, test):
    """Words a second, from a file to text, over as many rounds as make a steady figure."""
    rounds = -(-LEAST_WORDS_TIMED // len(test))
    return rounds * len(test) / sum(timed(parse)[1] for _ in range(rounds))


def ours(name, scratch, algorithm, keys):
    """Its test LAS, the seconds of its training, and its speed."""
    from tests.benchmarks.udpipe import text_of

    train, dev, test = splits(name)
    first = train.filter(sentence=0)
    arcbias.train(first, algorithm, dev=first, epochs=1, **keys).parse(first)
    model, seconds = timed(arcbias.train, train, algorithm, dev=dev if len(dev) else None, **keys)
    parsed, once = timed(model.parse, file := write(scratch / "test.conllu", text_of(test)))
    las = arcbias.score(test, parsed).las
    if "encoder" in keys:
        return las, seconds, len(test) / once
    return las, seconds, speed(lambda: text_of(model.parse(file)), test)


def theirs(name, scratch, tagging):
    """Its parser learns from gold tags either way, as the tagger is trained apart from it."""
    from tests.benchmarks.udpipe import processed, text_of, trained

    train, dev, test = splits(name)
    parts = {"parser": trained("parser", train, dev)}
    text = text_of(test)
    if tagging == "predicted":
        parts["tagger"] = trained("tagger", train, dev)
        text = text_of(
            test.with_columns(**dict.fromkeys(("lemma", "upos", "xpos", "feats"), pl.lit("_")))
        )
    las = arcbias.score(test, write(scratch / "parse.conllu", processed(text, **parts))).las
    seconds = sum(part.seconds for part in parts.values())
    return las, seconds, speed(lambda: processed(text, **parts), test), parts["parser"].was_kept


def alone(function, *arguments):
    return measure(function, *arguments, warm_up=None, environment=ONE_THREAD)


def beside_udpipe(scratch, tagging):
    rows = []
    for name in FIVE:
        own = alone(ours, name, scratch, "accurate", {"tagging": tagging}).result
        *peer, was_kept = alone(theirs, name, scratch, tagging).result
        rows.append((own, peer))
        for who, (las, seconds, words) in {
            "accurate": own,
            "UDPipe" + " (training kept)" * was_kept: peer,
        }.items():
            yield Figure(
                f"{name}, {tagging} tags, {who}",
                f"LAS {las:.2f}, {seconds:.0f} s, {words:,.0f} words/s",
            )
    leads = [own[0] - peer[0] for own, peer in rows]
    if tagging == "predicted":
        yield Figure("mean lead in LAS", f"{mean(leads):.2f}", "above 0", mean(leads) > 0)
        return
    yield Figure("least lead in LAS", f"{min(leads):.2f}", "above 0", min(leads) > 0)
    yield Figure("mean lead in LAS", f"{mean(leads):.2f}", "at least 5", mean(leads) >= 5)
    yield from speeds(rows, 12, 2)


def speeds(rows, training, parsing):
    """Ours against the peer's over all five, and on the treebank where ours does worst."""
    own, peer = (list(zip(*side, strict=True)) for side in zip(*rows, strict=True))
    yield at_least("training", sum(peer[1]) / sum(own[1]), training)
    yield Figure("training, on the worst treebank", f"{min(b[1] / a[1] for a, b in rows):.1f}x")
    yield at_least("parsing", harmonic_mean(own[2]) / harmonic_mean(peer[2]), parsing)
    yield Figure("parsing, on the worst treebank", f"{min(a[2] / b[2] for a, b in rows):.1f}x")


def mean_las(system, keys):
    return mean(
        arcbias.score(
            test,
            arcbias.train(train, system, learner="perceptron", features=["rich"], **keys).parse(
                test
            ),
        ).las
        for train, _, test in map(splits, FIVE)
    )


def gains(systems=SHIPPED):
    for name in systems:
        static = mean_las(name, {})
        dynamic = (
            f"{mean_las(name, {'oracle': 'dynamic'}) - static:+.2f}" if SHIPPED[name].cost else "-"
        )
        yield Figure(
            f"{name}: static LAS, dynamic oracle, beam of 8",
            f"{static:.2f}, {dynamic}, {mean_las(name, {'beam': 8}) - static:+.2f}",
        )


def on_english(share, keys):
    """The seconds that training takes, and the scheduler's estimate."""
    train, dev, _ = splits("English-EWT")
    arcbias.train(dev.filter(sentence=dev["sentence"][0]), epochs=1)
    train = train.filter(pl.col("sentence") % share == 0)
    estimate = Algorithm.of("accurate").changed(**keys).parser.training_cost(Size.of(train))
    return timed(arcbias.train, train, dev=None if keys else dev, **keys)[1], estimate


def scaling():
    whole = alone(on_english, 1, {})
    seconds, estimate = whole.result
    yield Figure(
        "English-EWT: training, and its estimate", f"{seconds:.0f} s, {estimate.seconds:.0f} s"
    )
    yield memory_under("English-EWT: memory", whole.peak_mib, 2048)
    yield Figure("English-EWT: estimate of memory", f"{estimate.memory / 2**20:,.0f} MiB")
    small, large, wide = (
        alone(on_english, share, {"epochs": 3, "beam": beam}).result[0]
        for share, beam in ((10, 8), (1, 8), (10, 64))
    )
    yield at_most("ten times the words", large / small, 13)
    yield at_most("eight times the beam", wide / small, 9)


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "", "", False)
        return
    for tagging in ("gold", "predicted"):
        yield from beside_udpipe(scratch, tagging)
    yield from scaling()
    yield from gains()
