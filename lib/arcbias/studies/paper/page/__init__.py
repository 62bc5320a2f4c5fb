"""A run of the paper's study, for the terminal and as a page."""
