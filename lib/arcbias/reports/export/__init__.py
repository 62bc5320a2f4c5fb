"""What a paper needs of a run: its tables and figures, its method, and a job that repeats it."""
