"""Detecting in parts: by group, in threads or on a cluster."""
