"""The page of the job `arcs`."""
