"""Each experiment's page."""
