"""Scores for detected events, and simulated streams to try detectors on."""
