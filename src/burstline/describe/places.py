"""Where each event happened. Its posts vote for names, and the names settle one another."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.gazetteer import ADJECTIVE, DOUBTFUL, NOWHERE, place_at, places
from burstline.describe.mentions import FREE, LOCATED, breaks_of, contest_posts, find_mentions
from burstline.describe.place_names import find_names, language_bits, names
from burstline.describe.sample import Sample
from burstline.events import ONGOING, Event
from burstline.kernels.arrays import row_of_items
from burstline.text.frequencies import known_languages
from burstline.text.tokens import tokenise

_VOTES = np.array([0.5, 1, 3])  # of a post, by how it uses a name
_LEAD = 2  # times the votes of the next country
_FEW, _SOME, _MANY = 0.04, 0.1, 1 / 3  # shares of posts
_SEVERAL = 3  # posts
_LOCAL = ("conflict", "crime", "disaster")  # kinds of event
_MOST_NAMES, _MOST_SENSES = 12, 24
_NEAR = 100  # hundredths of a degree: about 110 km
# Fame is in decibels: ten more is as if the place had ten times the people.
_CLEAR = 5  # the lead that one sense of a name needs
_SAME_LANGUAGE, _SAME_COUNTRY, _NEARBY, _SPELLED_OUT = 10, 15, 25, 60


class _Name(NamedTuple):
    """A name as one event's posts use it."""

    row: int
    votes: float
    posts: int
    free: int  # posts in which it stands alone
    located: int
    language: int
    holder: int  # the name that most often follows it after a comma
    held: int  # how often


class _Sense(NamedTuple):
    place: int
    region: int
    nation: int
    latitude: int
    longitude: int
    role: int
    fame: int
    common: bool  # the name is also a common word

    def lies_in(self, other: "_Sense") -> bool:
        return other.place in (self.place, self.region, self.nation)

    def is_near(self, other: "_Sense") -> bool:
        east = (self.longitude - other.longitude) * math.cos(math.radians(self.latitude / 100))
        return other.place != other.nation and math.hypot(self.latitude - other.latitude, east) < _NEAR


_Settled = list[tuple[_Name, _Sense]]


def with_places(events: list[Event], sample: Sample) -> list[Event]:
    """The events of this sample, each with its place if its posts agree on one."""
    sizes = np.diff(sample.groups).tolist()
    contests = np.bincount(row_of_items(sample.groups)[contest_posts(sample)], minlength=len(sizes))
    headlined, placed = _in_headlines(events), list(events)
    for i, used in _tally(sample).items():
        event = events[i]
        if contests[i] >= _SOME * sizes[i]:  # teams bear the names of places
            used = [name for name in used if name.located >= _MANY * name.posts]
        elif event.kind == "sport":
            used = [name for name in used if name.located >= max(_FEW * name.posts, _SEVERAL)]
        settled = _settle(used)
        if event.kind not in _LOCAL:
            settled = [pair for pair in settled if not _may_be_club(*pair)]
        nation = _leading_country(settled)
        told = {sense.nation for name, sense in settled if name.row in headlined[i]}
        if told and nation not in told:  # its posts are about more than one thing
            continue
        settled = [(name, sense) for name, sense in settled if sense.nation == nation]
        if settled and _is_enough(event, settled, sizes[i], headlined[i]):
            placed[i] = replace(event, place=place_at(_smallest(settled, headlined[i])))
    return placed


def _in_headlines(events: list[Event]) -> list[set[int]]:
    tokens = tokenise(pl.Series([event.headline for event in events], dtype=pl.String))
    firsts, _, rows = find_names(tokens.keys, breaks_of(tokens))
    bounds = np.searchsorted(firsts, tokens.offsets).tolist()
    return [set(rows[first:stop].tolist()) for first, stop in pairwise(bounds)]


def _tally(sample: Sample) -> dict[int, list[_Name]]:
    """The names that could place each event, with the most votes first. A post votes once for a name."""
    mentions = find_mentions(sample)
    events = row_of_items(sample.groups)[mentions.posts]
    table, languages = names(), sample.words.languages[mentions.posts]
    likeliest = table.offsets[mentions.names]
    alone = (table.roles[likeliest] != DOUBTFUL) & (table.common_in[likeliest] >> languages & 1 == 0)
    uses, holders = pl.col("uses"), pl.col("holders")
    frame = pl.DataFrame(
        mentions._asdict()
        | {"event": events, "language": languages, "size": np.diff(sample.groups)[events]}
        | {"votes": _VOTES[mentions.uses], "role": table.roles[likeliest], "alone": alone}
    )
    tally = (
        frame.lazy()
        .filter(pl.col("role") != NOWHERE)
        .sort("uses", descending=True, maintain_order=True)
        .unique(["posts", "names"], keep="first", maintain_order=True)
        .group_by("event", "names")
        .agg(
            pl.col("votes").sum(),
            posts=pl.len(),
            free=(uses >= FREE).sum(),
            located=(uses == LOCATED).sum(),
            language=pl.col("language").mode().min(),
            holder=holders.filter(holders >= 0).mode().min().fill_null(-1),
            held=(holders >= 0).sum(),
            size=pl.col("size").first(),
            alone=pl.col("alone").any(),
        )
        .filter(pl.col("alone") | (pl.col("located") + pl.col("held") > 0))
        .filter(pl.col("votes").sum().over("event") >= _FEW * pl.col("size"))
        .sort("event", "votes", "names", descending=True)
        .filter(pl.int_range(pl.len()).over("event") < _MOST_NAMES)
        .drop("size", "alone")
    )
    used: dict[int, list[_Name]] = {}
    for event, *name in tally.collect().iter_rows():
        used.setdefault(event, []).append(_Name(*name))
    return used


@lru_cache(maxsize=4096)
def _senses(name: int, language: int) -> list[_Sense]:
    """What a name can mean in posts of this language, the likeliest first."""
    table, senses = names(), []
    for i in range(table.offsets[name], table.offsets[name + 1])[:_MOST_SENSES]:
        place = places().row(row := int(table.places[i]), named=True)
        fame = int(table.fames[i]) + _SAME_LANGUAGE * (_spoken(place["nation"]) >> language & 1)
        where = {column: place[column] for column in ("region", "nation", "latitude", "longitude")}
        common = bool(table.common_in[i] >> language & 1)
        senses.append(_Sense(row, **where, role=int(table.roles[i]), fame=fame, common=common))
    return sorted(senses, key=lambda sense: -sense.fame)


@lru_cache(maxsize=256)
def _spoken(nation: int) -> int:
    """A country's languages. English is left out, since it is used to tell of everywhere."""
    return language_bits(places()["languages"][nation]) & ~language_bits("en")


def _settle(used: list[_Name]) -> _Settled:
    """The names that are used for a place, each with the one that it means."""
    likely = [(name, _senses(name.row, name.language)) for name in used]
    witnesses = [
        (name, sense)
        for name, senses in likely
        for sense in senses[:3]
        if senses[0].fame - sense.fame < _CLEAR and _stands(name, sense)
    ]
    settled = []
    for name, senses in likely:
        others = [witness for witness in witnesses if witness[0] is not name]
        supports = {sense: _support(name, sense, others) for sense in senses}
        fames = {sense: sense.fame + support for sense, support in supports.items()}
        best = max(senses, key=fames.__getitem__)
        rivals = [sense for sense in senses if fames[best] - fames[sense] < _CLEAR]
        if best.role == ADJECTIVE:  # "Greek Prime Minister" is bound, but counts beside "Athens"
            backed = any(place.nation == best.nation for _, place in others)
        else:
            backed = supports[best] >= _NEARBY and bool(name.located or name.held)
        if not (backed or _stands(name, best)):
            continue
        if all(best.lies_in(rival) or rival.lies_in(best) for rival in rivals):
            settled.append((name, best))
        elif all(rival.nation == best.nation for rival in rivals):
            settled.append((name, best._replace(place=best.nation, region=best.nation)))
    return settled


def _stands(name: _Name, sense: _Sense) -> bool:
    """Whether the name is a place without help from another."""
    plain = name.located if sense.role == DOUBTFUL else name.free
    return not sense.common and plain >= _SOME * name.posts


def _support(name: _Name, sense: _Sense, others: _Settled) -> float:
    """How much the event's other places add to the fame of one sense. Those that few posts name add less."""
    best, usual = 0.0, _senses(name.row, name.language)[0]
    for other, place in others:
        listed = usual.place == usual.nation and place.place == place.nation  # Jamaica, Cuba
        if other.row == name.holder and sense.lies_in(place) and not listed:  # Paris, Texas
            gain, share = _SPELLED_OUT, (name.held / name.posts) ** 2
        elif sense.place == place.place and not place.lies_in(usual) and place.role != ADJECTIVE:
            # "Santiago" is short for Santiago de Compostela, but "Guatemala" is not for Guatemala City.
            # An adjective is as unclear as its name: "Georgian" says nothing of which Georgia is meant.
            gain, share = _SPELLED_OUT, other.posts / name.posts
        elif sense.nation != place.nation or sense.place == place.place:
            continue
        else:
            close = place.place == sense.region or sense.place == place.region or sense.is_near(place)
            gain, share = _NEARBY if close else _SAME_COUNTRY, other.posts / name.posts
        best = max(best, gain + 10 * math.log10(min(share, 1)))
    return best


def _may_be_club(name: _Name, sense: _Sense) -> bool:
    """A town that nothing is said to be in often stands for its team or its institution."""
    town = sense.place not in (sense.region, sense.nation)
    return town and not (name.located or name.held) and known_languages()[name.language] == "en"


def _leading_country(settled: _Settled) -> int | None:
    votes: dict[int | None, float] = defaultdict(float)
    for name, sense in settled:
        votes[sense.nation] += name.posts / 2 if sense.role == ADJECTIVE else name.votes
    (nation, most), (_, second), *_ = [
        *sorted(votes.items(), key=lambda pair: -pair[1]),
        (None, 0),
        (None, 0),
    ]
    return nation if most >= _LEAD * second else None


def _is_enough(event: Event, settled: _Settled, posts: int, headlined: set[int]) -> bool:
    """Fewer posts need name the country if the headline does, or if such events always have a place."""
    voters = sum(name.posts for name, _ in settled)
    # A market report names whatever moved the market, wherever that was.
    if event.kind != "business" and any(name.row in headlined for name, _ in settled):
        return voters >= max(_SOME * posts, min(2, posts))
    if event.status == ONGOING or event.kind in _LOCAL:
        votes = sum(name.votes for name, _ in settled)
        return voters >= _SEVERAL and votes >= _FEW * posts and any(name.located for name, _ in settled)
    return voters >= max(_MANY * posts, _SEVERAL)


def _smallest(settled: _Settled, headlined: set[int]) -> int:
    """The town or else the region that enough of a country's mentions are of, or else the country."""
    own: Counter[int] = Counter()
    for name, sense in settled:
        own[sense.place] += name.posts // 2 if sense.role == ADJECTIVE else name.posts
    senses = list({sense.place: sense for _, sense in settled}.values())
    nation = senses[0].nation

    def backing(place: _Sense) -> int:
        return sum(own[sense.place] for sense in senses if sense.lies_in(place))

    # A place that is only mentioned in passing still counts for the one that holds it.
    firm = [
        sense for name, sense in settled if name.row in headlined or (name.located and name.posts >= _SEVERAL)
    ]
    towns = [sense for sense in firm if sense.place not in (sense.region, nation)]
    regions = [sense for sense in firm if sense.place == sense.region != nation]
    for level in (towns, regions):
        if best := max(level, key=backing, default=None):
            elsewhere = sum(own[one.place] for one in senses if not (one.lies_in(best) or best.lies_in(one)))
            if backing(best) >= _MANY * own.total() and backing(best) > elsewhere:
                return best.place
    return nation
