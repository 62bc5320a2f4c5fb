"""`accurate` from raw text, beside the baseline of the CoNLL 2018 shared task; and a long line."""

import statistics

import arcbias
from tests.benchmarks.harness import Figure, measure
from tests.raw_text import TREEBANKS, baseline, raw_text
from tests.support import real_data, write

LEAST_LEADS = {"Words": -1, "Sentences": -5, "LAS": 0}
LONG_LINE = 10_000_000


def parsed_words(model, file):
    return len(arcbias.load(model).parse(file))


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    conll2018, leads = real_data().parent / "conll2018", {name: [] for name in LEAST_LEADS}
    for name, code in TREEBANKS.items():
        gold = arcbias.read(conll2018 / f"gold/{code}.conllu.gz")
        model = arcbias.train(real_data() / f"2.1/UD_{name}", tagging="predicted")
        model.save(scratch / code)
        parsed = model.parse(write(scratch / f"{code}.txt", raw_text(gold)))
        own = dict(arcbias.score(gold, parsed).metrics["metric", "f1"].rows())
        for metric, others in leads.items():
            peer = baseline(conll2018, code)[metric]
            yield Figure(f"{name}, {metric} (UDPipe 1.2)", f"{own[metric]:.2f} ({peer:.2f})")
            others.append(own[metric] - peer)
    for metric, least in LEAST_LEADS.items():
        lead = statistics.fmean(leads[metric][:4])
        what = f"mean lead in {metric}, without Vietnamese"
        yield Figure(what, f"{lead:+.2f}", f"above {least}", lead > least)

    english, model = scratch / "en_ewt.txt", scratch / "en_ewt"
    line = " ".join(english.read_text("utf-8").split()) + " "
    file = write(scratch / "line.txt", (line * (LONG_LINE // len(line) + 1))[:LONG_LINE])
    long = measure(parsed_words, model, file, warm_up=[model, english])
    what = f"one line of {LONG_LINE:,} characters, {long.result:,} words"
    yield Figure(what, f"{long.seconds:.0f} s, {long.peak_mib:,.0f} MiB")
