"""The clean sentences of posts, in any script, and how much each reads like a report.

Words are only ever left out, never added or moved. The patterns are Rust's, as polars runs them.
"""

import numpy as np
import polars as pl

from burstline.wording import unescaped

_READ = 500  # characters of a post
_MOST = 3  # sentences of a post
_LONGEST = 280  # characters of a sentence

# Whole blocks of letters, since Unicode's own \w makes the longer patterns many times slower.
_LETTER = r"A-Za-z_\u00c0-\u1fff\u3040-\ud7ff"
_SMALL = r"[a-z\u00df-\u00ff\u0430-\u045f]"
_CAPITAL = r"[A-Z\u00c0-\u00de\u0400-\u042f]"
_NAME = rf"@[0-9{_LETTER}]+(?:[.@-][0-9A-Za-z_]+)*"
_HASHTAG = rf"[#＃][0-9]*[{_LETTER}][0-9{_LETTER}]*"
_TAG = rf"(?:{_HASHTAG}|{_NAME})"
_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\p{Co}\u20e3\u25a0-\u25ff--©®™]"
_LINK = (
    r"(?:https?:/[!-~]*|www\.[!-~]+|(?:[a-zA-Z0-9-]+\.)+[a-z]{2,}/[!-~]+)…?(?: \.\.\.$)?"
    r"| h(?:t|tt|ttps?:?)?(?:…| ?\.\.\.)$"
)
_PASSED_ON = rf"(?:^|[^\w\n])(?:[RMQ]T|rt):? ?{_NAME}:?|(?://|回复) ?{_NAME} ?[:：]?|^\W?{_NAME} ?[:：]"
_CREDIT = rf"[ (](?:[Vv]ia|h/t|cc):? {_NAME}\)?"

# Each pattern and what takes its place, in order. A line break ends a sentence.
_IN_POSTS = (
    (r"\n[^\w\n]*\[[^\]\n]*\]\([^)\s]*\)\W*$", ""),  # a last line that is one link is a signature
    (r"\[([^\]\n]*)\]\([^)\s]*\)", "$1"),
    (r"\*\*+|__+|~~+|\|\||`{2,}|</?\w[^<>\n]{0,200}>|[\p{Cf}\p{Cc}\ufe0f--\s\u200c]", ""),
    (rf"{_LINK}|{_PASSED_ON}|{_CREDIT}| [|•] |[【】\r\u2028\u2029\x85]|\[\p{{Han}}{{1,4}}\]", "\n"),
    (rf"{_EMOJI} *(\p{{Lu}})", "\n$1"),
    (rf"(?:{_EMOJI}|[\s--\n]){{2,}}|{_EMOJI}|[\s--\n ]", " "),
)

_STOPS = "!?。！？؟۔।॥።։"
_CLOSERS = "\"'”’»)」』"
_SENTENCE = (
    rf"(?:(?:^| )\(?(?:{_CAPITAL}{_SMALL}{{0,2}}\.|(?:[{_LETTER}]\.)+|vs\.)"  # Dr. and U.S. end none
    rf"|[^.{_STOPS}\n]|\.[^\s.{_CLOSERS}]|\. {_SMALL}|[.!?][{_CLOSERS}],? {_SMALL})+[.{_STOPS}]*[{_CLOSERS}]*"
)

_FLASH = r"(?i:breaking(?: ?news)?|just ?in|update|urgente?|exclusive|watch|video|срочно|速報|快讯|عاجل)"
_SLUG = (
    r"(?:[A-Z]{3,}(?: [A-Z]+)?(?: \d+)? - |(?:[A-Z]{5,}|RPT|[A-Z]{2,}(?: [A-Z]{4,}){1,2})(?: \d+)?- ?"
    r"|[A-Z][A-Z ]+ \(\w+\) [-–—]+ )"
)
_TRAIL = rf"(?:[ ,]*{_TAG})"
_PREPOSITION = rf"(?:{_SMALL}{{1,3}}|with|from|into|over|amid)"
_OPENING = r"[^\w#＃@\"'“‘«„(\[¿¡$€£「『《+-]|[-+] "
_IN_SENTENCES = (
    (
        rf"^(?:{_OPENING}|\W*RT(?:\W|$)|\(?\d/\d?\)? |[#\[(]?{_FLASH} ?(?:[:：\])|]|[-–—] )"
        rf"|#?BREAKING(?: NEWS)? |#{_FLASH} )+",
        "",
    ),
    # A newswire's slug, the accounts that a reply is to, or a row of tags.
    (rf"^(?:{_SLUG}|(?:{_TAG},? ){{2,}}|{_NAME},? )+(?:- )?([\"“]?[\p{{Lu}}\p{{Lo}}])", "$1"),
    # The first tag of a trail belongs to the sentence if it follows a short word, such as "for".
    (
        rf"( {_PREPOSITION} {_TAG}){_TRAIL}*[ ,:;|–—-]*$|({_SMALL} #{_SMALL}+) *$"
        rf"|([^#@0-9{_LETTER}]){_TRAIL}+[ ,:;|–—…-]*$",
        "$1$2$3",
    ),
    (r"[ ,:;|(\[<>=*/~：，→–—-]+$", ""),
)
_WORDED = r"(?:^|[^@\w])\w*\p{L}"  # it has more than numbers and accounts
_AT_LAST = (
    (r"^(.{30,}\w) [-–] (?:\p{Lu}[\w.]* ?){1,3}$", "$1"),  # the name of a site
    (r"^(?:\p{Lu}\w* ){1,2}News - ", ""),
    (r" ([,.:])( |$)", "$1$2"),
    (r'^["“«]([^"“”«»]*)$|^([^"“”«»]*)["”»]$', "$1$2"),  # half a pair of quotation marks
    (rf"^(?:{_NAME}: )*@?", ""),
)

_SPEAKER = (
    r"(?:^|[ \"“(])(?:I|[Ii]['’]?m|(?i:my|me|we|our|you|your|je|nous|yo|ich|wir|я|мы|вы)|us|i)"
    r"(?:[ ,.!?'’]|$)|[我你私僕]"
)
_LEANING = r"^(?:This|That|It|He|She|They|These|Those|Here|There|And|But|So|What|Why|How)[ ,'’]"
# What marks a reaction or a fragment, and the share of its score that such a sentence keeps.
_FAULTS = (
    (rf"[?？؟][!{_CLOSERS}]*$", 0.55),
    (r"[!！]", 0.85),
    (_SPEAKER, 0.7),
    (_LEANING, 0.85),
    (r"(?:…|\.\.)$", 0.75),
    (r"^\p{Ll}", 0.8),
    (r"^[^\p{Ll}\p{Lo}]*$", 0.8),
    (r"@\w", 0.9),
    (r"^.[^\p{Lu}\p{Lo}\d]*$", 0.8),  # it has neither a name nor a figure
    (r"#\w+$|#\w.*#\w.*#\w", 0.8),
    (rf"^(?:{_TAG}\W*)+$", 0.05),
)
_LATER = 0.9  # for any sentence but a post's first


def sentences_of(texts: pl.Series) -> pl.DataFrame:
    """A row for each sentence, in order: its `post`, its `text`, and its `form`, which is 1 at best.

    Hashtags within a sentence keep their #.
    """
    posts = _replaced(_unescaped(_at_most(texts, _READ)), _IN_POSTS)
    found = posts.str.extract_all(_SENTENCE).to_frame("text").with_row_index("post").explode("text")
    post, text = pl.col("post"), pl.col("text")
    found = found.filter(text.str.contains(_WORDED)).filter(post.ne_missing(post.shift(_MOST)))
    found = found.with_columns(_at_most(_replaced(found["text"], _IN_SENTENCES), _LONGEST))
    found = found.filter(text.str.contains(_WORDED))
    form = np.where(np.diff(found["post"].to_numpy(), prepend=-1), 1, _LATER)
    for pattern, kept in _FAULTS:
        form[found["text"].str.contains(pattern).to_numpy()] *= kept
    return found.with_columns(form=form)


def polished(sentences: pl.Series) -> pl.Series:
    """The last touches, which only a chosen sentence needs."""
    return _replaced(sentences, _AT_LAST)


def _unescaped(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("&amp;", "&", literal=True)  # nearly all, and much quicker this way
    rows = texts.str.contains(r"&#?[0-9A-Za-z]+;").arg_true()
    return texts.scatter(rows, [unescaped(text) for text in texts.gather(rows)]) if len(rows) else texts


def _replaced(texts: pl.Series, steps: tuple[tuple[str, str], ...]) -> pl.Series:
    text = pl.first()
    for pattern, instead in steps:
        text = text.str.replace_all(pattern, instead)
    return texts.to_frame().select(text).to_series()


def _at_most(texts: pl.Series, characters: int) -> pl.Series:
    """Cut short, between words where there are spaces, and marked as cut."""
    rows = (texts.str.len_chars() > characters).arg_true()
    if not len(rows):
        return texts
    cut = texts.gather(rows).str.head(characters).str.replace(r"[ \n][^ \n]{0,30}$", "") + "…"
    return texts.clone().scatter(rows, cut)
