"""Find places in trees: the requests of Grew's language, and the tests that rule files share."""
