"""Reading a report's data back."""

import base64
import gzip
import json
import re


def unpacked(data):
    events, posts = (
        json.loads(gzip.decompress(base64.b64decode(data[name]))) for name in ("events", "posts")
    )
    details = {detail["event"]["id"]: detail for detail in events["details"]}
    return data | {"events": [one["event"] for one in details.values()], "details": details, "posts": posts}


def embedded(path):
    return unpacked(json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1]))


def contents(path):
    """All that a file says. A report's data is compressed, so a search of its bytes finds nothing."""
    return json.dumps(embedded(path)) if path.suffix == ".html" else path.read_text("utf-8", "replace")
