"""Detecting in posts as they arrive: `Detector`, its clock and its saved state."""
