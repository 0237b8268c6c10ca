"""What a language tag, from a post or from the user, stands for."""

# Tags that name no one language. X also uses the private range, qaa to qtz, for posts without words.
_UNDETERMINED = {"und", "unk", "mul", "mis", "zxx", "art"}


def language_of(tag: str) -> str | None:
    """The language of a tag, so that en-US, EN and eng are all en. None if it names none."""
    import langcodes  # slow to import, and many inputs have no tags

    try:
        language = langcodes.Language.get(tag.strip().strip(".").replace("_", "-").partition("-")[0])
    except ValueError:
        return None
    code = language.prefer_macrolanguage().language
    if code is None or len(code) > 3 or code in _UNDETERMINED or (len(code) == 3 and "qaa" <= code <= "qtz"):
        return None
    return code
