"""Three encodings that name each word's head (Strzyz, Vilares & Gómez-Rodríguez 2019)."""

from arcbias._core.jit import Numbers
from arcbias.encodings.encoding import Encoding

_COUNT, _TAG = range(2)
_MOST_TAGS = 1 << 30


def encode_position(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    for word in range(1, len(heads)):
        labels[word, 0] = heads[word]


def decode_position(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    for word in range(1, len(heads)):
        heads[word] = labels[word, 0]


ABSOLUTE = Encoding(
    "absolute",
    trees="all",
    encode=encode_position,
    decode=decode_position,
    ranges=lambda word, length: ((0, length),),
    permits=lambda label, word, length: label[0] != word,
)


def encode_offset(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    for word in range(1, len(heads)):
        labels[word, 0] = heads[word] - word


def decode_offset(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    for word in range(1, len(heads)):
        heads[word] = word + labels[word, 0]


RELATIVE = Encoding(
    "relative",
    trees="all",
    encode=encode_offset,
    decode=decode_offset,
    ranges=lambda word, length: ((-word, length - word),),
    permits=lambda label, word, length: label[0] != 0,
)


def encode_by_tag(heads: Numbers, tags: Numbers, labels: Numbers) -> None:
    """The second noun to the left is -2 and the noun's tag. The root has a tag of its own."""
    for word in range(1, len(heads)):
        head, side = heads[word], 1 if heads[word] > word else -1
        labels[word, _TAG] = tags[head]
        for other in range(word + side, head + side, side):
            labels[word, _COUNT] += side * (tags[other] == tags[head])


def decode_by_tag(labels: Numbers, tags: Numbers, heads: Numbers) -> None:
    for word in range(1, len(heads)):
        side = 1 if labels[word, _COUNT] > 0 else -1
        other, wanted = word, abs(labels[word, _COUNT])
        while wanted and 0 <= other + side < len(heads):
            other += side
            wanted -= tags[other] == labels[word, _TAG]
        if not wanted:
            heads[word] = other


TAG_RELATIVE = Encoding(
    "tag-relative",
    trees="all",
    encode=encode_by_tag,
    decode=decode_by_tag,
    ranges=lambda word, length: ((-word, length - word), (0, _MOST_TAGS)),
    permits=lambda label, word, length: label[_COUNT] != 0,
    reads_tags=True,
)
