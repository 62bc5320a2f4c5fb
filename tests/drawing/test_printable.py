"""Control characters are spelt out in a page's data as they are in a single text."""

from hypothesis import given
from hypothesis import strategies as st

from arcbias._core.printable import all_printable, printable

AWKWARD = ["\\", '"', "u0001", "b", "r", "n", *"\0\b\t\n\f\r\x1b\x7f\x85\u202e\ud800é😀"]


@given(st.lists(st.sampled_from(AWKWARD)).map("".join))
def test_every_key_and_text_is_spelt_out(text):
    shown = printable(text, but="\t\n")
    assert all_printable({text: (text, 1.5, None)}) == {shown: [shown, 1.5, None]}
