"""Events as tables, files, a notebook's view and a page."""
