import numpy as np
import polars as pl

from burstline.describe.sample import read_sample
from burstline.describe.tags import commonest_hashtags, commonest_links
from burstline.text.tokens import HASHTAG, LINK
from burstline.text.words import WordReader


def listed(kind, *groups):
    texts = pl.Series([text for group in groups for text in group])
    members = np.split(np.arange(len(texts)), np.cumsum([len(group) for group in groups])[:-1])
    sample = read_sample(members, texts, WordReader("en").read(texts).languages)
    unknown = pl.Series([None] * len(texts), dtype=pl.List(pl.String))
    return commonest_hashtags(sample) if kind == HASHTAG else commonest_links(sample, unknown)


def test_each_group_lists_its_three_commonest_hashtags_as_first_written():
    storm = ["#rain #Flood", "#flood #wind #hail", "#FLOOD #hail #wind", "#hail #flood"]
    found = listed(HASHTAG, storm, ["none here"], ["#flood #Café"])
    assert found == [["#Flood", "#hail", "#wind"], [], ["#flood", "#Café"]]


def test_links_are_listed_as_they_would_be_opened():
    posts = ["see https://a.example/1", "https://b.example/?x=1&amp;y=2", "(https://b.example/?x=1&amp;y=2)."]
    assert listed(LINK, posts) == [["https://b.example/?x=1&y=2", "https://a.example/1"]]


def test_short_links_that_differ_in_case_are_different_links():
    posts = ["https://s.example/aBc", "https://s.example/AbC", "https://s.example/AbC"]
    assert listed(LINK, posts) == [["https://s.example/AbC", "https://s.example/aBc"]]


def test_links_that_were_cut_off_are_left_out():
    cut = ["http://t", "http://s.e", "http://s.example/a…", "http://s.example/ab ...", "http://s.example/..."]
    assert listed(LINK, [*cut, "http://s.example/abc"]) == [["http://s.example/abc"]]


def test_copies_of_one_address_count_together():
    copies = ["http://www.A.example/x/", "https://a.example/x?utm_source=feed", "https://a.example/x#top"]
    assert listed(LINK, [*["https://b.example/"] * 2, *copies]) == [[copies[0], "https://b.example/"]]


def test_posts_without_any():
    assert listed(LINK, ["plain"], [""]) == [[], []]
