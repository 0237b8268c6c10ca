"""A briefing at a terminal."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from burstline.briefing import layout
from burstline.briefing.entries import Section
from burstline.console.terminal import labelled, say, width_of, wrap


def show_briefing(console: Console, sections: list[Section]) -> None:
    for section in sections:
        say(console, [section.period.title], "bold underline")
        console.line()
        margin = len(f"{len(section.storylines())}. ")
        for item in layout.items(section):
            first, *rest = _lines(console, item, width_of(console, margin))
            label = f"{item.number}. " if item.number else ""
            lines = [Text.assemble(label.rjust(margin), first), *(Text(" " * margin) + line for line in rest)]
            console.print(Text("\n").join(lines), end="\n\n", soft_wrap=True)
        if others := layout.left_out(section):
            say(console, [others, ""], "dim")
    if sections:
        say(console, [layout.CAUTION], "dim")


def _lines(console: Console, item: layout.Item, width: int) -> Iterator[Text]:
    yield from labelled(console, item.when, item.headline, width, 3, "bold")
    yield from wrap(console, item.details, width, "yellow")
    for when, headline in item.developments:
        yield from labelled(console, f"+ {when}", headline, width, 2)
    if item.link:
        yield Text(item.link, "blue")  # unwrapped, so that it can be clicked
