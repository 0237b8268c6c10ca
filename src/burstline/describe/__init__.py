"""From what a detector found to what a reader is told. It serves every method."""
