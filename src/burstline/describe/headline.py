"""The sentence that best says what a group of posts reports.

A word weighs by how many independent posts have it, and by how much more usual it is among them than it was
before. A sentence scores the weights of its words, for its length and its form. The posts are taken in order,
and a sentence takes the holder's place only if it is clearly better, so a live headline seldom changes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from burstline.describe.background import pair_keys
from burstline.describe.sample import Past, evenly, in_language
from burstline.describe.sentences import polished, sentences_of
from burstline.describe.tags import as_words
from burstline.findings import Finding
from burstline.kernels.arrays import Array, offsets_of, row_of_items
from burstline.kernels.compiled import kernel
from burstline.kernels.hashing import number
from burstline.posts import SECOND
from burstline.text.authors import author_keys
from burstline.text.languages import infer, new_history
from burstline.text.tokens import NUMBER, WEAK, Tokens, tokenise
from burstline.text.words import Words, words_of

CANDIDATES, OF_DEVELOPMENT = 36, 20  # posts
_COLUMNS = ("id", "text", "language", "author", "author_key")
_FIRST = 8  # posts that are all candidates
_PACE = 3 * SECOND  # after those. In a flood, the first seconds have cries, and reports come later.
_DANGLING = 0.6  # of its score is kept by a sentence that breaks off after a word of grammar
_MARGIN = 1.1  # times the holder's score
_SHORT = 12  # tokens; a sentence gains nothing by being shorter
_OWN = 0.8  # of a vote, so that a word's first use counts for little
_TURNS = np.arange(CANDIDATES)
_LATER = np.maximum(_TURNS + 1 - _FIRST, 0)


class Headline(NamedTuple):
    text: str = ""
    post_id: str | None = None


class Ballot(NamedTuple):
    """Groups of posts, their sentences, and the distinct terms of each. No two groups share a term."""

    groups: Array  # group i has the posts groups[i]:groups[i + 1]
    posts: Array  # post i has the sentences posts[i]:posts[i + 1]
    sentences: Array  # sentence i has terms[sentences[i]:sentences[i + 1]]
    terms: Array  # numbered as they appear
    votes: Array  # by post
    fitness: Array  # by sentence: what the weight of its terms is multiplied by
    usual: Array  # by term: the share of earlier posts that held it


class Contest(NamedTuple):
    """How the sentences of some groups of posts fared."""

    sentences: pl.DataFrame  # `post`, `text`, `score` once all its group has voted, and `wording`
    winners: Array  # by group: a sentence, or -1


def near_onset(times: Array, most: int = CANDIDATES) -> Array:
    """The places of the first of these posts, then of ever fewer. More posts change no earlier pick."""
    paced = np.searchsorted(times, times[0] + _PACE * _LATER)
    # The upper bound is for coarse timestamps, where many posts seem to come at once.
    skipped = np.maximum(_LATER**2 // 6, np.minimum(paced - _TURNS, 4 * _LATER**2))
    places = _TURNS + np.maximum.accumulate(skipped)
    return np.asarray(places[: min(most, int(np.searchsorted(places, len(times))))])


def of_findings(
    findings: Sequence[Finding], posts: pl.DataFrame, past: Past, candidates: list[int]
) -> list[Headline]:
    """A finding that comes named is a window's, and has no onset, so its candidates are spread evenly."""
    times = posts["time"].to_physical().to_numpy()
    picked = [
        evenly(finding.members, most)
        if finding.segments
        else finding.members[near_onset(times[finding.members], most)]
        for finding, most in zip(findings, candidates, strict=True)
    ]
    return headlines(picked, posts, past)


def of_posts(posts: pl.DataFrame) -> Headline:
    """From these alone: the `id`, `time`, `author` and `text` of some posts, in order of time."""
    if posts.is_empty():
        return Headline()
    posts = with_languages(posts[near_onset(posts["time"].to_physical().to_numpy())])
    return headlines([np.arange(len(posts))], posts)[0]


def with_languages(posts: pl.DataFrame) -> pl.DataFrame:
    return posts.with_columns(language=infer(tokenise(posts["text"]), None, new_history()))


def headlines(picked: list[Array], posts: pl.DataFrame, past: Past | None = None) -> list[Headline]:
    """One for each group of rows. The posts have `id`, `text`, `language`, and `author` or `author_key`."""
    some = posts.select(pl.selectors.by_name(_COLUMNS, require_all=False))[np.concatenate(picked)]
    sentences, winners = contest(some, offsets_of(np.array([len(rows) for rows in picked])), past)
    won = sentences[winners[winners >= 0]]
    sources = some.select("id", "language")[won["post"]]
    texts = pl.Series(as_words(won["text"], sources["language"].to_numpy()), dtype=pl.String)
    found = map(Headline, polished(texts), sources["id"])
    return [next(found) if winner >= 0 else Headline() for winner in winners]


def contest(posts: pl.DataFrame, groups: Array, past: Past | None = None) -> Contest:
    """Group i is the posts groups[i]:groups[i + 1]. Without a past, the language stands in for it."""
    sentences = sentences_of(posts["text"])
    post_of = sentences["post"].to_numpy().astype(np.int64)
    tokens = tokenise(sentences["text"])
    words = words_of(tokens, posts["language"].to_numpy()[post_of], spans=True, stems=True)
    group_of_post, sentence_of = row_of_items(groups), row_of_items(words.offsets)

    telling = np.flatnonzero(words.flags & (WEAK | NUMBER) != WEAK)
    telling = telling[number(pair_keys(sentence_of[telling], words.stems[telling]))[1]]
    sentence_of, stems = sentence_of[telling], words.stems[telling]
    group_of = group_of_post[post_of[sentence_of]]
    terms, firsts = number(pair_keys(group_of, stems))
    usual = _usual(words, telling[firsts], group_of[firsts], past)

    wordings = np.bincount(sentence_of, stems, len(sentences))
    # The second copy of a wording, or post of an author, has half a vote, the third a third.
    wording_of_post = np.bincount(post_of, wordings, len(posts)).astype(np.uint64)
    repeats = (_occurrence(group_of_post, keys) for keys in (wording_of_post, author_keys(posts)))
    lengths = np.maximum(np.diff(tokens.offsets), _SHORT)
    ballot = Ballot(
        groups,
        offsets_of(np.bincount(post_of, minlength=len(posts))),
        offsets_of(np.bincount(sentence_of, minlength=len(sentences))),
        terms,
        1 / np.maximum(*repeats),
        sentences["form"].to_numpy() * np.where(_dangles(tokens, words), _DANGLING, 1) / np.sqrt(lengths),
        usual,
    )
    scores, winners = elect(ballot)
    return Contest(sentences.with_columns(score=scores, wording=wordings), winners)


def _dangles(tokens: Tokens, words: Words) -> Array:
    """By sentence: whether it ends, without a stop, in a token that is too common to be kept as a word."""
    last_token = np.append(0, tokens.ends)[tokens.offsets[1:]]
    last_word = np.append(0, words.spans[:, 1])[words.offsets[1:]]
    return np.asarray((last_word < last_token) & (tokens.text[last_token] == 0))


def _usual(words: Words, places: Array, groups: Array, past: Past | None) -> Array:
    some = words._replace(stems=words.stems[places], frequencies=words.frequencies[places])
    if past is None:
        return in_language(some).astype(np.float64)
    return np.asarray(past.in_stream(some, groups) + past.just_before(some, groups))


def _occurrence(groups: Array, keys: Array) -> Array:
    """1 for the first of each key in its group, 2 for the second, and so on."""
    kinds = number(pair_keys(groups, keys.astype(np.uint32)))[0]
    order, places = np.argsort(kinds, kind="stable"), np.empty(len(kinds), np.int64)
    places[order] = np.arange(1, len(kinds) + 1) - offsets_of(np.bincount(kinds))[kinds[order]]
    return places


def elect(ballot: Ballot) -> tuple[Array, Array]:
    """Each sentence's last score, and each group's winner."""
    scores, winners = np.zeros(len(ballot.fitness)), np.full(len(ballot.groups) - 1, -1)
    support, weights = np.zeros((2, len(ballot.usual)))
    voters, shared = np.full((2, len(ballot.usual)), -1)
    _elect(ballot, support, weights, voters, shared, scores, winners)
    return scores, winners


@kernel
def _elect(
    ballot: Ballot,
    support: Array,
    weights: Array,
    voters: Array,
    shared: Array,
    scores: Array,
    winners: Array,
) -> None:
    """`voters` has the last post that voted for each term, and `shared` lists the terms that several have."""
    for group in range(len(winners)):
        first, votes, count = ballot.posts[ballot.groups[group]], 0.0, 0
        for post in range(ballot.groups[group], ballot.groups[group + 1]):
            begin, stop = ballot.posts[post], ballot.posts[post + 1]
            if begin == stop:
                continue
            votes += ballot.votes[post]
            for term in ballot.terms[ballot.sentences[begin] : ballot.sentences[stop]]:
                if voters[term] != post:
                    support[term] += ballot.votes[post]
                    if voters[term] >= 0 and weights[term] == 0:
                        shared[count], count = term, count + 1
                    voters[term] = post
            for term in shared[:count]:
                share = max(support[term] - _OWN, 0.01) / votes
                weights[term] = np.sqrt(share * np.log1p(share / ballot.usual[term]))
            best = first
            for sentence in range(first, stop):
                total = 0.01
                for term in ballot.terms[ballot.sentences[sentence] : ballot.sentences[sentence + 1]]:
                    total += weights[term]
                scores[sentence] = total * ballot.fitness[sentence]
                best = sentence if scores[sentence] > scores[best] else best
            if winners[group] < 0 or scores[best] > _MARGIN * scores[winners[group]]:
                winners[group] = best
