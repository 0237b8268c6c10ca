"""Burstline turns a stream of posts into a short, ranked, explained list of events."""
