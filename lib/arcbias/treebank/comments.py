"""Keep a sentence's comments true when its words change, or when the sentence before it goes."""

import unicodedata

import polars as pl

from arcbias.treebank.surface import FORM, IS_MULTIWORD, SENTENCE, STARTS_TOKEN, sentence_texts

_TEXT = r"^#[ \t]*text[ \t]*="
_BREAKS = ("newdoc", "newpar")

_comments = pl.col("comments")


def with_new_texts(words: pl.DataFrame, is_changed: pl.Series) -> pl.DataFrame:
    """With `# text` spelt from the forms, in the sentences whose words are flagged."""
    rows = (is_changed & (words["id"] == 1)).arg_true()
    if rows.is_empty():
        return words
    texts = sentence_texts(words.filter(is_changed))
    comments = pl.DataFrame([words["comments"].gather(rows), texts])
    around = _comments.str.extract_groups(rf"(?ms)\A(.*?){_TEXT}[^\n]*(.*)\z")
    renewed = pl.concat_str(around.struct[0], pl.lit("# text = "), "text", around.struct[1])
    new = comments.select(pl.coalesce(renewed, _comments)).to_series()
    return words.with_columns(words["comments"].clone().scatter(rows, new))


def misspelt(words: pl.DataFrame, is_suspect: pl.Series) -> pl.Series:
    """For each word, whether `# text` has other letters than its sentence, if that is suspect."""
    said = words.filter(id=1)["comments"].str.extract(f"(?m){_TEXT}(.*)$")
    is_suspect = is_suspect & said.is_not_null()
    number = words.select(SENTENCE).to_series()
    if is_suspect.any():
        spelt = sentence_texts(words.filter(is_suspect.gather(number)))
        differs = _letters(said.filter(is_suspect)) != _letters(spelt)
        is_suspect.scatter(is_suspect.arg_true(), differs)
    return is_suspect.gather(number)


def tokens_lacking_a_name(words: pl.DataFrame, is_suspect: pl.Series) -> list[int]:
    """The rows of multiword tokens, in the sentences flagged, that do not spell a name in them.

    A token may be quite unlike its function words, as French *au* is. But it keeps most of a
    proper noun's letters, so one that does not was left behind by an edit.
    """
    start = pl.when(STARTS_TOKEN).then(pl.int_range(pl.len())).forward_fill()
    cells = words.select("form", "upos", start=start, token=FORM.gather(start), inside=IS_MULTIWORD)
    is_checked = is_suspect.gather(words.select(SENTENCE).to_series())
    names = cells.filter(is_checked, "inside", upos="PROPN")["start", "form", "token"]
    return [row for row, name, token in names.iter_rows() if not _spells(token, name)]


def _spells(token: str, name: str) -> bool:
    """Whether it has at least half of the name's pairs of letters, accents and case aside."""
    whole, part = (
        "".join(filter(str.isalnum, unicodedata.normalize("NFKD", each.casefold())))
        for each in (token, name)
    )
    pairs = [part[at : at + 2] for at in range(max(1, len(part) - 1))]
    return 2 * sum(pair in whole for pair in pairs) >= len(pairs)


def without_sentences(words: pl.DataFrame, goes: pl.Series) -> pl.DataFrame:
    """Without the flagged words, which are whole sentences. No two documents merge by that."""
    source = pl.struct(pl.selectors.by_name("treebank", "split", "file", require_all=False))
    marked = words.select("comments", goes=goes, row=(~goes).cum_sum(), source=source.rle_id())
    has_heir = pl.col("row") < pl.col("row").last().over("source")
    return with_breaks_of(marked.filter("goes", has_heir), words.filter(~goes))


def with_breaks_of(lost: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """The words, with the `# newdoc` and `# newpar` of the sentences that have gone before them.

    `lost` has those sentences' `comments` in order, each with the `row` of the next word left.
    """
    lost = lost.filter(pl.col("row") < len(words), _comments.str.contains("|".join(_BREAKS)))
    if lost.is_empty():
        return words
    rows = lost["row"].unique()
    heirs = pl.DataFrame([rows, words["comments"].gather(rows)])
    own = {name: _comments.str.extract(rf"(?m)^#[ \t]*{name}\b.*$", 0) for name in _BREAKS}
    document = own["newdoc"].is_not_null().cum_sum().over("row")
    scopes = {"newdoc": ["row"], "newpar": ["row", "document"]}
    inherited = (
        pl.when(line.is_null()).then(line.forward_fill().over(scopes[name]))
        for name, line in own.items()
    )
    mended = (
        pl.concat([lost["row", "comments"], heirs])
        .with_columns(document=document)
        .select(pl.concat_str(*inherited, _comments, separator="\n", ignore_nulls=True))
        .to_series()
        .tail(len(heirs))
    )
    return words.with_columns(words["comments"].clone().scatter(rows, mended.replace("", None)))


def _letters(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(r"\s", "").str.normalize()
