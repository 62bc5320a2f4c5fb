import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arcbias.systems import NONE, label_set, next_outermost, outermost, valency
from arcbias.systems.configuration import attach, new_row, reset
from tests.support import trees


@given(heads=trees(), data=st.data())
def test_what_a_row_keeps_of_each_heads_dependents(heads, data):
    row = new_row(len(heads), "left", 0, 0, 0)
    reset(row, len(heads))
    for word in data.draw(st.permutations(range(1, len(heads) + 1))):
        attach(row, heads[word - 1], word, word % 5)
    for head, on_right in np.ndindex(len(heads) + 1, 2):
        own = [
            word for word, its in enumerate(heads, 1) if its == head and (word > head) == on_right
        ]
        farthest = [*sorted(own, reverse=on_right), NONE, NONE][:2]
        assert [each(row, head, on_right) for each in (outermost, next_outermost)] == farthest
        assert valency(row, head, on_right) == len(own)
        assert label_set(row, head, on_right) == sum({1 << word % 5 for word in own})
