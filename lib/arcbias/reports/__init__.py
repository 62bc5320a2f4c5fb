"""What is made from finished runs: their reports, comparisons and exports."""
