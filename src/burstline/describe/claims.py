"""The numbers that one post claims.

Each word becomes the letter of its role (see `figure_words`), so "fire kills at least 12" reads "xVqN", and
the grammar is a few patterns over those letters. N is a count, G a decimal, Y a year and x any other word.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from burstline.describe.figure_words import Vocabulary, Word, vocabularies
from burstline.events import MAGNITUDE
from burstline.text.folding import folded
from burstline.wording import unescaped

_READ = 600  # characters of a post; further on, it has turned to other things
_CONTEXT = 4  # words on each side of a claim that make its wording
_MOST_PEOPLE = 10**6

# Links, accounts and a newswire's slug part sentences, as punctuation does.
_BREAK = re.compile(r"https?:\S*|(?:\bRT )?@\w+:?|\b[A-Z]{4,} \d+-|\n")
_TOKEN = re.compile(
    r"[$€£#]?\d{1,3}(?: \d{3})+(?![\w%]|[.,]\d)"
    r"|[$€£#]?\d+(?:[.,:/-]\d+)*(?: ?[%$€£]|,?\.\.\.)?"
    r"|m(?=\d\.\d)|[^\W\d]\w*(?:-\d+(?![.,]?\d))?"
    r"|(?<![ .][a-z])\.|[!?,:;|()&\n]|(?<= )[-–—]"
)
_COUNT = re.compile(r"[1-9]\d{0,6}|[1-9]\d{0,2}([., ])\d{3}(?:\1\d{3})?")
_DECIMAL = re.compile(r"\d[.,]\d\d?")
_YEAR = re.compile(r"(?:1[89]|20)(?!00)\d\d")
_OTHER = Word("x")
_MARKS = {"?": Word("?"), ":": Word(":"), "&": Word("f")}
_MARKS |= dict.fromkeys(".!|\n", Word(".")) | dict.fromkeys(",;()-–—", Word(","))

_SENTENCE = re.compile(r"[^.?]+\??")
_WHO = "(?:x{0,2}P{1,2})?"
_STATE = f"{_WHO}h*[SB]"
_ENDED = r"(?=x{0,2}P|[fots,:VBS]|$)"
_TOLLS = [
    re.compile(pattern)
    for pattern in (
        # "12 people were killed", but not "2 soldiers killed 12"
        rf"(?<![LNG])(?<!No)(?P<n>N){_WHO}h*(?P<w>S|B(?![qa]*N(?!{_STATE})))(?!U)",
        rf"(?P<w>[VB])[qa]*(?P<n>N)(?!{_WHO}h*(?:S|B(?![qa]*N))){_ENDED}",  # "kills 12"
        # "death toll in the fire rises to 12", "death toll: 12"
        rf"(?P<w>T)[^TSBV]{{0,10}}?(?:(?:R[ht]*|a)[qa]*(?P<n>N)(?![UNG]|{_STATE})|[th:]q?(?P<m>N)(?!{_STATE}){_ENDED})",
        r"(?:[Rf]t|R)[qa]*(?P<n>N)(?:d?(?P<w>T)|d(?P<v>S))",  # "suben a 12 los muertos"
    )
]
_MAGNITUDES = [
    re.compile(pattern)
    for pattern in (r"M[to:]?(?P<n>G|N(?![PSB]))(?!U)", r"(?<!M)(?P<n>G)t?[ME]", r"E[to]?(?P<n>G)(?!U)")
]


class Claim(NamedTuple):
    what: str
    value: float
    rough: bool  # as in "more than 200"
    wording: int  # equal for copies, within one process
    year: int  # the earliest that its sentence names, or 9999


def claims_of(text: str) -> tuple[Claim, ...]:
    """A post is read in each language that has a word for a figure in it, since its own may be unsure."""
    tokens = _TOKEN.findall(folded(_BREAK.sub("\n", unescaped(text[:_READ]))))
    found: dict[tuple[str, float], Claim] = {}
    for vocabulary in vocabularies():
        if not vocabulary.keys.isdisjoint(tokens):
            for claim in _claims(*_read(tokens, vocabulary)):
                found.setdefault((claim.what, claim.value), claim)
    return tuple(found.values())


def _claims(texts: list[str], words: list[Word]) -> Iterator[Claim]:
    roles = "".join([word.role for word in words])
    patterns = _TOLLS + _MAGNITUDES if "E" in roles else _TOLLS
    for sentence in _SENTENCE.finditer(roles):
        letters, first = sentence[0], sentence.start()
        if "X" in letters or "?" in letters or not ("N" in letters or "G" in letters):
            continue
        years = [int(words[first + year.start()].value) for year in re.finditer("(?<!s)Y", letters)]
        for pattern in patterns:
            for match in pattern.finditer(letters):
                at = {name: match.start(name) for name, group in match.groupdict().items() if group}
                number, noun = at.get("n", at.get("m", 0)), at.get("w", at.get("v"))
                what = MAGNITUDE if noun is None else words[first + noun].what
                value = words[first + number].value
                if 1 <= value < (10 if what == MAGNITUDE else _MOST_PEOPLE):
                    start = max(letters.rfind(":", 0, match.start()) + 1, match.start() - _CONTEXT)
                    stop = min((letters + ":").find(":", match.end()), match.end() + _CONTEXT)
                    wording = hash((what, value, *texts[first + start : first + stop]))
                    yield Claim(
                        what, value, letters[:number].endswith("a"), wording, min(years, default=9999)
                    )


def _read(tokens: list[str], vocabulary: Vocabulary) -> tuple[list[str], list[Word]]:
    """The text and the meaning of each word, with a phrase or a number of several words as one."""
    texts: list[str] = []
    words: list[Word] = []
    known, at = vocabulary.words, 0
    while at < len(tokens):
        text, length = tokens[at], 1
        for size in range(vocabulary.longest.get(text, 1), 1, -1):
            if (phrase := " ".join(tokens[at : at + size])) in known:
                text, length = phrase, size
                break
        at += length
        word = (
            known.get(text)
            or _MARKS.get(text)
            or (_number(text, vocabulary) if text[0].isdigit() else _OTHER)
        )
        if word.role == "N" and text in known and words and _join(words, word.value):
            del texts[len(words) :]
        else:
            texts.append(text)
            words.append(word)
    return texts, words


def _number(text: str, vocabulary: Vocabulary) -> Word:
    """People come whole, so three digits after a comma or a point are thousands in any language."""
    if _YEAR.fullmatch(text):
        return Word("Y", value=int(text))
    if _COUNT.fullmatch(text) and (vocabulary.spaced or " " not in text):
        return Word("N", value=int(re.sub(r"\D", "", text)))
    return Word("G", value=float(text.replace(",", "."))) if _DECIMAL.fullmatch(text) else Word("U")


def _join(words: list[Word], value: float) -> bool:
    """Make a number word part of the number before it, if it can be: "10 mil", "treinta y dos"."""
    last = len(words) - 1 - (len(words) > 1 and words[-1].role == "f")
    role, _, before = words[last]
    if role in "NG" and value in (100, 1000) and before < value and last == len(words) - 1:
        total = round(before * value)
    elif (
        role == "N"
        and before >= 20
        and before % (10 if value < 10 else 100) == 0
        and value < min(before, 100)
    ):
        total = round(before + value)
    else:
        return False
    words[last:] = [Word("N", value=total)]
    return True
