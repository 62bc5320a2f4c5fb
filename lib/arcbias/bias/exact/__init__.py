"""Exact expected arcs of a random walk, for the systems that have a recurrence.

Each module gives a function from a length to `Expected`. It fills tables that do not depend on the
length once, up to `longest`, and sums them for each length.
"""
