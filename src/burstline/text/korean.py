"""Taking the particles and endings off Korean words, whose roots are what wordfreq lists."""

import html
import re
import unicodedata
from functools import cache, lru_cache

from burstline.text.frequencies import listed_words

_PARTICLE = (
    "(?:[이가은는을를의에엔로와과랑도만나께요]|에서|에게|에선|한테|께서|으로|으?로[서써]"
    "|하고|까지|부터|보다|처럼|마다|조차|마저|밖에)"
)
_ENDINGS = (
    "[다고는은을음며면서요어아았었였여겠습니까네데대지만죠게"
    "기던더라래나냐구군으도야자세려러므로거든단답잖]{0,6}"
)
# What makes a verb of a noun: to do, to become, to be, to cause and to suffer.
_VERB = "(?:[하해했한할함합되돼됐된될됨됩였인임입라래예]|이[다라래네야었며고지죠]|시[키켜켰킨]|당[하해했한])"
_AFTER_NOUN = re.compile(f"[들중]?(?:{_PARTICLE}{{0,3}}|{_VERB}{_ENDINGS})")
_AFTER_VERB = re.compile(f"[다고는은을음며면서어아았었겠습네지죠게기던더으]{_ENDINGS}")
_UNCONTRACTED = str.maketrans("져졌쳐쳤렸겼혔켰났", "지지치치리기히키나")

_LONGEST_TAIL = 9  # syllables
_TAIL_CHANCE = 0.03  # of each syllable of a tail
_NAME_CHANCE = 0.01  # of each further syllable of an unlisted root; lower, so that a name sheds its tail
_RAREST = 1e-6  # of the listed words


@lru_cache(2**16)
def root_of(written: str) -> tuple[str, int]:
    """A word's likeliest root, and how many bytes to leave out when showing it.

    A noun is shown bare. A verb's root is no word, so a verb is shown whole.
    """
    word = unicodedata.normalize("NFC", html.unescape(written))
    best, root, hidden = _chance(word), word, ""
    for cut in range(max(1, len(word) - _LONGEST_TAIL), len(word)):
        head, tail = word[:cut], word[cut:]
        chance = _chance(head) * _TAIL_CHANCE ** len(tail)
        if chance > best:
            if _AFTER_NOUN.fullmatch(tail):
                best, root, hidden = chance, head, tail
            elif head in _frequencies() and _AFTER_VERB.fullmatch(tail):
                best, root, hidden = chance, head, ""
    if len(root) > 1 and (plain := root[:-1] + root[-1].translate(_UNCONTRACTED)) in _frequencies():
        root, hidden = plain, hidden if plain == root else ""
    return root, len(hidden.encode()) if written.endswith(hidden) else 0


def _chance(root: str) -> float:
    unlisted = _RAREST / 2 * _NAME_CHANCE ** (len(root) - 2) if len(root) > 1 else 0.0
    return _frequencies().get(root, unlisted)


@cache
def _frequencies() -> dict[str, float]:
    words, frequencies = listed_words("ko", _RAREST)
    return dict(zip(words.to_list(), frequencies.tolist(), strict=True))
