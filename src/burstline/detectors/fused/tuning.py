"""The constants of the method. Times are in hours, and evidence is a log-likelihood ratio.

Those in `Tuning` can be given to `Fused` for an experiment. The rest are compiled into the kernels.
"""

from typing import NamedTuple


class Tuning(NamedTuple):
    # Weighing
    stream_share: float = 0.17  # of a term's rarity comes from the stream, and the rest from the language
    surge_weight: float = 0.3  # extra weight for each factor of e by which a term's recent use is up
    # Joining
    join: float = 0.255  # the cosine at which a post joins a story with which it shares two terms
    join_young: float = 0.16  # extra, divided by its size: two posts are often alike by chance
    join_on_one: float = 0.335  # or an event with which it shares one
    fading: float = 0.16  # similarity falls with the logarithm of a silence, in the story's own usual gaps
    copy: float = 0.5  # what a copy, a repost or a repeating author counts for
    # Merging
    merge: float = 0.33
    last_merge: float = 0.15  # with an event, for a story that would otherwise be reported beside it
    merge_fading: float = 0.37
    core: float = 0.05  # the weight that one story must give to a main term of the other
    noise: float = 0.6  # the share of a centroid's sampling noise that is discounted
    apart: float = 0.4  # the most that two events' similarity loses for peaking at different times
    # Testing
    threshold: float = 3.1
    search_cost: float = 1.8  # evidence owed for each factor of e by which a story outgrows its burst
    habit_cost: float = 0.5  # for each in the earlier uses of its terms
    volume_cost: float = 0.5  # and for each by which the stream exceeds USUAL_VOLUME
    first_day_cost: float = 3.0  # and while the rhythm of a day is still unknown
    rituals: float = 1.0  # how much of yesterday's or last week's burst is expected again
    still_bursting: float = 6.0
    # Closing
    quiet: float = 15.0  # after an event's last burst
    lifetime: float = 42.0  # of a story that is no event, so that a lasting topic cannot swallow one


DAY = 24
WEEK = 7 * DAY

# Weighing
WORDS_PER_POST = 15  # turns a share of words into a share of posts
PRIOR_POSTS = 300  # the language at large weighs as much as this many posts of history
PRIOR_USES = 0.3  # of any term, before its rise is measured
RAREST = 1e-6  # beyond this, word lists say more about themselves than about a word
UNSETTLED_HOURS = DAY  # rarity is judged without them, or a large event would make its own names common
RECENT_HOURS = 3  # in which a rise is measured
MOST_RISE = 3  # factors of e
WORDING_TERMS = 8  # copies are known by their first terms, as they are cut short and added to at the end

# Joining
USUAL_TERMS = 8  # a post with this many adds a vector of length 1 to its story's centroid
PRIOR_HOURS = 2  # added to a story's span, so that its first posts do not make its usual gap 0
ONE_TERM_NEARNESS = 0.7  # for a post's novelty: what a similarity counts for if it rests on one term
RISE_NOVELTY = 0.05  # a post whose terms are on the rise already is unlikely to be the first

# Merging
FIRST_MERGE = 2  # the size at which a story first looks for another like it
MERGE_GROWTH = 1.2  # it looks again when it has grown by this factor
MOST_NOISE = 0.7  # the share of a centroid's squared length that can be discounted
APART_HOURS = 3.5  # the scale on which two events' times differ

# Testing
KEY_TERMS = 3  # `strongest_burst` is written out for three
LEAST_AUTHORS = 5
LEAST_WEIGHT = 4.0  # of those authors, after copies are discounted
LEAST_HISTORY = 100  # posts
WINDOW_GROWTH = 1.4  # each window has this many times the authors of the one before
SLACK_PARTS, MOST_SLACK = 10, 100.0  # a window is lengthened by a tenth of an hour's posts, up to 100
RITUAL_LAGS = (DAY, WEEK)
RITUAL_MARGIN = 1  # hours on each side
USUAL_VOLUME = 1000  # posts an hour

# Reporting
WHOLE_STORY = 0.3  # if all its authors give this share of the best evidence, no post of a story is chatter
FOLLOW_HOURS = WEEK  # since the last post of an event that a new one follows

# Ongoing topics
TOPIC_THRESHOLD = 4.0
JARGON = 10  # posts may use a word this many times as often as other text does, for no reason
TOPIC_RAREST = 1e-5  # the least share of words that is expected of a term
UNLISTED = 1e-7  # a term below this frequency is in no word list

# Closing. An open story's posts are in memory, so none may outlast so many of the stream, within these hours.
LONGEST_POSTS, LONGEST_HOURS = 3_000_000, (12.0, float(WEEK))

# Bounds on memory and work. Most of them shape a saved detector, and the arrays in `memory/` are built round
# them: they cannot be changed here alone.
MOST_TERMS = 32  # of a post; a longer one is known by its opening
CENTROID_TERMS = 48
KEPT_AUTHORS = 32  # of a story
SLOTS = 1 << 16  # stories
HISTORY_HOURS = 200  # a week, and the longest burst that is compared with it
HISTORY_CELLS = 1 << 18
CANDIDATES = 16  # stories that are compared exactly with a post or a story
QUERY_TERMS = 10  # of a story, by which candidates for a merge are sought
KEPT_EVENTS = 1024  # that a later one may follow
