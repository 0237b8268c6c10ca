"""Files, threads, clusters and other plumbing that knows nothing of posts."""
