import gzip
import math
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from burstline.errors import BurstlineError
from burstline.wikipedia.spikes import SpikeTest, find_spikes
from tests.naive import spikes as naive

START, HOUR = datetime(2024, 3, 1, tzinfo=UTC), timedelta(hours=1)


def feed(test, hours):
    found = [
        test.update(START + hour * HOUR, pl.DataFrame({"title": list(views), "views": list(views.values())}))
        for hour, views in hours.items()
    ]
    return pl.concat(spikes for spikes in found if spikes is not None)


@pytest.mark.parametrize("new_page_views", [0, 100, math.inf])
def test_agrees_with_the_literal_test_through_gaps_and_turnover(new_page_views):
    random = np.random.default_rng(1)
    hours = {
        hour: {f"Page {page}": int(2 + 20 * random.pareto(1.2)) for page in random.zipf(1.3, 40).tolist()}
        for hour in range(260)
        if hour % 17 and not 150 < hour < 185
    }
    found = feed(SpikeTest(new_page_views), hours)
    expected = naive.spikes(hours, new_page_views)
    assert len(expected) > 20
    ours = {((hour - START) // HOUR, title): z for hour, title, _, z in found.rows()}
    assert ours == pytest.approx(expected, abs=1e-5)


def test_a_flat_history_gives_a_finite_z_and_a_curve():
    hours = {hour: {"Lamp": 50, "Tide": 10_000, "Moss": 7} for hour in range(50) if hour != 47}
    hours[48] = {"Tide": 10_000, "Moss": 9}
    hours[50] = {"Lamp": 500, "Tide": 10_000, "Moss": 7}
    spike = feed(SpikeTest(history=True), hours).filter(title="Lamp").row(0, named=True)
    assert spike["history"] == [50] * 45 + [None, 9, 50]
    flat = feed(SpikeTest(), {hour: {"Lamp": 500 if hour == 49 else 50, "Tide": 9000} for hour in range(50)})
    assert flat["title"].to_list() == ["Lamp"]
    assert flat["z"].is_finite().all()


def test_state_stops_growing_when_every_page_is_new():
    test, sizes = SpikeTest(), []
    for hour in range(300):
        titles = [f"Page {hour} {page}" for page in range(50)]
        test.update(START + hour * HOUR, pl.DataFrame({"title": titles, "views": range(1, 51)}))
        sizes.append(test.nbytes)
    assert max(sizes[200:]) <= max(sizes[:200])


def test_hours_out_of_order_are_refused():
    with pytest.raises(BurstlineError, match="Sort the hours"):
        feed(SpikeTest(), {1: {"Lamp": 1}, 0: {"Lamp": 1}})


def test_real_news_spikes_in_its_hour_from_the_table_and_from_dump_files(shared, tmp_path):
    path = shared / "data/wikipedia/pageviews-2012-top1000.parquet"
    for (end,), rows in pl.read_parquet(path).group_by("hour_end"):
        lines = [
            f"{code} {title.replace(' ', '_')} {part} 0\n"
            for title, views in rows.select("title", "views").rows()
            for code, part in (("en", views // 2), ("en.m", views - views // 2))
        ]
        (tmp_path / f"pageviews-{end:%Y%m%d-%H}0000.gz").write_bytes(
            gzip.compress("".join(lines).encode(), 1)
        )
    table = find_spikes(path).table
    assert table.filter(title="Andrew Breitbart")["hour"][0] == datetime(2012, 3, 1, 14, tzinfo=UTC)
    assert table.filter(title="Fabrice Muamba")["hour"][0] == datetime(2012, 3, 17, 18, tzinfo=UTC)
    assert find_spikes(tmp_path).table.equals(table)
