"""What a page's script unpacks: bytes that are gzipped, and then written in base64."""

import base64
import gzip
import json


def packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def packed_json(value: object) -> str:
    return packed(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode())
