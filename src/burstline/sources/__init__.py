"""Where posts come from. The quirks of files and frames end here."""

from burstline.sources.inputs import Source
from burstline.sources.stream import InputSummary, Stream, open_stream, read_labelled

__all__ = ["InputSummary", "Source", "Stream", "open_stream", "read_labelled"]
