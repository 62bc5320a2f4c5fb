"""From words and configurations to the numbers that any learner takes."""
