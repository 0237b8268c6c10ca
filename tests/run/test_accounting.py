"""Whatever a feed does, each post is detected on once, or counted under a reason."""

import json
import random
from collections import Counter
from datetime import timedelta
from types import SimpleNamespace

import pytest

from burstline.alerts import AlertOptions
from burstline.evaluation.simulate import simulate
from burstline.run.online import detector
from burstline.run.watch.live import Live
from burstline.settings import ReadOptions, Settings
from burstline.sources.live import PIPE, Arrival
from burstline.sources.live.pump import FrameReader
from burstline.store import Store

FEED = SimpleNamespace(name=PIPE, is_replay=False)
OFF = [timedelta(hours=1), timedelta(hours=-1), timedelta(365), timedelta(-365)]


def troubled(rng):
    """Frames, with how many are of each kind. Each post ends in its own number."""
    posts = simulate(rng.randrange(99), days=1, posts_per_day=1500).drop("label").to_dicts()
    run, reused = rng.randrange(600), rng.randrange(300, 3000)
    length, by = rng.choice([3, 30, 250]), rng.choice(OFF[::2])
    frames, kinds, sent = [], Counter(), []
    for number, post in enumerate(posts):
        time = post["time"] + timedelta(seconds=rng.choice([0, 0, 0, -200]))
        time += (
            by if run <= number < run + length else rng.choice(OFF) if rng.random() < 0.05 else timedelta()
        )
        lang = "de" if rng.random() < 0.02 else "en"
        post |= {
            "id": str(number % reused),
            "time": str(time),
            "text": f"{post['text']} {number}",
            "lang": lang,
        }
        frames.append(post)
        kinds["posts" if lang == "en" else "unwanted"] += 1
        sent += [post] * (lang == "en")
        if (draw := rng.random()) < 0.02 and sent:
            frames += (again := sent[-rng.randrange(1, 40) :])
            kinds["repeats"] += len(again)
        elif draw < 0.03:
            frames.append({**post, "time": "soon"})
            kinds["unreadable"] += 1
    return [json.dumps(frame).encode() for frame in frames], kinds


@pytest.mark.parametrize("seed", range(6))
def test_every_post_is_detected_on_or_counted(seed, tmp_path, monkeypatch):
    rng, given, feed = random.Random(seed), [], detector.feed

    def spy(batches, *others):
        batches = list(batches)
        given.extend(name for batch in batches for name in batch["id", "time"].rows())
        return feed(batches, *others)

    def start():
        del given[saved:]  # a crash loses these, and the restart must take them again
        return Live(
            store, FEED, Settings(method="first-story"), AlertOptions(), timedelta(hours=seed % 2 * 99)
        )

    def close(live):
        counted.update({name: getattr(live, name) for name in ("repeats", "unreadable", "unwanted")})

    monkeypatch.setattr(detector, "feed", spy)
    frames, kinds = troubled(rng)
    counted, saved, reader = Counter(), 0, FrameReader("A pipe", ReadOptions(lang="en"))
    with Store.open(tmp_path / "live.db") as store:
        live = start()
        while frames:
            size = rng.choice([1, 20, 300])
            (posts, gone), frames = reader.read(frames[:size]), frames[size:]
            gone.ids += rng.sample(posts["id"].to_list(), min(len(posts), rng.choice([0, 0, 2])))
            live.take(Arrival(posts, gone, None, [], *reader.dropped()))
            if rng.random() < 0.2:
                live.save()
                saved = len(given)
            if rng.random() < 0.2:
                close(live)
                live = start()
        live.finish()
        close(live)
        assert counted + Counter(posts=live.posts) == kinds
        assert len(set(given)) == len(given) == live.posts - live.detector.late
        assert live.detector.late < 0.1 * live.posts
        assert store.db.execute("SELECT DISTINCT sum(posts) FROM volume GROUP BY step").fetchall() == [
            (live.posts,)
        ]
