"""The server of a store: the dashboard, the API, the feed and the metrics."""
