"""The page that shows events, as a one-file report and as a live dashboard."""
