"""The page of `arcbias diff`, with which that of a comparison of two runs begins too."""
