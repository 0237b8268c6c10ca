from dataclasses import asdict, fields

import pytest

import burstline
from tests.output.samples import POSTS, event, result


def test_it_behaves_like_a_list_of_events():
    events = [event(), event(id="other")]
    found = result(events)
    assert (list(found), len(found), found[-1], found[:1]) == (events, 2, events[1], events[:1])


def test_the_frame_holds_every_field_in_the_users_zone():
    ferry = event("Asia/Kolkata")
    frame = result([ferry], "Asia/Kolkata").to_frame()
    assert frame.to_dicts() == [asdict(ferry)]
    assert frame.schema["start"].time_zone == "Asia/Kolkata"


def test_frames_keep_their_columns_without_events():
    empty, full = result([]), result([event()])
    assert empty.to_frame().columns == [field.name for field in fields(burstline.Event)]
    assert empty.to_frame().schema == full.to_frame().schema
    assert empty.posts().schema == full.posts().schema
    assert empty.posts().is_empty()


def test_a_post_in_two_events_has_a_row_for_each():
    posts = result([event(id="z", post_ids=["2", "3"]), event(id="a", post_ids=["1", "2"])]).posts()
    assert posts.select("event_id", "post_id").rows() == [("z", "2"), ("z", "3"), ("a", "1"), ("a", "2")]
    assert posts.row(2, named=True) == {
        "event_id": "a",
        "post_id": "1",
        "time": POSTS["time"][0],
        "author": "ana",
        "text": "Ferry aground off Port Elwin",
        "link": "https://posts.example/1",
        "input_row": 0,
    }


def test_it_refuses_to_overwrite_its_input(tmp_path):
    path = tmp_path / "posts.parquet"
    POSTS.write_parquet(path)
    before = path.read_bytes()
    with pytest.raises(burstline.BurstlineError, match="also an input"):
        result([event()], source=path).write(path)
    assert path.read_bytes() == before


def test_the_summary_gives_the_period_in_the_users_zone_and_then_the_notes():
    summary = result([], "Europe/Paris", ["Too few posts."]).summary()
    assert summary[0].startswith(
        "Read 4 posts from 2024-05-01 14:00 to 14:30 (Europe/Paris). Found no events"
    )
    assert summary[-1] == "Too few posts."


def test_markup_in_posts_stays_text_in_a_notebook():
    html = result(
        [event(headline="<script>x</script>", segments=["<img src=x>"])], notes=["<hr>"]
    )._repr_html_()
    assert "&lt;script&gt;x&lt;/script&gt;" in html
    assert not any(tag in html for tag in ("<script", "<img", "<hr"))


def test_long_results_display_briefly():
    found = result([event(segments=[f"phrase {n}"]) for n in range(500)])
    for shown in (repr(found), found._repr_html_()):
        assert "phrase 19" in shown
        assert "phrase 20" not in shown
        assert "480 more events" in shown


def test_the_package_exposes_its_public_names_and_no_others():
    assert isinstance(result([]), burstline.Result)
    assert all(getattr(burstline, name) for name in dir(burstline))
    assert not hasattr(burstline, "detects")
