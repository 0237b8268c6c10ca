"""Where events go: the terminal, a notebook and files."""
