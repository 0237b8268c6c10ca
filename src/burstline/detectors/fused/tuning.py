"""The constants of the method. Times are in hours, and evidence is a log-likelihood ratio.

Those in `Tuning` can be given to `Fused` for an experiment. The rest are compiled into the kernels.
"""

from typing import NamedTuple


class Tuning(NamedTuple):
    # Weighing
    stream_share: float = 0.1  # of a term's rarity comes from the stream, and the rest from the language
    rise_weight: float = 0.3  # extra weight for each factor of e by which a term's recent use is up
    # Gathering
    join: float = 0.26  # the cosine at which a post joins a story
    merge: float = 0.3  # and at which two stories merge
    fading: float = 0.16  # a story's pull falls with the logarithm of its silence, in its own usual gaps
    apart: float = 0.4  # the most that two events' similarity loses for peaking at different times
    owned: float = 0.3  # an event that has this share of a burst's key terms is what burst
    busy: float = 1800.0  # posts an hour with one term: too many to sort, so they go to one story
    # Testing
    threshold: float = 2.0  # the evidence that an event needs, above the logarithm of a day's posts
    development: float = 10.0  # the evidence that a burst within a story needs
    thinning: float = 16.0  # seconds; a story with n posts in this time is read in windows √n times as long
    sensitivity: float = 1.0  # divides both
    # Closing
    quiet: float = 16.0  # a silence that closes an event
    lifetime: float = 48.0  # of a story, counted anew from its report


DAY = 24

WORDS_PER_POST = 15  # turns a share of words into a share of posts
RAREST = 1e-6  # beyond this, word lists say more about themselves than about a word
RECENT_POSTS = 3000  # over which a term's rise, and the stream's pace, are measured
MOST_RISE = 3  # factors of e
WORDING_TERMS = 8  # copies are known by their first terms, as they are cut short and added to at the end
GROWTH = 1.2  # a story tries to merge, and is tested, whenever it has grown by this factor
LEAST_SIGNAL = 0.3  # the share of a centroid's squared length that is never put down to noise
PRIOR_HOURS = 3  # no story is taken to be quicker than this, in its gaps or in its peak
MAIN_TERM = 0.2  # of a centroid's length

KEY_TERMS = 5
LEAST_AUTHORS = 5
PRIOR_USES = 0.5  # added to a count of earlier posts (Jeffreys' prior)
BACKGROUND = 0.1  # a term or story with this share of a stream is what the stream is about
SUBJECT = 0.4  # and with this share it is the whole subject, rather than one in a crowd
JARGON = 10  # posts may use a word this many times as often as other text does, for no reason
WARM_UP = 100  # posts; a story that began among them may have been under way already
ALIKE = 3  # key terms that a burst shares with an earlier one of its kind
RITUAL_MARGIN = 1.5  # hours either side of the usual time, which allows for a change of the clocks
RITUAL_SIZE = 2  # a ritual is news once it has this many times its usual posts
RUSH = 4  # a development that says nothing new must raise its event's pace by this factor
FADED = 8  # a development is over when its pace has fallen by this factor

# Bounds on memory and work. Most of them shape a saved detector, and the arrays in `memory/` are built round
# them: they cannot be changed here alone.
MOST_TERMS = 32  # of a post; a longer one is known by its opening
CENTROID_TERMS = 48
SLOTS = 1 << 16  # stories
CANDIDATES = 16  # stories that are compared exactly with a post or a story
QUERY_TERMS = 10  # of a story, by which candidates for a merge are sought
KEPT_USES = 64  # of each term
KEPT_TERMS = 1 << 18
KEPT_POSTS = 1 << 19
KEPT_BURSTS = 4096  # with which a later one is compared, for up to...
KEPT_DAYS = 14
WINDOWS = 5  # in which a development is sought: 5, 10, 20, 40 and 80 posts...
PAST = 320  # out of a story's latest
LONGEST_POSTS = 3_000_000  # an open story's posts are in memory, so none outlasts this many of the stream
