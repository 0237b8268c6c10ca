"""The default method: posts gather into stories, and a story whose terms burst is an event."""
