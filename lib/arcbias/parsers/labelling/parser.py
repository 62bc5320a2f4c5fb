"""What the parsers share that predict a label for each word."""

from typing import Self

import polars as pl
from pydantic import InstanceOf, model_validator

from arcbias._core.errors import ArcbiasError
from arcbias.encodings.encoding import Encoding
from arcbias.learning.vocabularies import Vocabulary
from arcbias.parsers.labelling.inventory import are_lost, tag_numbers
from arcbias.parsers.lifting import Lifting, Scheme
from arcbias.parsers.parser import Parser
from arcbias.treebank.arcs import sentence_offsets


class Labeller(Parser):
    """It predicts an encoding's labels, decodes and repairs them, and then gives the relations."""

    system: InstanceOf[Encoding]
    """The name of an encoding, or the path of a Python file that defines one."""
    pseudo_projective: Scheme = "none"
    """As for a transition-based parser. It lets a projective encoding give crossing arcs."""

    @property
    def spelling(self) -> Encoding:
        return self.system

    @property
    def lifting(self) -> Lifting:
        return Lifting(self.pseudo_projective)

    def unbuilt_trees(self, words: pl.DataFrame) -> int:
        tags = tag_numbers(self.system, Vocabulary.of_column(words[self.tags]), words[self.tags])
        heads = words["head"].to_numpy().copy()
        return int(are_lost(self.system, heads, tags, sentence_offsets(words)).sum())

    @model_validator(mode="after")
    def _has_its_root_on_the_left(self) -> Self:
        if self.root != "left":
            raise ArcbiasError(f'{self.system.name} is an encoding, whose root is always "left"')
        return self
