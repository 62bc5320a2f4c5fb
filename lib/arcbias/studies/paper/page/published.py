"""The figures that Anderson & Gómez-Rodríguez (2020) published, and ours set beside them."""

from importlib.resources import files

import polars as pl

CITATION = "Anderson & Gómez-Rodríguez (2020), MaltParser 1.9.1 on 26 treebanks of UD 2.1"
TABLE_NUMBERS = {"projective": 1, "non-projective": 2}
BY_TREEBANK = {
    "r_low": "r from",
    "r_high": "r to",
    "r_within": "r_within",
    "p_permutation": "p shuffled",
    "p_holm": "p Holm",
}
"""The headings of the columns that take the treebank as the unit."""
FORMATS = {
    **dict.fromkeys(("r", "r2", "r²", "published r", "published r2", "published r²"), "z.3f"),
    **dict.fromkeys(("p", "published p"), ".2e"),
    **dict.fromkeys(("r from", "r to", "r_within"), "z.2f"),
    **dict.fromkeys(("p shuffled", "p Holm"), ".4f"),
}


def published_correlations() -> pl.DataFrame:
    """`r`, `r2` and `p` per `group` and `bin`: Tables 1 and 2, and the unbinned figures."""
    return pl.read_csv(files(__package__).joinpath("published.tsv").read_bytes(), separator="\t")


def beside_published(correlations: pl.DataFrame) -> pl.DataFrame:
    """With the columns `published r`, `published r2` and `published p`."""
    figures = pl.col("r", "r2", "p").name.prefix("published ")
    published = published_correlations().select("group", "bin", figures)
    return correlations.join(published, ["group", "bin"], maintain_order="left")
