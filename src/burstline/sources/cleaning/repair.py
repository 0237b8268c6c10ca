"""Texts that a tool spoilt on their way into a table. Each is judged alone, so batches agree."""

import ast
import re
from contextlib import suppress

import polars as pl

from burstline.posts import FEW
from burstline.sources.platforms.found import html_text
from burstline.sources.table import whole_characters

_NEXT = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"  # UTF-8's later bytes, read as Windows-1252
_GARBLED = f"[Â-Û]{_NEXT}|[à-ô]{_NEXT}{{2}}|‚Ä|\uf8ffü"
_R_ESCAPES = re.compile(r"(?:<(?:U\+(?:000[0-9A-F])?[0-9A-F]{4}|[89a-f][0-9a-f])>)+")
# A post about HTML stays as it is. One in HTML has only a text's tags, and closes one or breaks a line.
_TAG = r"</?(?:p|br|wbr|a|span|div|[bisu]|em|strong|del|[uo]l|li|blockquote|code|pre|img|h\d)(?:\s[^<>]*|/)?>"
_MARKUP = r"""</(?:p|div|span)>|<a\s[^<>]*href=["']?(?:http|/).*</a>|\S<(?:br ?/?|p)>|<br ?/>"""
_BYTES = r"""^b(?:'(?:[^'\\]|\\[xnrt'\\])*'|"(?:[^"\\]|\\[xnrt\\])*")$"""  # as Python prints them
SPOILT = re.compile(f"{_BYTES}|{_GARBLED}|{_R_ESCAPES.pattern}|{_MARKUP}")


def repaired(texts: pl.Series) -> pl.Series:
    if texts.dtype != pl.String:
        return texts
    if len(texts) <= FEW:
        places = [at for at, text in enumerate(texts.to_list()) if text and SPOILT.search(text)]
    else:  # a few bytes are found many times sooner than the pattern
        raw = pl.lit(texts).cast(pl.Binary).bin
        marks = raw.contains(b"<"), raw.contains(b"\xc3"), raw.starts_with(b"b'"), raw.starts_with(b'b"')
        some = pl.select(pl.any_horizontal(marks).arg_true()).to_series()
        places = some.filter(texts[some].str.contains(SPOILT.pattern)).to_list() if len(some) else []
    return texts.clone().scatter(places, [*map(_meant, texts[places])]) if places else texts


def _meant(text: str) -> str:
    if re.match(_BYTES, text):
        with suppress(ValueError, SyntaxError):
            text = ast.literal_eval(text).decode()
    text = _R_ESCAPES.sub(_from_r, text)
    if re.search(_MARKUP, text) and "<" not in re.sub(_TAG + "|<3", "", text):
        text = html_text(text)[0]
    if re.search(_GARBLED, text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    return text


def _from_r(run: re.Match[str]) -> str:
    """R writes a character as <U+00E9>, and a byte as <f0>. A run with bytes in it is UTF-8."""
    codes = [int(code, 16) for code in re.findall(r"(\w+)>", run[0])]
    if not re.search("<[^U]", run[0]):
        return whole_characters("".join(map(chr, codes)))
    try:
        return whole_characters(bytes(codes).decode(errors="surrogatepass"))
    except ValueError:
        return run[0]
