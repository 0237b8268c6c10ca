"""An event in varied grammatical forms, among chatter of its language, is one event named by whole words."""

import random
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

import burstline
from burstline.text.frequencies import listed_words

# A report takes one form of each part: a place, a ship, its wreck and its passengers.
REPORTS = {
    "zh": "在青岛|青岛的|青岛 渡轮|一艘渡轮|渡輪 搁浅了|搁浅|已经搁浅 乘客|乘客们|的乘客",
    "ja": "函館で|函館の|函館では フェリーが|フェリーは|フェリーも 座礁した|座礁しました|座礁"
    " 乗客は|乗客が|乗客を",
    "ko": "목포에서|목포의|목포 여객선이|여객선은|여객선도 좌초했다|좌초된|좌초됐습니다"
    " 승객들은|승객이|승객을",
    "th": "ที่ภูเก็ต|ในภูเก็ต|ภูเก็ต เรือ|เรือที่|มีเรือ อับปางแล้ว|อับปาง|ได้อับปาง อพยพ|การอพยพ|กำลังอพยพ",
    "ar": "بيروت|ببيروت|لبيروت سفينة|السفينة|والسفينة جنوح|وجنوح|الجنوح ركاب|الركاب|للركاب",
    "hi": "कोच्चि जहाज़|जहाज|जहाजों डूबा|डूबने|डूबे यात्री|यात्रियों",
    "ru": "Керчь|Керчи|Керчью паром|парома|паромом затонул|затонула|затонули пассажиры|пассажиров|пассажирам",
    "tr": "Mersin|Mersin'de|Mersin'deki feribot|feribotun|feribotta kaza|kazası|kazada"
    " yolcu|yolcular|yolcuların",
}
_THAI = (
    "กิน ข้าว แมว เพลง หนัง เพื่อน บ้าน งาน เรียน นอน กาแฟ ฝน ร้อน รถ ตลาด สวย เหนื่อย สนุก หิว หนังสือ โรงเรียน ขนม วิ่ง เกม"
)


def stream(language):
    rng, start = random.Random(0), datetime(2024, 3, 1, tzinfo=UTC)
    common = _THAI.split() if language == "th" else listed_words(language, 2e-5)[0].to_list()[150:]
    gap = "" if language in ("zh", "ja", "th") else " "
    parts = [part.split("|") for part in REPORTS[language].split()]
    rows = [(rng.uniform(0, 48), gap.join(rng.sample(common, 6)), False) for _ in range(2000)]
    for _ in range(60):
        report = gap.join(map(rng.choice, rng.sample(parts, len(parts))))
        rows.append((40 + rng.random(), f"{report}, {gap.join(rng.sample(common, 2))}", True))
    return pl.DataFrame(
        {
            "id": str(i),
            "time": start + timedelta(hours=hour),
            "author": f"a{i}",
            "text": text,
            "planted": planted,
        }
        for i, (hour, text, planted) in enumerate(sorted(rows))
    )


@pytest.mark.parametrize("language", REPORTS)
def test_a_planted_event_is_one_event_named_by_whole_words(language):
    posts = stream(language)
    planted = set(posts.filter("planted")["id"])
    events = burstline.detect(posts.drop("planted")).events
    (event,) = (event for event in events if planted.intersection(event.post_ids))
    assert len(planted.intersection(event.post_ids)) >= 50
    forms = REPORTS[language].replace("|", " ").replace("'", " ").lower().split()
    bare = "函館 フェリー 乗客 여객선 좌초 승객"
    assert any(word in event.segments[0] for word in [*forms, *bare.split()])
