"""Names for the bytes that kernels look for, since they cannot compare text."""

from burstline.compiled import inner

BLANK, HASH, AMPERSAND, COMMA, HYPHEN, DOT, SLASH, COLON, SEMICOLON, AT, UNDERSCORE = b" #&,-./:;@_"
ZERO, NINE, TILDE = b"09~"
A, D, E, F, L, M, Q, R, S, T, V, X, Z = b"adeflmqrstvxz"
SMALL = 0x20  # the bit that makes a letter lower case


@inner
def is_letter(byte: int) -> bool:
    return A <= (byte | SMALL) <= Z


@inner
def is_digit(byte: int) -> bool:
    return ZERO <= byte <= NINE
