"""The text that a tokeniser learns from: a treebank's tokens, with the spaces between them."""

import polars as pl

from arcbias.pipeline.tokeniser.wholes import UNSPACED
from arcbias.treebank.surface import FORM, HAS_SPACE, STARTS_TOKEN

_MOST_TAUGHT = 1_200_000
"""It learns from the first so many characters of a treebank, which bounds the memory."""
_CLINGS_LEFT = r"^(?:[.,;:!?%)\]}»”…]+|['\u2019]\p{L}{1,2}|n['\u2019]t)$"
_CLINGS_RIGHT = r"^(?:[(\[{«“¿¡]|\p{L}+['\u2019])$"
_HAS_NO_SPACES = rf"[{UNSPACED}\u3000-\u303f\uff00-\uff65]"
_FEW_MARKED = 0.3

_form, _has_space, _is_last = pl.col("form"), pl.col("has_space"), pl.col("is_last")


def tokens_of(words: pl.DataFrame) -> pl.DataFrame:
    """Each token's `form` and `words`, whether it `has_space` after it, and `is_last`."""
    marked = words.select(
        token=STARTS_TOKEN.cum_sum(),
        form=FORM.str.strip_chars().replace("", "_"),
        words="form",
        has_space=HAS_SPACE,
        is_last=pl.col("id").shift(-1, fill_value=1) == 1,
        text=pl.col("comments").str.extract(r"(?m)^#[ \t]*text[ \t]*=(.*)$"),
    )
    tokens = marked.group_by("token", maintain_order=True).agg(
        pl.first("form", "has_space", "text"), "words", pl.last("is_last")
    )
    tokens = tokens.filter(_form.str.len_chars().cum_sum().shift(fill_value=0) < _MOST_TAUGHT)
    tokens = tokens.with_columns(sentence=_is_last.cum_sum() - _is_last)
    tokens = tokens.with_columns(has_space=_spaces_of_texts(tokens))
    clings = tokens.select(_usually_clings()).to_series()
    if tokens.filter(clings & ~_is_last).select((~_has_space).mean() < _FEW_MARKED).item():
        # The treebank hardly says where its spaces were, so a copy of it gets the usual ones.
        tokens = pl.concat([tokens.with_columns(has_space=_has_space & ~clings), tokens])
        is_spaced = pl.lit((~clings).mean() > 0.5)  # type: ignore[operator]
    else:
        is_spaced = _has_space.mean() > 0.5
    # In a script that has spaces, one follows each sentence, whatever the treebank says there.
    following = _has_space & ~_form.shift(-1, fill_value="").str.contains(f"^{_HAS_NO_SPACES}")
    return tokens.with_columns(
        has_space=pl.when(_is_last).then(is_spaced | following).otherwise(_has_space)
    )


def _spaces_of_texts(tokens: pl.DataFrame) -> pl.Series:
    """Where a sentence marks no missing space, its `# text` may show some."""
    sentences = tokens.with_row_index().filter((_has_space | _is_last).all().over("sentence"))
    sentences = sentences.group_by("sentence").agg(pl.first("index", "text"), "form")
    has_space = tokens["has_space"].to_numpy(writable=True).copy()
    for _, first, text, forms in sentences.drop_nulls("text").iter_rows():
        if "".join(text.split()) == "".join("".join(forms).split()):
            rest = " ".join(text.split())
            for row, form in enumerate(forms[:-1], first):
                rest = rest.lstrip()[len(form) :]
                has_space[row] = rest.startswith(" ")
    return pl.Series(has_space)


def _usually_clings() -> pl.Expr:
    """Whether a token would have no space after it."""
    following, is_quote = _form.shift(-1), _form == '"'
    opens = is_quote & (is_quote.cum_sum().over("sentence") % 2 == 1)
    return pl.any_horizontal(
        _form.str.contains(_CLINGS_RIGHT),
        following.str.contains(_CLINGS_LEFT),
        _form.str.contains(f"{_HAS_NO_SPACES}$") & following.str.contains(f"^{_HAS_NO_SPACES}"),
        opens | (is_quote & ~opens).shift(-1),
    ).fill_null(False)
