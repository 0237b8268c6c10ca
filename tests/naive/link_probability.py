"""Q(s) from a full parse of each article, with a tokeniser of its own."""

import bz2
import re
import unicodedata
from collections import Counter
from xml.etree import ElementTree

import mwparserfromhell


def words(text):
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"['’]s\b", "", plain)))


def read_article(wikitext, namespaces):
    """The words of an article, and the phrases that it links."""
    anchors = set()

    def show(code):
        shown = []
        for node, following in zip(code.nodes, [*code.nodes[1:], None], strict=False):
            kind = type(node).__name__
            if kind == "Wikilink":
                prefix, colon, _ = str(node.title).lstrip(":").partition(":")
                if colon and (prefix.strip().lower() in namespaces or prefix.islower()):
                    continue
                shown.append(show(node.text or node.title))
                trail = "" if following is None else re.match(r"[^\W\d_A-Z]*", str(following))[0]
                if not node.title.startswith("#"):
                    anchors.add(words(shown[-1] + trail))
            elif kind == "Tag":
                hidden = str(node.tag) in ("ref", "math", "gallery", "timeline", "source")
                gap = "" if str(node.tag) in ("b", "i") else " "
                shown.append("" if hidden else gap + show(node.contents) + gap)
            elif kind in ("Heading", "ExternalLink") and node.title:
                shown.append(f" {show(node.title)} ")
            elif kind in ("Text", "HTMLEntity"):
                shown.append(node.normalize() if kind == "HTMLEntity" else node.value)
        return "".join(shown)

    return words(show(mwparserfromhell.parse(wikitext, skip_style_tags=True)).replace("''", "")), anchors


def link_probabilities(path, longest=7):
    root = ElementTree.fromstring(bz2.decompress(path.read_bytes()))
    namespaces = {"file", "image", "category"} | {
        (name.text or "").lower() for name in root.iterfind(".//{*}namespace")
    }
    articles = [
        read_article(page.findtext("{*}revision/{*}text"), namespaces)
        for page in root.iterfind("{*}page")
        if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None
    ]
    linking = Counter(anchor for _, anchors in articles for anchor in anchors if 0 < len(anchor) <= longest)
    containing = Counter()
    for text, anchors in articles:
        runs = {text[at : at + size] for size in range(1, longest + 1) for at in range(len(text))}
        containing.update((runs | anchors) & linking.keys())
    return {phrase: count / (containing[phrase] + 1) for phrase, count in linking.items()}
