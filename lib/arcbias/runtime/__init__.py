"""Tasks, their cache, Dask and its clusters, and the run folder. It knows no study."""
