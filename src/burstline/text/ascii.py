"""Names for the bytes that kernels look for, since they cannot compare text."""

from burstline.kernels.arrays import Array
from burstline.kernels.compiled import inner
from burstline.kernels.simd import LANES, bits, load, lowest_bit

BLANK, HASH, AMPERSAND, COMMA, HYPHEN, DOT, SLASH, COLON, SEMICOLON, AT, UNDERSCORE = b" #&,-./:;@_"
ZERO, NINE, TILDE = b"09~"
A, D, E, F, L, M, Q, R, S, T, V, X, Z = b"adeflmqrstvxz"
SMALL = 0x20  # the bit that makes a letter lower case


@inner
def is_letter(byte: int) -> bool:
    return A <= (byte | SMALL) <= Z


@inner
def letters_from(text: Array, at: int) -> int:
    """How many letters in a row start here, up to LANES."""
    return lowest_bit(~bits((load(text, at, LANES) | SMALL) - A < 26))


@inner
def is_digit(byte: int) -> bool:
    return ZERO <= byte <= NINE
