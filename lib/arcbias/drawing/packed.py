"""What a page's script unpacks: bytes that are gzipped, and then written in base64."""

import base64
import gzip
import json

from arcbias._core.printable import all_printable


def packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def packed_json(value: object) -> str:
    """Its texts are shown as those of the page itself are, with control characters spelt out."""
    text = json.dumps(all_printable(value), ensure_ascii=False, separators=(",", ":"))
    return packed(text.encode())
