"""Where a detector runs."""
