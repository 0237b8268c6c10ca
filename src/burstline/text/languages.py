"""Which language each post is in: its common words vote, and its tag and the stream so far break ties."""

from functools import cache, lru_cache

import numpy as np
import polars as pl

from burstline.errors import BurstlineError
from burstline.kernels.arrays import Array
from burstline.kernels.cache import cached_arrays
from burstline.kernels.compiled import kernel, unsigned
from burstline.kernels.hashing import find_all, index_of, number
from burstline.posts import FEW
from burstline.system import progress
from burstline.system.language_tags import language_of
from burstline.text.frequencies import known_languages
from burstline.text.lexicon import listed_tokens
from burstline.text.tokens import NUMBER, Tokens

_LANES = 64  # languages, rounded up to what a processor adds in one step
_VOTERS = 5e-5  # words at least this common vote
# Votes and head starts are log-likelihood ratios, in halves of a nat.
_STREAM_START = 10
_TAG_START = 18  # tags often name the writer's device, not the post, so plain evidence overrules them
_MEMORY = 0.999  # the stream's language is that of its last thousand posts or so

# Languages that wordfreq lists under another.
_ALIASES = {"no": "nb", "nn": "nb", "hr": "sh", "sr": "sh", "bs": "sh"}


@lru_cache(1024)
def language_number(tag: str) -> int:
    """The position in `known_languages` of a tag such as pt-BR, or -1."""
    code = tag if tag in known_languages() else language_of(tag) or ""
    code = _ALIASES.get(code, code)
    return known_languages().index(code) if code in known_languages() else -1


def chosen_language(tag: str) -> int:
    if language_number(tag) < 0:
        raise BurstlineError(
            f"There is no word list for --lang {tag}. Leave it out, or choose from "
            f"{', '.join(known_languages())}."
        )
    return language_number(tag)


def new_history() -> Array:
    """What `infer` remembers of a stream: the recent votes for each language."""
    history = np.zeros(_LANES)
    history[language_number("en")] = 1
    return history


def infer(tokens: Tokens, tags: pl.Series | None, history: Array) -> Array:
    """Each post's language. `history` moves on with every post, so the size of a batch changes nothing."""
    languages = np.full(len(tokens.reposts), -1, np.int8)
    if tags is None or tags.null_count() == len(tags):
        pass
    elif len(tags) <= FEW:
        languages[:] = [-1 if tag is None else language_number(tag) for tag in tags.to_list()]
    else:
        numbers = {tag: language_number(tag) for tag in tags.drop_nulls().unique()}
        languages[:] = tags.replace_strict(numbers, default=-1, return_dtype=pl.Int8).to_numpy()
    index, votes = _ballots(tokens.has_runs)
    voters = find_all(index, tokens.keys)
    voters[tokens.flags & NUMBER != 0] = -1
    _vote(tokens.offsets, voters, votes, history, np.empty(_LANES, np.int32), languages)
    return languages


@cache
def _ballots(runs: bool) -> list[Array]:
    def build() -> list[Array]:
        return _build_ballots(runs)

    keys, votes = cached_arrays("languages-with-runs" if runs else "languages", build)
    return [index_of(keys), votes]


def _build_ballots(runs: bool) -> list[Array]:
    progress.report("Preparing word lists (first run only)")
    lists = [listed_tokens(language, _VOTERS, runs=runs)[:2] for language in known_languages()]
    keys = np.concatenate([keys for keys, _ in lists])
    keys = keys[number(keys)[1]]
    index, votes = index_of(keys), np.zeros((len(keys) + 1, _LANES), np.uint8)
    for language, (own, frequencies) in enumerate(lists):
        votes[find_all(index, own), language] = np.rint(2 * np.log(2 * frequencies / _VOTERS))
    return [keys, votes]


@kernel
def _vote(
    offsets: Array, voters: Array, votes: Array, history: Array, tally: Array, languages: Array
) -> None:
    usual = 0
    for language in range(_LANES):
        usual = language if history[language] > history[usual] else usual
    for post in range(len(languages)):
        for language in range(_LANES):
            tally[language] = 0
        for i in range(unsigned(offsets[post]), unsigned(offsets[post + 1])):
            ballot = votes[voters[i]]
            for language in range(_LANES):
                tally[language] += ballot[language]
        tagged = languages[post] >= 0
        is_unbacked = not tagged and tally[usual] == 0
        tally[languages[post] if tagged else usual] += _TAG_START if tagged else _STREAM_START
        best = np.int32(0)
        for language in range(_LANES):
            best = max(best, np.int32(tally[language] * _LANES + language))
            history[language] *= _MEMORY
            history[language] *= history[language] > 1e-9  # tiny floats are slow
        languages[post] = best % _LANES
        # A post that the head start alone decided must not add to it, or it might never be overturned.
        history[languages[post]] += not (is_unbacked and languages[post] == usual)
        if history[languages[post]] > history[usual]:
            usual = languages[post]
