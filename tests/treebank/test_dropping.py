import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import arcbias
from tests.support import ancestors, trees, ud_file, write
from tests.treebank.test_measures import table_of

PUNCTUATION = pl.col("upos") == "PUNCT"
TEXT = """\
# sent_id = a
# text = ¡Vamos al mar, $1 del!
# note = kept
1 ¡ _ PUNCT _ _ 2 punct 2:punct SpaceAfter=No
2 Vamos _ VERB _ _ 0 root 0:root _
2.1 x _ VERB _ _ _ _ 2:conj _
3-4 al _ _ _ _ _ _ _ _
3 a _ ADP _ _ 5 case 5:case _
4 el _ DET _ _ 5 det 5:det _
5 mar _ NOUN _ _ 2 obl 2:obl Gloss=sea|SpaceAfter=No
6 , _ PUNCT _ _ 5 punct 5:punct _
7 $1 _ NUM _ _ 6 dep 6:dep _
8-9 del _ _ _ _ _ _ _ SpaceAfter=No
8 de _ ADP _ _ 9 case 9:case _
9 el _ PRON _ _ 7 nmod 7:nmod _
10 ! _ PUNCT _ _ 2 punct 2:punct _

# sent_id = b
1 . _ PUNCT _ _ 0 root 0:root _

# sent_id = c
# text = as it was
1 Sí _ INTJ _ _ 0 root 0:root _

"""


def tabbed(text):
    lines = (each if each.startswith("#") else each.replace(" ", "\t") for each in text.split("\n"))
    return "\n".join(lines)


@given(st.lists(trees(), min_size=1, max_size=3), st.randoms())
def test_a_word_hangs_from_its_nearest_ancestor_that_stays(forests, generator):
    goes = [[generator.random() < 0.4 for _ in heads] for heads in forests]
    expected = []
    for number, (heads, flags) in enumerate(zip(forests, goes, strict=True)):
        stay = [0, *(word for word, flag in enumerate(flags, 1) if not flag)]
        for word in stay[1:]:
            head = next(each for each in ancestors(heads, word) if each in stay)
            expected.append((number, stay.index(word), stay.index(head), len(stay) - 1))
    words = table_of(forests).with_columns(flag=pl.Series([f for own in goes for f in own]))
    found = arcbias.drop(words, pl.col("flag"))
    assert found["sentence", "id", "head", "sentence_length"].rows() == expected


def test_comments_tokens_and_spaces_are_mended(tmp_path):
    file = write(tmp_path / "in.conllu", tabbed(TEXT))
    arcbias.write(arcbias.drop(file, PUNCTUATION), tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text("utf-8") == tabbed(
        """\
# sent_id = a
# text = Vamos al mar $1 del
# note = kept
1 Vamos _ VERB _ _ 0 root _ _
2-3 al _ _ _ _ _ _ _ _
2 a _ ADP _ _ 4 case _ _
3 el _ DET _ _ 4 det _ _
4 mar _ NOUN _ _ 1 obl _ Gloss=sea
5 $1 _ NUM _ _ 4 dep _ _
6-7 del _ _ _ _ _ _ _ _
6 de _ ADP _ _ 7 case _ _
7 el _ PRON _ _ 5 nmod _ _

"""
        + TEXT[TEXT.index("# sent_id = c") :].replace("0:root", "_")
    )
    for tag, text in {"ADP": "¡Vamos el mar, $1 el !", "DET": "¡Vamos a mar, $1 del!"}.items():
        assert f"# text = {text}\n" in arcbias.drop(file, pl.col("upos") == tag)["comments"][0]


def test_nothing_and_everything(release):
    words = arcbias.read(release)
    assert_frame_equal(arcbias.drop(words, pl.col("head_upos") == "no such tag"), words)
    assert_frame_equal(arcbias.drop(words, pl.lit(True)), words.clear())


@pytest.mark.parametrize("expression", ["PUNCT", pl.col("upos"), pl.col("tag") == "X"])
def test_what_is_no_condition_is_refused(release, expression):
    with pytest.raises(arcbias.ArcbiasError, match="true or false of each word"):
        arcbias.drop(release, expression)


def test_a_column_that_the_table_lacks_is_not_taken_for_blank(release):
    with pytest.raises(arcbias.ArcbiasError, match="reads the column upos, which the table lacks"):
        arcbias.drop(arcbias.read(release).select("id", "head"), PUNCTUATION)


def test_czech_without_its_function_words(ud, tmp_path):
    words = arcbias.read(ud_file(ud, "Czech-FicTree", "test"))
    tags = ["ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ", "PUNCT"]
    content = arcbias.drop(words, pl.col("upos").is_in(tags))
    both = arcbias.sentences(words).join(arcbias.sentences(content), "sent_id")
    assert both.filter("is_projective")["is_projective_right"].all()
    assert both["is_projective_right"].sum() > both["is_projective"].sum()
    place = "sentence", "file", "line"
    arcbias.write(content, file := tmp_path / "content.conllu")
    assert_frame_equal(arcbias.read(file).drop(place), content.drop(place))
