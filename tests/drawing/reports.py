"""The reports that conftest.py makes, and what a reader does with them."""

import subprocess

from tests.support import EXPERIMENTS

KINDS = ("paper", "evaluate", "compare", "optimize", "arcs", "edv", *EXPERIMENTS)
KINDS += ("replication", "learners", "diff", "audit", "search", "annotate", "grid", "mirror")
IN_FIREFOX = ("paper", "evaluate", "learners", "diff")
"""Between them, these have every kind of block."""
SYSTEMS = {"good": 0.1, '<b>it\'s "$HOME"': 0.3, "poor": 0.5}
FORMS = {"w1": "<b>", "w2": "$x_1$", "w3": "\\&", "w4": "</script>"}


def click(window, selector, place):
    """Gives the number that was clicked, once its sentences are shown."""
    button = f"document.querySelectorAll('{selector} .choice')[{place}]"
    text = window.js(f"({button}.focus(), {button}.textContent)")
    window.press("Enter")
    window.until("document.activeElement.id === 'sentences'")
    return text


def words_shown(window):
    return int(window.text("#errors-count").split()[0].replace(",", ""))


def answer(window, run, widget="errors"):
    """Of the command that the page gives, as a shell would read it."""
    words = subprocess.check_output(
        ["sh", "-c", f"printf '%s\\0' {window.text(f'#{widget}-query')}"], text=True
    )
    assert words.split("\0")[:3] == ["arcbias", "sql", "RUN"]
    return run.sql(words.split("\0")[3])
