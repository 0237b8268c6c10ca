"""Following a feed into a store."""
