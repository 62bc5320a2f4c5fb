"""`arcbias search --out DIR`: a request's counts and matches as a run, with a page."""
