"""`arcbias.score` beside the official scorer, at ten times the size, and the page of `evaluate`."""

import gzip
import shutil
import subprocess
import sys
import time

from tests.benchmarks.harness import Figure, at_least, at_most, measure, repeated
from tests.support import (
    CASES,
    made_up_text,
    real_data,
    sentence,
    spoilt,
    write,
    write_outputs,
)

SMALL = [[(CASES / "01_clean.conllu",) * 2]]
CLICKS = """async () => {
  const buttons = [...document.querySelectorAll(".choice")].filter((_, place) => place % 25 === 0);
  let slowest = 0;
  for (const button of buttons.reverse()) {
    const start = performance.now();
    document.activeElement.blur();
    button.click();
    while (document.activeElement.id !== "sentences") await new Promise((go) => setTimeout(go));
    await new Promise(requestAnimationFrame);
    slowest = Math.max(slowest, performance.now() - start);
  }
  return slowest;
}"""


def ours(pairs):
    import arcbias

    return [arcbias.score(*pair).metrics.filter(metric="LAS")["correct"].item() for pair in pairs]


def official(pairs):
    from udtools import udeval

    def loaded(file):
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as stream:
            return udeval.load_conllu(stream, str(file), {"multiple_roots_okay": True})

    return [udeval.evaluate(*map(loaded, pair))["LAS"].correct for pair in pairs]


def outputs(scratch):
    """The name of the data, the gold folder, and the systems' folders."""
    if real_data() and (folder := real_data().parent / "conll2018").exists():
        name = "CoNLL 2018"
    else:
        name, folder = "made-up data", scratch
        write_outputs(
            folder,
            "abcdefghij",
            {f"system-{n}": n / 10 for n in range(1, 6)},
            lambda text: text * 15,
        )
    systems = sorted(each for each in folder.iterdir() if each.is_dir() and each.name != "gold")
    return name, folder / "gold", systems


def one_sentence(words):
    gold = sentence([0, *(word - 1 - word % 2 * (word > 2) for word in range(2, words + 1))])
    return gold, gold.replace("\tdep\t", "\tobj\t", words // 3).replace("\tw1\t", "\tw 1\t")


def many_sentences(words):
    gold = made_up_text(0, 1430)
    return (text * (words // 10_000) for text in (gold, spoilt(gold, 0.2, 0)))


def run(scratch):
    name, gold, systems = outputs(scratch)
    pairs = [(gold / file.name, file) for system in systems for file in sorted(system.iterdir())]
    # Some kernels run only where two files differ, which the small ones do not.
    fast, slow = measure(ours, pairs, warm_up=[pairs]), measure(official, pairs, warm_up=SMALL)
    assert fast.result == slow.result
    yield Figure(
        f"{len(pairs)} files of {name}: udeval, arcbias",
        f"{slow.seconds:.1f} s, {fast.seconds:.1f} s",
    )
    yield at_least("speed", slow.seconds / fast.seconds, 5)
    yield Figure(
        "arcbias's imports and loading of kernels, besides",
        f"{measure(ours, *SMALL, warm_up=None).seconds:.1f} s",
    )

    idle = measure(ours, *SMALL, warm_up=SMALL).peak_mib
    for texts in (many_sentences, one_sentence):
        small, large = (
            repeated(
                ours,
                [
                    [
                        write(scratch / side, text)
                        for side, text in zip("ab", texts(words), strict=True)
                    ]
                ],
                warm_up=SMALL,
            )[2]
            for words in (100_000, 1_000_000)
        )
        what = texts.__name__.replace("_", " ")
        yield Figure(
            f"{what}, 100,000 and 1,000,000 words", f"{small.seconds:.2f} s, {large.seconds:.2f} s"
        )
        yield at_most(f"{what}, time", large.seconds / small.seconds, 12)
        yield at_most(f"{what}, memory", (large.peak_mib - idle) / (small.peak_mib - idle), 12)

    span = write(scratch / "span", "1-100000\tx" + "\t_" * 8 + "\n" + sentence([0] * 100_000))
    seconds = measure(refusal, span, warm_up=[span]).seconds
    yield Figure(
        "refusing a multiword span of 100,000 words", f"{seconds:.2f} s", "under 1 s", seconds < 1
    )
    yield from page(scratch, gold, systems)


def refusal(file):
    import pytest

    with pytest.raises(ValueError, match="limit"):
        ours([(file, file)])


def page(scratch, gold, systems):
    from tests.drawing.browser import opened

    places = ["--out", scratch / "run", "--cache", scratch / "cache"]
    start = time.monotonic()
    subprocess.run(
        [sys.executable, "-m", "arcbias", "evaluate", gold, *systems, *places],
        check=True,
        capture_output=True,
    )
    yield Figure("arcbias evaluate, by the clock", f"{time.monotonic() - start:.0f} s")
    size = (report := scratch / "run/report.html").stat().st_size / 1e6
    yield Figure("its page", f"{size:.1f} MB", "under 15 MB", size < 15)
    if chromium := shutil.which("chromium"):
        with opened(chromium, report) as window:
            slowest = window.evaluate(CLICKS)
        yield Figure("the slowest click", f"{slowest:.0f} ms", "under 500 ms", slowest < 500)
