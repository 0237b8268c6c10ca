import pytest

from burstline.posts import SCHEMA
from burstline.settings import ReadOptions
from burstline.sources import open_stream
from burstline.store import Store, events, posts
from tests.output.samples import NOON, POSTS, event
from tests.web.browsing import chromium, watched_page
from tests.web.serving import serving


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("BURSTLINE_TOKEN", raising=False)


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "live.db") as store:
        store.set("created", NOON)
        batch = next(open_stream(POSTS, ReadOptions()).batches(10)).select(SCHEMA.names())
        posts.add(store.db, batch, 0, (None, None))
        store.set("posts", len(batch))
        events.write(store.db, event(expected=0.5))
        yield store


@pytest.fixture
def client(store):
    with serving(store) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page
