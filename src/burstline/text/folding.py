"""Text without case, accents or width, for all that compares words: tokens, search, alerts and deletions."""

import unicodedata

VOICING = (0x3099, 0x309A)  # marks that make another kana, and so are not accents

_ACCENTS = ("COMBINING", "HEBREW", "ARABIC", "VARIATION", "DEVANAGARI SIGN NUKTA")
# Letters that are a base and an accent to their readers, though not to Unicode.
_UNACCENTED = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_UNACCENTED[0x901] = "\u0902"  # Hindi writes a nasal vowel with either mark


def is_ignored(character: str) -> bool:
    """Whether it is an accent, or only changes how a word is drawn. A zero-width space does part words."""
    category = unicodedata.category(character)
    if category[0] == "M":
        return unicodedata.name(character, "").startswith(_ACCENTS)
    return character == "ـ" or (category == "Cf" and character != "\u200b")


def folded(text: str) -> str:
    """It is left decomposed, so that Hangul and kana are equal however they were typed."""
    parts = unicodedata.normalize("NFKD", text).casefold()
    if parts.isascii():
        return parts
    ignored = {ord(part): None for part in set(parts) if is_ignored(part) and ord(part) not in VOICING}
    return parts.translate(_UNACCENTED | ignored)
