"""Events, which every method reports with the same fields."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

VOLUME_BINS = 24
NAMING_SEGMENTS = 5
EVENT, ONGOING = "event", "ongoing"
MAGNITUDE = "magnitude"
FIGURES = ("dead", "injured", "missing", MAGNITUDE)
KINDS = (
    "conflict",
    "disaster",
    "crime",
    "politics",
    "business",
    "health",
    "science",
    "sport",
    "culture",
    "occasion",
)


@dataclass(frozen=True, slots=True)
class Confirmation:
    """A Wikipedia page whose views spiked around the time of an event, and whose title fits its text."""

    title: str
    hour: datetime  # the start of the hour of the spike
    z: float  # standard deviations above the page's usual views
    similarity: float  # of the title to the event's text, from 0 to 1
    # The page's views in each hour from `views_start`, up to a day either side of the spike. None if unknown.
    views: list[int | None] = field(default_factory=list)
    views_start: datetime | None = None


@dataclass(frozen=True, slots=True)
class Features:
    """What an event's score is made from. None where its method does not measure it."""

    strength: float | None = None  # the score as the method's paper defines it
    evidence: float | None = None  # the log-likelihood ratio of its strongest burst
    expected: float | None = None  # as in `Event`, but not rounded
    sameness: float | None = None  # the mean cosine of two of its posts
    users: int | None = None  # its distinct authors
    sources: int | None = None  # independent authors; unsigned posts that are minutes apart count as one
    entropy: float | None = None  # of its words, in bits
    newsworthiness: float | None = None  # the mean over its segments, where they were chosen from its posts
    rush: float | None = None  # its sources so far, over the root of the stream's posts meanwhile, at most
    focus: float | None = None  # the share of the uses of rare words that another of its wordings repeats
    jargon: float | None = None  # how much commoner its words already were than in the language, as a log
    exclaimed: float | None = None  # the share of its posts with an exclamation mark
    returning: float | None = None  # the share of its posts whose author had posted in it already
    length: float | None = None  # the content words in one of its wordings, on average
    occasion: int | None = None  # 1 if that is its kind, else 0


@dataclass(frozen=True, slots=True)
class Place:
    """Where an event happened, by what its posts say."""

    name: str  # in English
    country: str  # its ISO 3166 code, such as CY
    latitude: float
    longitude: float


@dataclass(frozen=True, slots=True)
class Figure:
    """A number that an event's posts claim. Nothing checks that it is true."""

    what: str  # one of FIGURES
    value: float
    time: datetime  # of its first report
    post_id: str  # that report
    authors: int  # the independent sources that gave it


@dataclass(frozen=True, slots=True)
class Development:
    """A burst within an event, against that event's own past. Its fields mean what they do in `Event`."""

    start: datetime
    end: datetime
    detected_at: datetime
    score: float
    headline: str
    posts: int
    post_ids: list[str]
    headline_post_id: str | None = None


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened, and the posts that say so. Times carry an offset."""

    id: str
    start: datetime  # its first report
    end: datetime  # its last post
    detected_at: datetime  # when a live run would have reported it
    score: float  # ranks the events of one method; higher is stronger
    headline: str  # a sentence from one of its posts, cleaned
    segments: list[str]  # up to five phrases that name it
    posts: int
    authors: int
    volume: list[int]  # posts in each of VOLUME_BINS equal slices from start to end
    first_post_id: str
    post_ids: list[str]  # in order of time
    wikipedia: Confirmation | None = None
    first_post: str = ""  # its text
    links: list[str] = field(default_factory=list)  # the commonest
    hashtags: list[str] = field(default_factory=list)
    group: str | None = None  # its value in the column of --by
    # Only the fused method sets these.
    status: str = EVENT  # or ONGOING, for the stream's subject or a lasting topic
    expected: float | None = None  # the posts with its key terms that a usual period like it would have
    independent_authors: int | None = None  # those who wrote a wording of their own
    copies: int | None = None  # reposts, and posts that repeat an earlier one's wording
    mostly_copies: bool = False
    absorbed: list[str] = field(default_factory=list)  # ids reported earlier that proved to be this event
    follows: str | None = None  # the id of the storyline's previous event, with every method
    developments: list[Development] = field(default_factory=list)  # in order of time

    peak: datetime | None = None  # when its posts came fastest
    features: Features = field(default_factory=Features)  # what `score` was made from
    storyline: str = ""  # shared by the events about one affair: the id of the one that began it
    topic: str | None = None  # the id of the ongoing topic that it burst against; fused only
    headline_post_id: str | None = None  # None if it has no headline, or was stored by 0.1.0
    kind: str | None = None  # one of KINDS, or None when unsure
    place: Place | None = None
    figures: list[Figure] = field(default_factory=list)  # in order of time
    anonymous: bool = False  # no post of it names an author, so its counts of authors only count posts
    checked: bool | None = None  # whether page views covered the hours that could confirm it


@dataclass(frozen=True, slots=True)
class Storyline:
    """The events about one affair."""

    id: str  # their `storyline`
    name: str
    start: datetime
    end: datetime
    score: float  # ranks storylines; higher is stronger
    events: int
    posts: int
    event_ids: list[str]  # in order of start
    group: str | None = None


class News(NamedTuple):
    """What a live run tells of: an event, or one of its developments."""

    event: Event
    development: Development | None = None

    @property
    def subject(self) -> Event | Development:
        return self.development or self.event


def with_storyline(event: Event) -> Event:
    """One that 0.1.0 stored has none, and is given its own."""
    return event if event.storyline else replace(event, storyline=event.id)


def latest_figures(event: Event) -> list[Figure]:
    """The last value to be reported of each of FIGURES, in that order."""
    last = {figure.what: figure for figure in event.figures}
    return [last[what] for what in FIGURES if what in last]


def updates(event: Event) -> list[Development]:
    """The developments that were found after the event itself. Any others were told with it."""
    return [
        part for part in event.developments if part.detected_at.timestamp() > event.detected_at.timestamp()
    ]
