"""From values as they were found to posts, with an account of what was left out."""
