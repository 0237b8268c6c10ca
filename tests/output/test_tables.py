from dataclasses import asdict, dataclass
from datetime import datetime

import pytest

from burstline.output.tables import column
from tests.output.samples import NOON


@dataclass
class Page:
    title: str
    hour: datetime


@dataclass
class Record:
    page: Page | None
    pages: list[Page]
    tags: list[str] | None
    follows: str | None


RECORDS = [
    Record(None, [], None, None),
    Record(Page("Ferry", NOON), [Page("Port", NOON), Page("Tide", NOON)], ["a"], "b"),
]


@pytest.mark.parametrize("records", [RECORDS, RECORDS[:1], RECORDS[1:], []])
def test_optional_and_nested_fields_keep_their_values_and_types(records):
    series = column(records, Record, "UTC")
    assert series.to_list() == [asdict(record) for record in records]
    assert series.dtype == column(RECORDS, Record, "UTC").dtype
