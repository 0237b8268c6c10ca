"""What became of a phrase, in plain words."""

from rich.console import Console
from rich.text import Text

from burstline import wording
from burstline.console.terminal import bars_for, say, wrap
from burstline.detectors.fused.journal import Verdict
from burstline.detectors.fused.tuning import LEAST_AUTHORS, WARM_UP
from burstline.events import ONGOING, Event
from burstline.run.explain.trace import Explanation, Story, Usage
from burstline.wording import amount, counted, period

_LONGEST_SAMPLE = 200  # characters
_MARGIN = 3


def show_explanation(console: Console, explanation: Explanation) -> None:
    phrase, result, says_nothing, usage, stories = explanation
    if says_nothing:
        say(console, [f'"{phrase}" has only stop words or symbols, which are ignored. Give a rarer word.'])
    elif usage is None:
        say(console, [f'No post holds "{phrase}". Its words must come in this order; try fewer of them.'])
    else:
        say(console, _counts(phrase, usage, bars_for(console)))
        if usage.stories == 1:
            say(console, ["They are all in one story:" if usage.posts > 1 else "It is in this story:"])
        else:
            shown = f" The {len(stories)} with most of them:" if usage.stories > len(stories) else ""
            say(console, [f"They went to {usage.stories:,} stories.{shown}"])
    for number, story in enumerate(stories, 1):
        size = f"{counted(story.posts, 'post')} by {counted(story.authors, 'author')}"
        console.line()
        say(console, [f"{number}. A story of {size}, {story.holders:,} with the phrase"], "bold")
        sample = wording.unescaped(story.sample)
        sample = sample[:_LONGEST_SAMPLE] + "..." * (len(sample) > _LONGEST_SAMPLE)
        outcomes = [_reported(*report) for report in story.reports]
        if all(event.status == ONGOING for _, event, _ in story.reports):
            outcomes.append(f"Not an event: {_failure(story)}")
        for text in (f'"{sample}"', *outcomes):
            for line in wrap(console, text, max(console.width - _MARGIN, 10)):
                console.print(Text(" " * _MARGIN) + line, soft_wrap=True)
    console.line()
    say(console, result.summary())


def _counts(phrase: str, usage: Usage, bars: str) -> list[str]:
    return [
        f'"{phrase}" is in {counted(usage.posts, "post")} by {counted(usage.authors, "author")}, '
        f"from {period(usage.first, usage.last)}.",
        f"Its busiest hour began at {usage.busiest_hour:%Y-%m-%d %H:%M} and had "
        f"{counted(usage.busiest_posts, 'post')}.",
        f"{wording.chart(usage.volume, bars)} over the whole input",
    ]


def _reported(rank: int, event: Event, holders: int) -> str:
    named = f"{event.id}, rank {rank} ({', '.join(event.segments)})"
    size = f"{wording.size(event)}; {holders:,} with the phrase."
    if event.status == ONGOING:
        return f"Already under way when the posts begin, so it is ongoing topic {named}: {size}"
    return f"Became event {named}, detected at {event.detected_at:%Y-%m-%d %H:%M}: {size}"


def _failure(story: Story) -> str:
    fate = story.fate
    if fate.outcome == Verdict.NO_TERMS:
        return "it has only stop words and links."
    if fate.outcome <= Verdict.FEW_AUTHORS:
        if story.authors >= LEAST_AUTHORS:
            return f"it reached {LEAST_AUTHORS} authors only by a merge, and no new author came to test it."
        return f"too few authors. It has {story.authors}, and needs {LEAST_AUTHORS}."
    if fate.outcome == Verdict.UNTESTED:
        return (
            "it could not be tested. Either its authors mostly copied one another, or they wrote during "
            f"the warm-up, before there were an hour and {WARM_UP} posts to compare with."
        )
    numbers = (
        f"At its strongest, at {fate.time:%Y-%m-%d %H:%M}, its key words had {amount(fate.observed)} authors "
        f"against {amount(fate.expected)} expected. That is evidence of {max(fate.evidence, 0):.2f}, "
        f"and the threshold was {fate.threshold:.2f}."
    )
    if fate.outcome == Verdict.RITUAL:
        return f"a ritual. It burst at the same hour a day or a week earlier, so that was expected. {numbers}"
    return f"no clear burst above the usual use of its words. {numbers}"
