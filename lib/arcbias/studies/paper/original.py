"""The 22 treebanks on which the paper reading was chosen, and which therefore cannot confirm it."""

import csv
from functools import cache
from importlib.resources import files

from arcbias.treebank.names import treebank_name

CHOSE_THE_READING = "it is one of the 22 on which the paper reading was chosen"


def original_split(treebank: str) -> str | None:
    """The split that it was trained on then, if it is one of them under any of its names."""
    return _original().get(treebank_name(f"UD_{treebank}").casefold())


@cache
def _original() -> dict[str, str]:
    table = files(__package__).joinpath("original.tsv").read_text("utf-8").splitlines()
    return {
        treebank_name(f"UD_{row['treebank']}").casefold(): row["trained_on"]
        for row in csv.DictReader(table, delimiter="\t")
    }
