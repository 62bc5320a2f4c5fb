"""How many planted errors `arcbias audit` puts first, beside one parser's disagreements."""

import polars as pl

import arcbias
from tests.benchmarks.harness import Figure, measure
from tests.planting import found_among, planted
from tests.support import real_data

TREEBANKS = ("Afrikaans-AfriBooms", "Hungarian-Szeged", "Latin-Perseus")
"""None of them had a part in setting the ranking's weights."""
WORD = ["split", "sentence", "id"]


def audited(source, out):
    arcbias.audit(source, out=out, workers=1, cache=out.with_suffix(".cache"))


def run(scratch):
    if not real_data():
        yield Figure("needs real treebanks: set ARCBIAS_TEST_DATA", "")
        return
    for name in TREEBANKS:
        words = planted(arcbias.read(real_data() / f"2.18/UD_{name}"), 0.01, seed=0)
        warm_up = [words.filter(pl.col("sentence") < 20), scratch / f"{name}-small"]
        seconds = measure(audited, words, scratch / name, warm_up=warm_up).seconds
        finished = arcbias.open_run(scratch / name)
        one = finished.table("predictions").filter(algorithm="arc-eager")
        one = one.join(words, WORD, maintain_order="left").filter(
            (pl.col("head") != pl.col("pred_head")) | (pl.col("deprel") != pl.col("pred_deprel"))
        )
        for title, listed in {"audit": finished.table("suspects"), "one parser": one}.items():
            first, recalls = found_among(listed, words, 100), []
            for size in (100, 500, len(listed)):
                recalls.append(f"{found_among(listed, words, size) / words['planted'].count():.0%}")
            target = ("at least 50", first >= 50) if title == "audit" else ()
            yield Figure(f"{name}, {title}: planted in first 100", str(first), *target)
            yield Figure(
                f"  recall in the first 100, 500 and all {len(listed):,}", ", ".join(recalls)
            )
        each = seconds * 25_000 / len(words)
        what = f"  CPU time for its {len(words):,} words, and for 25,000"
        yield Figure(what, f"{seconds:.0f} s, {each:.0f} s", "under 300 s", each < 300)

    old, new = (real_data() / f"{release}/UD_French-ParTUT" for release in ("2.17", "2.18"))
    audited(old, scratch / "real")
    changed = arcbias.diff(old, new, out=scratch / "diff", workers=1).table("words")
    changed = changed.filter(pl.col("fields").str.contains("head|deprel"))
    suspects = arcbias.open_run(scratch / "real").table("suspects").head(100)
    mended = suspects.join(changed, left_on=["sent_id", "id"], right_on=["sent_id", "old_id"])
    yield Figure("French-ParTUT 2.17: of the first 100, changed in 2.18", str(len(mended)))
