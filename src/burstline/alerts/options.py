"""Where alerts go, and which events the user wants."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import httpx

from burstline.choosing import Choice
from burstline.errors import BurstlineError
from burstline.settings import flag

URL_VARIABLE = "BURSTLINE_ALERT"
SLACK, DISCORD, JSON = "Slack", "Discord", "JSON"

# By path, which a proxy in front of either service keeps.
_SLACK_PATH = re.compile(r"/services/T\w+/B\w+/\w+/?")
_DISCORD_PATH = re.compile(r"/api(/v\d+)?/webhooks/\d{17,}/[\w-]+/?")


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
    choice: Choice = field(default_factory=Choice)
    digest: str | None = None  # the period of a briefing
    top: int | None = None  # its entries

    def __post_init__(self) -> None:
        if self.per_day is not None and self.per_day < (0 if self.digest else 1):
            raise BurstlineError(
                f"--alerts-per-day {self.per_day} would allow none. Give at least 1, or add --digest day."
            )
        if self.top and not self.digest:
            raise BurstlineError("--top is the length of a briefing. Add --digest day, or leave it out.")
        if self.digest and not self.webhooks:
            raise BurstlineError(
                f"--digest has nowhere to send a briefing. Give --alert URL, or set {URL_VARIABLE}."
            )
        if not self.webhooks and (self.per_day or self.choice):
            raise BurstlineError(
                f"{flag(next(iter(self.choice.options), 'alerts_per_day'))} chooses among alerts, "
                "which have nowhere to go. "
                f"Give --alert URL, or set {URL_VARIABLE}."
            )

    @cached_property
    def webhooks(self) -> list[Webhook]:
        found = map(Webhook.at, self.urls or os.environ.get(URL_VARIABLE, "").split())
        return list({webhook.key: webhook for webhook in found}.values())
