import pytest

from burstline.sources.live import reconnect
from tests.servers.mastodon import TOKEN


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(reconnect, "FIRST_WAIT", 0.01)
    monkeypatch.setenv("MASTODON_TOKEN", TOKEN)
