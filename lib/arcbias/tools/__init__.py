"""What users call by name, such as `arcbias diff`. Each is a study on the engine."""
