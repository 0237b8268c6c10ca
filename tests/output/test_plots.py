import sys
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from matplotlib import font_manager
from matplotlib.text import Text

from burstline import BurstlineError, cli
from tests.output.samples import NOON, POSTS, development, event, result

pytestmark = pytest.mark.filterwarnings("error")  # such as matplotlib's on a missing glyph


def drawn(figure):
    """Its texts, once they are known to lie on the page."""
    assert figure._repr_png_().startswith(b"\x89PNG")
    texts = [text for text in figure.findobj(Text) if text.get_visible() and not text.get_parse_math()]
    assert all(text.get_window_extent().x1 <= figure.bbox.x1 for text in texts)
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_overview_draws_the_stream_and_a_row_for_each_event():
    later = event(id="later", segments=["lunch"], start=NOON.replace(minute=20), post_ids=["3", "4"], posts=2)
    figure = result([later, event()], "Asia/Kolkata").plot()
    whole, rows = figure.axes
    assert [patch.get_data().values.sum() for patch in whole.patches] == [4, 4]
    assert [text.get_text() for text in rows.texts if text.get_text()[0] != "0"] == [
        *("1", "lunch"),
        *("2", "port elwin, ferry"),
    ]
    assert {"17:30", "2024-05-01 (Asia/Kolkata)"} <= {*drawn(figure)}


def test_one_event_has_its_posts_detection_and_developments():
    found = result([event(developments=[development()], anonymous=True)])
    figure = found.plot("ferry")
    assert figure.axes[0].patches[0].get_data().values.sum() == 3
    assert {
        "Ferry aground off Port Elwin",
        "3 posts: port elwin, ferry",
        "Detected 2024-05-02 00:00",
        "12:10 · The ferry is aground",
    } <= {*drawn(figure)}


@pytest.mark.parametrize(
    "text", [r"$GME to $\frac{ 100% _", "</svg> --> <!-- & \x1b[31m", "W" * 5000, "a b " * 900]
)
def test_a_post_stays_text_and_on_the_page(text, tmp_path):
    found = result(
        [event(headline=text, segments=[text], group=text, developments=[development(headline=text)])]
    )
    assert any(line.startswith(text[:12]) for line in drawn(found.plot(found[0])))
    assert any(text[:8] in line for line in drawn(found.plot()))
    found.write(tmp_path / "figure.svg")
    assert ElementTree.parse(tmp_path / "figure.svg").getroot().tag.endswith("svg")


def test_missing_letters_come_from_another_font():
    with mpl.rc_context({"font.family": "STIXGeneral"}):  # which has no Arabic
        assert "زلزال" in drawn(result([event(segments=["زلزال"])]).plot())


def test_letters_that_no_font_has_get_one_warning(monkeypatch):
    own = [font for font in font_manager.fontManager.ttflist if font.fname.startswith(mpl.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    assert "ferry ok" in drawn(result([event(segments=["ferry 🛳\ufe0f ok"])]).plot())
    with pytest.warns(UserWarning, match="No installed font has CJK") as caught:
        assert "□□ quake" in drawn(result([event(segments=["地震 quake"])]).plot())
    assert len(caught) == 1


@pytest.mark.parametrize("subject", [0, "other", [event(id="other")]])
def test_only_its_own_events_are_drawn(subject):
    with pytest.raises(BurstlineError, match="has no event"):
        result([event()]).plot(subject)


def test_the_command_writes_figures(tmp_path):
    POSTS.write_csv(source := tmp_path / "posts.csv")
    starts = {tmp_path / "a.png": b"\x89PNG", tmp_path / "a.SVG": b"<?xml", tmp_path / "a.pdf": b"%PDF"}
    assert cli.main(["detect", str(source), *(f"--output={path}" for path in starts)]) == 0
    assert all(path.read_bytes().startswith(start) for path, start in starts.items())


def test_without_matplotlib_the_cure_comes_before_any_work(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert cli.main(["detect", str(tmp_path / "absent.csv"), "-o", str(tmp_path / "a.png")]) != 0
    assert "burstline[plot]" in capsys.readouterr().err
    with pytest.raises(BurstlineError, match="plot"):
        result([]).plot()
