"""Ids made from content."""

import numpy as np
import polars as pl

from burstline.kernels.hashing import hash_texts


def digests(texts: pl.Series) -> pl.Series:
    """Each text's key, as 16 hexadecimal digits."""
    hexadecimal = hash_texts(texts).astype(">u8").tobytes().hex().encode()
    return pl.Series(np.frombuffer(hexadecimal, "S16")).cast(pl.String)
