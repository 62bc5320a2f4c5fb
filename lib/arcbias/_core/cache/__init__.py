"""The cache: all that arcbias keeps only in order to save time."""
