"""Annotate a corpus: plan its shards, parse them, and put the parses in their places."""
