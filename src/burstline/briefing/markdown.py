"""A briefing as Markdown. No post begins a line, and none can make a link, an image or HTML."""

import re
from collections.abc import Iterator
from datetime import tzinfo

from burstline.briefing import layout
from burstline.briefing.entries import Section

_WORD = re.compile(r"[^\s`\\]+|[`\\]")
# Some renderers link an address, or notify an @name, however it is escaped. None does so inside code.
_LINKABLE = re.compile(r"//|@|www\.|\w\.[^\W\d]{2}", re.IGNORECASE)
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "&#96;"} | {sign: "\\" + sign for sign in "\\*_[]{~$|"}
)


def document(sections: list[Section], zone: tzinfo) -> str:
    blocks = ["# Briefing", f"Times are in {zone}. {layout.CAUTION}"]
    blocks += [block for section in sections for block in _blocks(section)] or [layout.NOTHING]
    return "\n\n".join(blocks) + "\n"


def _blocks(section: Section) -> Iterator[str]:
    yield f"## {section.period.title}"
    margin = ""
    for item in layout.items(section):
        label = f"{item.number}. ".ljust(4) if item.number else margin
        margin = " " * len(label)
        link = f" [First report]({item.link})" if item.link else ""
        lines = [f"{label}**{item.when}** {_text(item.headline)}  ", f"{margin}{_text(item.details)}{link}"]
        lines += [f"{margin}- **{when}** {_text(headline)}" for when, headline in item.developments]
        yield "\n".join(lines)
    if rest := layout.left_out(section) if section.entries else layout.NOTHING:
        yield rest


def _text(text: str) -> str:
    return _WORD.sub(lambda word: _word(word[0]), text)


def _word(word: str) -> str:
    if _LINKABLE.search(word):
        return f"`{word}`"
    return word if word == "&" else word.translate(_ESCAPES)
