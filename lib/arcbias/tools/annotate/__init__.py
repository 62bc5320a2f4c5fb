"""Annotate a corpus: cut it into shards, make a part of `arcs` from each, and store the run."""
