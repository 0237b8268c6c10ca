"""Showing a user how a text was read, and what became of a phrase."""
