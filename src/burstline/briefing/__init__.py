"""The strongest events of each day or week, short enough to hand over."""
