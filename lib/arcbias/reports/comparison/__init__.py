"""How two finished runs differ, as tables."""
