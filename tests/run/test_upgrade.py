import io
import json
import lzma
from pathlib import Path

import numpy as np

from burstline import Detector
from burstline.run.online import snapshot

SAVED = Path(__file__).parents[1] / "fixtures" / "0.1.0" / "twevent.detector.xz"
OWED = {
    **dict.fromkeys(["start", "end", "detected_at"], "2024-03-04T12:00:00Z"),
    **{"id": "20240304-00000000ab", "score": 2.0, "headline": "Ferry aground", "segments": ["ferry"]},
    **{"posts": 1, "authors": 1, "volume": [1], "first_post_id": "a", "post_ids": ["a"]},
}


def test_an_event_that_version_1_still_owed_is_returned_once(monkeypatch):
    with snapshot.reading(io.BytesIO(lzma.decompress(SAVED.read_bytes()))) as (facts, state):
        state["owed"] = np.frombuffer(json.dumps([OWED]).encode(), np.uint8)
    with monkeypatch.context() as patch:
        patch.setattr(snapshot, "VERSION", 1)
        snapshot.write(first := io.BytesIO(), facts, state)
    Detector.load(first).save(again := io.BytesIO())
    detector = Detector.load(again)
    assert [(event.id, event.headline) for event in detector.changes()] == [(OWED["id"], "Ferry aground")]
    assert detector.changes() == []
