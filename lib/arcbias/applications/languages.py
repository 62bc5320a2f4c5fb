"""Tell whether a text is in the language of some shipped rules, by its function words."""

from functools import cache

import polars as pl

from arcbias._core.settings import read_toml
from arcbias.applications.fitting import key_of
from arcbias.applications.rule_files import shipped_rules

_FUNCTION_TAGS = {
    "upos": ("ADP", "DET", "CCONJ", "CONJ", "SCONJ", "PRON"),
    "xpos": ("IN", "DT", "CC", "PRP", "PRP$", "TO"),
}
"""UD's, and the Penn Treebank's."""
_UNLISTED = 0.05
"""In UD's English and Spanish it is under 1%. Galician comes nearest to Spanish, at 13%."""
_LEAST_SHARE_OF_ALL_WORDS = 0.15
_FEWEST_UNTAGGED = 30


def is_in(language: str, words: pl.DataFrame, fewest: int = 1) -> bool | None:
    """`language` names a shipped file that lists function words. None if the text has too few."""
    tagged = [pl.col(name).is_in(tags) for name, tags in _FUNCTION_TAGS.items() if name in words]
    has_upos = "upos" in words and (words["upos"] != "_").any()
    forms = words.filter(tagged[0 if has_upos else -1])["form"] if tagged else words["form"].clear()
    if len(forms) >= fewest:
        listed = _listed(language, forms)
        return listed > 0.6 * len(forms) and len(forms) - listed <= 1 + _UNLISTED * len(forms)
    forms = words["form"].filter(words["form"].str.contains(r"\p{L}"))
    if has_upos or len(forms) < _FEWEST_UNTAGGED:
        return None
    return _listed(language, forms) > _LEAST_SHARE_OF_ALL_WORDS * len(forms)


def _listed(language: str, forms: pl.Series) -> int:
    counts = forms.value_counts().iter_rows()
    return sum(count for form, count in counts if key_of(form) in _function_words(language))


@cache
def _function_words(language: str) -> frozenset[str]:
    return frozenset(read_toml(shipped_rules()[language])["function_words"])
