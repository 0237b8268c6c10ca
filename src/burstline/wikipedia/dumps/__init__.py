"""Building the phrase table from a dump of Wikipedia's articles. Start at `build`."""
