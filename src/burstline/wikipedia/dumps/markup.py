"""From wikitext to the prose that a reader sees, and the links in it."""

import polars as pl

_NOT_PROSE = ("ref", "math", "gallery", "timeline", "source", "syntaxhighlight", "score", "imagemap")
_HIDDEN = "|".join(
    [r"(?s)<!--.*?-->", r"<ref [^<>]*/>", *(rf"<{tag}(?: [^<>]*)?>.*?</{tag} *>" for tag in _NOT_PROSE)]
)
_TEMPLATE = r"\{\{(?:[^{}]|\{[^{}]|\}[^{}])*\}\}"  # one that holds no other
_DEEPEST = 8
_STANDARD_NAMESPACES = ("File", "Image", "Category")  # valid in every language
_LINK = r"\[\[[^\[\]\n]+\]\]\p{Ll}*"  # the letters after [[bus]]es are part of the link
_LAYOUT = r"""</?[a-zA-Z][^<>\n]*>|&#?[a-zA-Z0-9]+;|\[?https?://[^\s\]|]*|[a-z]+=(?:"[^"\n]*"|[#a-z0-9%]+)"""


def prose(texts: pl.Series, namespaces: tuple[str, ...]) -> pl.Series:
    """Wikitext without templates, references, pictures and layout. Links to articles remain."""
    texts = texts.str.replace_all(_HIDDEN, "")
    for _ in range(_DEEPEST):
        before, texts = texts.str.len_bytes().sum(), texts.str.replace_all(_TEMPLATE, "")
        if texts.str.len_bytes().sum() == before:
            break
    names = "|".join(map(pl.escape_regex, (*namespaces, *_STANDARD_NAMESPACES)))
    # Other wikis have prefixes in small letters. Pictures may use an alias that the dump does not list.
    elsewhere = rf"(?i:{names}) *:|[a-z-]+:|[^\[\]|:\n]+:[^\[\]|\n]+\.(?i:jpe?g|png|svg|gif)"
    caption = r"(?:[^\[\]]|\[\[[^\[\]]*\]\]|\[[^\[\]]*\])*"
    texts = texts.str.replace_all(rf"\[\[:?(?:{elsewhere}){caption}\]\]", "")
    return texts.str.replace_many(["&amp;", "'''", "''"], ["&", "", ""], leftmost=True).str.replace_all(
        _LAYOUT, " "
    )


def visible(texts: pl.Series) -> pl.Series:
    """Prose with each link replaced by its words."""
    return texts.str.replace_all(r"\[\[(?:[^\[\]|\n]*\|)?|\]\]", "")


def links(texts: pl.Series) -> pl.DataFrame:
    """The links in prose, as columns article (a row of `texts`), phrase and title."""
    found = texts.str.extract_all(_LINK).to_frame("link").with_row_index("article").explode("link")
    found = found.drop_nulls()
    title = (
        pl.col("link")
        .str.extract(r"#|[^\[:\s_][^\]|#]*", 0)
        .str.replace_all(r"[_\s]{2,}|_", " ")
        .str.strip_chars()
    )
    found = found.select(
        "article", phrase=visible(found["link"]).str.strip_chars().str.to_lowercase(), title=title
    )
    title = pl.col("title")
    return found.filter(title != "#").with_columns(title.str.head(1).str.to_uppercase() + title.str.slice(1))
