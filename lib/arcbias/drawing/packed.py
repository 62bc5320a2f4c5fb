"""What a page's script unpacks: bytes that are gzipped, and then written in base64."""

import base64
import gzip

from arcbias._core.printable import printable_json


def packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def packed_json(value: object) -> str:
    """Its texts are shown as those of the page itself are, with control characters spelt out."""
    return packed(printable_json(value).encode())
