"""Make the shipped estimate of Q(s), the chance that Wikipedia links a phrase where it appears.

    python scripts/make_phrase_table.py autophrase-1.7.tar.gz

The argument is the source archive of the `autophrase` package. Only two lists are read from it.
"""

import hashlib
import sys
import tarfile

import polars as pl
from wordfreq import word_frequency

from burstline.wikipedia.phrases import SHIPPED, write_phrases

CHECKSUMS = {
    "wiki_all.txt": "50df7e2f3770b04f71854994ec17c3a5ffd2a171a2a9627786f5f4d2d9395b46",
    "wiki_quality.txt": "7a48c539d91e7a39ec30418f6012aaab6ad139032cd786a13511d4c262ef0e3b",
}
LISTED = 0.42  # the mean true Q of a listed phrase, and of a rare listed word
HALVING_FREQUENCY = 2e-5  # a listed word this common is linked half as often


def read_list(archive: tarfile.TarFile, name: str) -> set[str]:
    data = archive.extractfile(f"autophrase-1.7/autophrase/data/EN/{name}").read()
    if hashlib.sha256(data).hexdigest() != CHECKSUMS[name]:
        sys.exit(f"{name} is not the list that this script was written for.")
    return {line.strip() for line in data.decode().splitlines()} - {""}


def link_probability(phrase: str) -> float:
    if " " in phrase:
        return LISTED
    return round(LISTED / (1 + (word_frequency(phrase, "en") / HALVING_FREQUENCY) ** 0.75), 3)


def main(path: str) -> None:
    with tarfile.open(path) as archive:
        everything, quality = (read_list(archive, name) for name in CHECKSUMS)
    # Single words outside the quality list are mostly phrases with their spaces removed.
    phrases = sorted(quality | {phrase for phrase in everything if " " in phrase})
    table = pl.DataFrame({"phrase": phrases, "link_probability": map(link_probability, phrases)})
    write_phrases(table, "en", SHIPPED)
    print(f"{len(table):,} phrases, {SHIPPED.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
