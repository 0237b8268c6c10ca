"""How each language's words are stemmed. A stemmer takes and returns a list of words in lower case."""

from collections.abc import Callable
from functools import cache

import Stemmer

# Snowball's algorithms for the languages that it does not know by wordfreq's code.
_ALGORITHMS = {"ms": "indonesian", "nb": "norwegian", "sh": "serbian"}
# These have no algorithm, and inflect too much to be left whole. Their endings follow the root.
_CUT = ("bg", "bn", "is", "lv", "mk", "sk", "sl", "uk")
_LETTERS = 6
# These have no algorithm, and cutting would not find their roots.
_WHOLE = ("fil", "he", "ja", "ko", "ur", "vi", "zh")


def is_stemmed(language: str) -> bool:
    return language not in _WHOLE


@cache
def stemmer_for(language: str) -> Callable[[list[str]], list[str]]:
    """The stemmer of a language that `is_stemmed`. Only one thread may use it at a time."""
    if language in _CUT:
        return lambda words: [word[:_LETTERS] for word in words]
    snowball = Stemmer.Stemmer(_ALGORITHMS.get(language, language), maxCacheSize=0)  # we remember stems
    return lambda words: snowball.stemWords(words)
