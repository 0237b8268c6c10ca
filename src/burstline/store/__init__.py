"""One SQLite file that holds a live run: its posts, events, alerts and detector."""

from burstline.store.database import Store
from burstline.store.events import read_event

__all__ = ["Store", "read_event"]
