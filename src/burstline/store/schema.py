"""The store's tables. Times are Unix microseconds, and a post's `key` is a hash of its id."""

from burstline.posts import HOUR, MINUTE

APPLICATION_ID = 0x4275_4C6E  # "BuLn", which tells a store from other SQLite files
VERSION = 2  # see migrations.py

# Authors are indexed within blocks of posts, so that a batch writes few pages however large the store is.
BLOCK_BITS = 16

# Posts are counted at each of these steps, so that a chart of a year reads few rows.
VOLUME_STEPS = (MINUTE, HOUR)

FOR_NOTICES = (
    *(
        f"CREATE INDEX posts_by_{name} ON posts (number >> {BLOCK_BITS}, {name}) WHERE {name} IS NOT NULL"
        for name in ("author_id", "repost_of")
    ),
    "CREATE TABLE notices (id TEXT NOT NULL UNIQUE)",  # the latest that reported a post as deleted
)
REPLAYED = "CREATE TABLE replayed (keys BLOB NOT NULL)"  # of the rows in a batch; see replayed.py
# See developments.py. Each of these posts is in `event_posts` too, which keeps it from expiring.
DEVELOPMENT_POSTS = """CREATE TABLE development_posts (
    event_id TEXT, development INTEGER, key INTEGER, PRIMARY KEY (event_id, development, key)
) WITHOUT ROWID"""
_FOR_NOTICES = ";\n".join(FOR_NOTICES)

SCHEMA = f"""
CREATE TABLE state (name TEXT PRIMARY KEY, value BLOB NOT NULL);  -- JSON: settings, cursors, heartbeat

CREATE TABLE posts (
    number INTEGER PRIMARY KEY,  -- in order of arrival
    key INTEGER NOT NULL UNIQUE,
    loose_since INTEGER,  -- from when --keep counts; null while it is in an event
    deleted INTEGER NOT NULL DEFAULT 0,
    id TEXT NOT NULL, time INTEGER NOT NULL, author TEXT, text TEXT NOT NULL, lang TEXT, url TEXT,
    repost_of TEXT, reply_to TEXT, links TEXT /* JSON */, local_id TEXT,
    carried BLOB,  -- MessagePack: values by their number in `carried_columns`
    edited INTEGER,  -- greater in a later version of the post
    author_id TEXT  -- where notices name an account by something other than `author`
);
CREATE INDEX posts_loose ON posts (loose_since) WHERE loose_since IS NOT NULL;
CREATE INDEX posts_by_author ON posts (number >> {BLOCK_BITS}, author);
CREATE INDEX posts_by_local_id ON posts (local_id) WHERE local_id IS NOT NULL;
{_FOR_NOTICES};

CREATE TABLE carried_columns (number INTEGER PRIMARY KEY, empty BLOB NOT NULL);  -- name and type, as Arrow

-- Posts deleted or edited since the snapshot, as the detector read them, so a restart finds the same events.
CREATE TABLE forgotten (number INTEGER PRIMARY KEY, id TEXT NOT NULL, author TEXT, text TEXT NOT NULL);

CREATE TABLE events (
    id TEXT PRIMARY KEY,
    body BLOB NOT NULL,  -- the Event as JSON, without its post_ids or those of its developments
    score REAL, detected_at INTEGER, status TEXT,
    absorbed_by TEXT,
    revision INTEGER  -- rises with every change in this table and in `withdrawn`
);
CREATE INDEX events_by_status ON events (status) WHERE absorbed_by IS NULL;
CREATE INDEX events_by_detection ON events (detected_at);
CREATE INDEX events_by_revision ON events (revision);

CREATE TABLE withdrawn (revision INTEGER PRIMARY KEY, id TEXT NOT NULL);  -- so that readers learn of it

CREATE TABLE event_posts (event_id TEXT, key INTEGER, PRIMARY KEY (event_id, key)) WITHOUT ROWID;
CREATE INDEX event_posts_by_key ON event_posts (key);

{DEVELOPMENT_POSTS};

CREATE TABLE volume (
    step INTEGER, start INTEGER, posts INTEGER NOT NULL, PRIMARY KEY (step, start)
) WITHOUT ROWID;

{REPLAYED};

CREATE TABLE snapshot (part INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
"""
