"""Text, shared by every method: words, languages, n-gram counts and segments."""
