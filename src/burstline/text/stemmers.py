"""How each language's words are stemmed. A stemmer takes and returns a list of words in lower case."""

from collections.abc import Callable
from functools import cache

import Stemmer

from burstline.text.arabic import stem_arabic

# Snowball's algorithms for the languages that it does not know by wordfreq's code.
_ALGORITHMS = {"ms": "indonesian", "nb": "norwegian", "sh": "serbian"}
# These have no algorithm, and inflect too much to be left whole. Their endings follow the root.
_CUT = ("bg", "bn", "is", "lv", "mk", "sk", "sl", "uk")
_LETTERS = 6
# These have no algorithm, and cutting would not find their roots. Japanese and Korean tokens are roots.
_WHOLE = ("fil", "he", "ja", "ko", "ur", "vi", "zh")
_PASSES = 4
_TURKISH_LETTERS = 5  # Snowball leaves some suffixes on, and few roots are longer


def is_stemmed(language: str) -> bool:
    return language not in _WHOLE


@cache
def stemmer_for(language: str) -> Callable[[list[str]], list[str]]:
    """The stemmer of a language that `is_stemmed`. Only one thread may use it at a time."""
    if language == "ar":
        return stem_arabic
    if language in _CUT:
        return lambda words: [word[:_LETTERS] for word in words]
    snowball = Stemmer.Stemmer(_ALGORITHMS.get(language, language), maxCacheSize=0)  # we remember stems
    if language == "ru":
        return lambda words: [_settled(word, snowball.stemWord, 3) for word in words]
    if language == "tr":
        return lambda words: [
            _settled(word, snowball.stemWord, 4)[:_TURKISH_LETTERS] for word in snowball.stemWords(words)
        ]
    return lambda words: snowball.stemWords(words)


def _settled(word: str, stem: Callable[[str], str], least: int) -> str:
    """Stem until nothing changes, but leave a longer word `least` letters.

    Snowball takes the end of some bare nouns for a suffix, so one pass parts them from their other forms.
    """
    for _ in range(_PASSES):
        shorter = stem(word)
        if shorter == word or len(shorter) < least < len(word):
            break
        word = shorter
    return word
