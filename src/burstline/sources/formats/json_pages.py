"""Where the posts are in a JSON object of no known platform."""

from collections.abc import Iterator
from typing import Any

from burstline.sources.formats.columns import names_posts
from burstline.sources.formats.json_flat import paths_in
from burstline.sources.platforms.found import Record
from burstline.sources.table import Wanted

LISTS = ("data", "posts", "tweets", "statuses", "feed", "messages", "results", "items", "records", "children")
REPLIES = ("comments", "replies", "answers", "children", "messages", "posts")


def posts_in(record: Record, wanted: Wanted) -> list[Any] | None:
    """The rows of a page, a post and then its replies, or nothing for an error. None for a lone record."""

    def is_post(value: Any) -> bool:
        return isinstance(value, dict) and names_posts(paths_in([value]), wanted)

    values = list(record.values())
    if isinstance(record.get("columns"), list) and isinstance(record.get("data"), list):  # pandas' "split"
        return [dict(zip(map(str, record["columns"]), row, strict=False)) for row in record["data"]]
    if len(values) > 1 and all(value and isinstance(value, dict | list) for value in values):
        columns = [value if isinstance(value, dict) else dict(enumerate(value)) for value in values]
        keys, alike = [*columns[0]], all(column.keys() == columns[0].keys() for column in columns)
        if alike and str(keys[0])[:1].isdigit() and not any(is_post(column[keys[0]]) for column in columns):
            return [dict(zip(record, (column[key] for column in columns), strict=True)) for key in keys]
        if all(map(is_post, values[:5])) and (alike or not any(map(str.isidentifier, record))):  # by id
            return values
    lists, failed = list(_lists(record, ())), record.get("errors") or record.get("error")
    if not (lists or failed):
        return None
    if names_posts(record, wanted) or is_post(record):
        replies = {
            path[0]: held for path, held in lists if path[0] in REPLIES and any(map(is_post, held[:5]))
        }
        own = {key: value for key, value in record.items() if key not in replies}
        return [own, *replies.values()] if replies else None
    full = {path: held for path, held in lists if any(map(is_post, held[:5]))}
    usual = [held for path, held in full.items() if path[-1] in LISTS + REPLIES]
    unknown = [held for path, held in lists if path[-1] in LISTS and (len(path) == 1 or held)]
    return usual or [*full.values()] or unknown[:1] or ([] if failed else None)


def _lists(record: Record, above: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    for key, value in record.items():
        if isinstance(value, dict) and len(above) < 4:
            yield from _lists(value, (*above, key))
        elif isinstance(value, list) and (isinstance(value[0], dict) if value else len(record) < 4):
            yield (*above, key), value
