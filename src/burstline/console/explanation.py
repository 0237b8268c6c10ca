"""What became of a phrase, in plain words."""

from rich.console import Console
from rich.text import Text

from burstline import wording
from burstline.console.terminal import bars_for, say, wrap
from burstline.detectors.fused.journal import Verdict
from burstline.detectors.fused.tuning import LEAST_AUTHORS, RITUAL_SIZE
from burstline.events import ONGOING, Development
from burstline.run.explain.trace import Explanation, Report, Story, Usage
from burstline.wording import amount, counted, period

_LONGEST_SAMPLE = 200  # characters
_MOST_BURSTS = 5  # of a story's events, and of an event's developments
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
        console.line()
        say(console, [f"{number}. A story of {_size(story)}, {story.holders:,} with the phrase"], "bold")
        for text in (_quoted(story.sample), *_outcomes(story)):
            for line in wrap(console, text, max(console.width - _MARGIN, 10)):
                console.print(Text(" " * _MARGIN) + line, soft_wrap=True)
    console.line()
    say(console, result.summary())


def _size(posts: Story | Usage) -> str:
    return counted(posts.posts, "post") + (f" by {counted(posts.authors, 'author')}" if posts.authors else "")


def _counts(phrase: str, usage: Usage, bars: str) -> list[str]:
    return [
        f'"{phrase}" is in {_size(usage)}, from {period(usage.first, usage.last)}.',
        f"Its busiest hour began at {usage.busiest_hour:%Y-%m-%d %H:%M} and had "
        f"{counted(usage.busiest_posts, 'post')}.",
        f"{wording.chart(usage.volume, bars)} over the whole input",
    ]


def _quoted(post: str) -> str:
    text = wording.unescaped(post)
    return f'"{text[:_LONGEST_SAMPLE]}{"..." * (len(text) > _LONGEST_SAMPLE)}"'


def _outcomes(story: Story) -> list[str]:
    if not story.reports:
        return [f"Not an event: {_failure(story)}"]
    topic = next((report for report in story.reports if report.event.status == ONGOING), None)
    if topic is None:
        return [line for report in story.reports for line in _event(report, "Became event")]
    lines = [f"Already under way, or the stream's own subject, so it is ongoing topic {_named(topic)}."]
    holding = [report for report in story.reports if report.holders and report is not topic]
    if not holding:
        return [*lines, "Not an event: a topic is background, and no burst against it holds the phrase."]
    holding.sort(key=lambda report: -report.holders)
    for report in sorted(holding[:_MOST_BURSTS], key=lambda report: report.event.start):
        lines += _event(report, "Against it burst event")
    return lines + _fewer(len(holding), "event")


def _event(report: Report, opening: str) -> list[str]:
    event = report.event
    when = f"It ran from {period(event.start, event.end)}, and was detected at {wording.detection(event)}."
    lines = [f"{opening} {_named(report)}. {when}"]
    if not report.holders:
        lines.append("The story's posts with the phrase came before its first report, or after it had faded.")
    most = sorted(report.developments, key=lambda pair: -pair[1])[:_MOST_BURSTS]
    lines += [_development(*pair) for pair in sorted(most, key=lambda pair: pair[0].start)]
    return lines + _fewer(len(report.developments), "development")


def _named(report: Report) -> str:
    rank, event, holders, _ = report
    size = f"{wording.size(event)}; {holders:,} with the phrase"
    return f"{event.id}, rank {rank} ({', '.join(event.segments)}): {size}"


def _development(part: Development, holders: int) -> str:
    size = f"{counted(part.posts, 'post')}; {holders:,} with the phrase"
    return f"+ Development from {period(part.start, part.end)}: {size}. {_quoted(part.headline)}"


def _fewer(bursts: int, noun: str) -> list[str]:
    more = bursts - _MOST_BURSTS
    return [f"The phrase is also in {counted(more, 'other ' + noun)}."] if more > 0 else []


def _failure(story: Story) -> str:
    fate = story.fate
    if fate.outcome == Verdict.NO_TERMS:
        return "it has only stop words and links."
    authors, count = ("authors", story.authors) if story.authors else ("posts", story.posts)
    if count < LEAST_AUTHORS:
        return f"too few {authors}. It has {count}, and needs {LEAST_AUTHORS}."
    if fate.outcome == Verdict.UNTESTED:
        return (
            f"it was never tested. Either its {authors} mostly copied one another, "
            "or it grew by a merge and no new post came to test it."
        )
    if fate.outcome == Verdict.FEW_AUTHORS:
        return (
            f"too few {authors} used its key words together. That takes {LEAST_AUTHORS}, or more in a very "
            "large stream. Those that mostly copied one another do not count, nor do hashtags alone or "
            "the stream's commonest words."
        )
    numbers = (
        f"At its strongest, at {fate.time:%Y-%m-%d %H:%M}, {amount(fate.observed)} {authors} used its key "
        f"words together, against {amount(fate.expected)} expected. "
        f"That is evidence of {max(fate.evidence, 0):.2f}, and the threshold was {fate.threshold:.2f}."
    )
    if fate.outcome == Verdict.RITUAL:
        return (
            "a ritual. A burst like it came at this hour a day or a week earlier, or at even steps, "
            f"and this one had no more than {RITUAL_SIZE} times the usual posts. {numbers}"
        )
    return f"no clear burst above the usual use of its words. {numbers}"
