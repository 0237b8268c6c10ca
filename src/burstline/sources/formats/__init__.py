"""From a file's bytes, or a frame, to a table of values as they were found."""
