"""Takes a job's treebanks through a study's tasks into a run folder. It knows no study."""
