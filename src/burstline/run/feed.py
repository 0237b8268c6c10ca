"""Feeding posts to a streaming detector. Files and live streams go through this one loop."""

from collections.abc import Iterable, Iterator

from burstline.detectors.contract import Placement, StreamingDetector
from burstline.posts import Posts
from burstline.system.workers import Mapper
from burstline.text.words import WordReader, Words

BATCH = 32_768


def feed(
    batches: Iterable[Posts], reader: WordReader, detector: StreamingDetector, mapper: Mapper = map
) -> Iterator[tuple[Words, Placement]]:
    """Yield as the detector takes each batch. The mapper may read ahead, but only in order."""

    def read(posts: Posts) -> tuple[Posts, Words]:
        return posts, reader.read(posts["text"], posts["lang"])

    for posts, words in mapper(read, batches):
        yield words, detector.add(posts, words)
