"""`accurate` from raw text, beside the baseline of the CoNLL 2018 shared task.

Also its confidence, its gain from given arcs, and a long line.
"""

import statistics

import arcbias
from tests.benchmarks.harness import Figure, measure
from tests.parsers.annotating import auc, is_right, with_some_arcs
from tests.raw_text import TREEBANKS, baseline, raw_text
from tests.support import real_data, ud_file, write

LEAST_LEADS = {
    "Words": -1,
    "Sentences": -5,
    **dict.fromkeys(("XPOS", "Lemmas", "LAS", "MLAS", "BLEX"), 0),
}
LEAST_LEMMAS, LONG_LINE = 95.3, 10_000_000


def on_gold_words(name, model, gold):
    """`gold` is of the model's own release, since the next one has other subtypes of relations."""
    parsed = model.parse(gold, confidence=True)
    right, chances = is_right(parsed, gold), parsed["confidence"].to_numpy()
    area, gap = auc(chances, right), 100 * (chances.mean() - right.mean())
    yield Figure(f"{name}, AUC of the confidence", f"{area:.3f}", "at least 0.8", area >= 0.8)
    yield Figure(f"{name}, its mean minus the accuracy", f"{gap:+.1f}", "within 3", abs(gap) <= 3)
    partial, is_given = with_some_arcs(gold, 0.3)
    fitted = is_right(model.parse(partial, keep=True), gold)
    before, after = (100 * each[~is_given].mean() for each in (right, fitted))
    is_met = fitted[is_given].all() and after > before
    what = f"{name}, LAS of the rest with 30% given"
    yield Figure(what, f"{after:.2f} ({before:.2f})", "all stay, and it rises", is_met)


def parsed_words(model, file):
    return len(arcbias.load(model).parse(file))


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    conll2018, leads = real_data().parent / "conll2018", {name: [] for name in LEAST_LEADS}
    lemmas = []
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
        lemmas.append(own["Lemmas"])
        yield from on_gold_words(name, model, arcbias.read(ud_file(real_data(), name, "test")))
    mean = statistics.fmean(lemmas[:4])
    what = "mean Lemmas, without Vietnamese"
    yield Figure(what, f"{mean:.2f}", f"at least {LEAST_LEMMAS}", mean >= LEAST_LEMMAS)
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
