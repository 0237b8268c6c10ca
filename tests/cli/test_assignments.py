import polars as pl
import pytest
from click.testing import CliRunner

import burstline
from burstline.cli.detect import detect
from tests.output.samples import POSTS


def run(*arguments):
    return CliRunner().invoke(detect, list(map(str, arguments)), catch_exceptions=False)


def test_every_post_gets_a_row(tmp_path):
    POSTS.write_csv(tmp_path / "posts.csv")
    run(tmp_path / "posts.csv", "--method", "first-story", "--assignments", tmp_path / "a.parquet")
    written = pl.read_parquet(tmp_path / "a.parquet")
    assert (written.columns, written["id"].to_list()) == (["id", "story", "novelty"], POSTS["id"].to_list())


def test_a_method_without_stories_is_refused_before_the_input_is_read(tmp_path):
    with pytest.raises(burstline.BurstlineError, match="no assignments"):
        run(tmp_path / "absent.csv", "--method", "twevent", "--assignments", tmp_path / "a.csv")
    with pytest.raises(burstline.BurstlineError, match="no assignments"):
        burstline.detect(POSTS, method="twevent").assignments()


@pytest.mark.parametrize(
    ("given", "cause"), [("views.csv", "also an input"), (".", "folder of inputs"), ("typo", "--pageviews")]
)
def test_page_views_are_checked_first_and_never_overwritten(tmp_path, given, cause):
    (tmp_path / "views.csv").write_text("kept")
    with pytest.raises(burstline.BurstlineError, match=cause):
        run(tmp_path / "absent.csv", "--pageviews", tmp_path / given, "-o", tmp_path / "views.csv")
    assert (tmp_path / "views.csv").read_text() == "kept"
