"""The input's other columns, which travel with their posts to the user's own tables and to no detector."""
