"""The report of `arcbias evaluate`."""
