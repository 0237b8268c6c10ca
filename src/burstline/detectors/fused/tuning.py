"""The constants of the method. Times are in hours, and evidence is a log-likelihood ratio."""

from typing import NamedTuple


class Tuning(NamedTuple):
    # Weighing terms
    stream_share: float = 0.17  # of a term's rarity comes from the stream, and the rest from the language
    surge_weight: float = 0.3  # extra weight for each factor of e by which a term's recent use is up
    # Gathering stories
    join: float = 0.255  # the cosine at which a post joins a story with which it shares two terms
    join_young: float = 0.16  # extra, divided by its size: two posts are often alike by chance
    join_on_one: float = 0.335  # or an event with which it shares one
    fading: float = 0.16  # similarity falls with the logarithm of a silence, in the story's own usual gaps
    copy: float = 0.5  # what a copy, a repost or a repeating author counts for
    # Merging stories
    merge: float = 0.33
    last_merge: float = 0.15  # with an event, for a story that would otherwise be reported beside it
    merge_fading: float = 0.37
    core: float = 0.05  # the weight that one story must give to a main term of the other
    noise: float = 0.6  # the share of a centroid's sampling noise that is discounted
    apart: float = 0.4  # the most that two events' similarity loses for peaking at different times
    # Bursts
    threshold: float = 3.1
    search_cost: float = 1.8  # evidence owed for each factor of e by which a story outgrows its burst
    habit_cost: float = 0.5  # for each in the earlier uses of its terms
    volume_cost: float = 0.5  # and for each by which the stream exceeds a thousand posts an hour
    first_day_cost: float = 3.0  # and while the rhythm of a day is still unknown
    rituals: float = 1.0  # how much of yesterday's or last week's burst is expected again
    still_bursting: float = 6.0
    # Closing stories
    quiet: float = 15.0  # after an event's last burst
    lifetime: float = 42.0  # of a story that is no event, so that a lasting topic cannot swallow one
