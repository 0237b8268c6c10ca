"""The detection methods. None of them knows about files or terminals."""
