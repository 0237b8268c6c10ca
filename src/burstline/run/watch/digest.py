"""When a briefing is due, by the stream's clock."""

from datetime import datetime

from burstline.alerts import AlertOptions, outbox
from burstline.briefing.periods import Period
from burstline.posts import microseconds, moment
from burstline.settings import DAILY, zone
from burstline.store import Store, reading

_FROM, _QUEUED = "briefings from", "briefings queued"
_BEFORE_ALL = -(1 << 62)
_REMEMBERED = 400  # briefings, none of which a clock that is set back will repeat


class Digest:
    """A briefing is noted in the transaction that queues it, so a restart neither loses nor repeats it."""

    def __init__(self, store: Store, options: AlertOptions, earliest: datetime | None) -> None:
        """Unless the last run had briefings too, they begin with `earliest`, or else with the first post."""
        self._store, self._options = store, options
        self._zone = zone(store.timezone)
        self._from: int | None = None  # what lies before has been briefed
        if options.digest:
            self._from = store.get(_FROM)
            if self._from is None:
                self._from = microseconds(self._period(earliest).start) if earliest else _BEFORE_ALL
        with store.transaction():
            store.set(_FROM, self._from)

    def due(self, clock: datetime | None) -> Period | None:
        """The first period with posts that is over and has had no briefing."""
        if self._from is None or clock is None:
            return None
        first = reading.minute_from(self._store.db, self._from)
        # The detector holds back the latest posts, so a period is complete only after a second minute.
        reached = reading.minute_before_last(self._store.db, microseconds(clock))
        if first is None or reached is None:
            return None
        period = self._period(moment(first))
        return period if microseconds(period.end) <= reached else None

    def queue(self, clock: datetime | None) -> None:
        """Queue all that are due. The store's events must be up to date."""
        if not self.due(clock):
            return
        with self._store.transaction():
            queued = self._store.get(_QUEUED, [])
            while period := self.due(clock):
                if period.name not in queued:
                    for webhook in self._options.webhooks:
                        outbox.add(self._store.db, webhook.key, outbox.BRIEFING + period.name, late=False)
                    queued.append(period.name)
                self._from = microseconds(period.end)
            self._store.set(_FROM, self._from)
            self._store.set(_QUEUED, queued[-_REMEMBERED:])

    def follow_back(self, clock: datetime) -> None:
        """The clock was ahead, and may have taken the briefings with it. Call this in a transaction."""
        if self._from is not None:
            self._from = min(self._from, microseconds(self._period(clock).start))
            self._store.set(_FROM, self._from)

    def _period(self, time: datetime) -> Period:
        return Period.around(time, self._options.digest or DAILY, self._zone)
