"""Where alerts go, and which events the user wants."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import httpx

from burstline.errors import BurstlineError
from burstline.events import News
from burstline.text.folding import folded
from burstline.wording import unescaped

URL_VARIABLE = "BURSTLINE_ALERT"
SLACK, DISCORD, JSON = "Slack", "Discord", "JSON"

# By path, which a proxy in front of either service keeps.
_SLACK_PATH = re.compile(r"/services/T\w+/B\w+/\w+/?")
_DISCORD_PATH = re.compile(r"/api(/v\d+)?/webhooks/\d{17,}/[\w-]+/?")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins particles to its nouns.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]")


@dataclass(frozen=True)
class Webhook:
    """Its URL is a secret. The store knows it by `key`, and logs by `name`."""

    url: httpx.URL = field(repr=False)
    key: str
    name: str
    kind: str

    @classmethod
    def at(cls, address: str) -> "Webhook":
        try:
            url = httpx.URL(address.strip())
            usable = url.scheme in ("http", "https") and url.host and (url.port or 0) < 1 << 16
        except (httpx.InvalidURL, UnicodeError):
            usable = False
        if not usable:
            raise BurstlineError(
                f"A webhook in --alert or {URL_VARIABLE} is no web address. Give it whole, from https:// on."
            )
        key = hashlib.sha256(str(url).encode()).hexdigest()[:16]
        kind = JSON
        if url.host == "hooks.slack.com" or _SLACK_PATH.fullmatch(url.path):
            kind = SLACK
        elif url.host == "discord.com" or _DISCORD_PATH.fullmatch(url.path):
            # Unless asked to wait, Discord reports success for a message that it then fails to save.
            kind, url = DISCORD, url.copy_set_param("wait", "true")
        # Some services put the secret in a subdomain.
        return cls(url, key, f"{kind} webhook {key[:6]}", kind)


@dataclass(frozen=True)
class AlertOptions:
    urls: Sequence[str] = field(default=(), repr=False)  # if none, those in the environment
    per_day: int | None = None
    only: Sequence[str] = ()
    mute: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.per_day is not None and self.per_day < 1:
            raise BurstlineError(f"--alerts-per-day {self.per_day} would allow none. Give at least 1.")
        if not all(_words(phrase).strip() for phrase in (*self.only, *self.mute)):
            raise BurstlineError("A phrase in --only or --mute has no word. Give one such as earthquake.")
        if not self.webhooks and (self.per_day or self.only or self.mute):
            raise BurstlineError(
                "--alerts-per-day, --only and --mute choose among alerts, which have nowhere to go. "
                f"Give --alert URL, or set {URL_VARIABLE}."
            )

    @cached_property
    def webhooks(self) -> list[Webhook]:
        found = map(Webhook.at, self.urls or os.environ.get(URL_VARIABLE, "").split())
        return list({webhook.key: webhook for webhook in found}.values())

    def wants(self, news: News) -> bool:
        """A development is known by its event's words as well as its own."""
        event, headlines = news.event, {news.event.headline, news.subject.headline}
        texts = [_words(text) for text in (*map(unescaped, headlines), *event.segments, *event.hashtags)]

        def named(phrases: Sequence[str]) -> bool:
            return any(phrase in text for phrase in map(_words, phrases) for text in texts)

        return (not self.only or named(self.only)) and not named(self.mute)


def _words(text: str) -> str:
    """Without case, accents or punctuation, and with one space on each side of every word."""
    plain = unicodedata.normalize("NFC", folded(text))
    letters = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in plain)
    return " {} ".format(" ".join(_UNSPACED.sub(r" \g<0> ", letters).split()))
