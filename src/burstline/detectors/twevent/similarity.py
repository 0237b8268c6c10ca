"""How alike two event segments are, in their posts' words and in their timing (equations 9 and 10)."""

from itertools import pairwise

import numpy as np

from burstline.detectors.twevent.products import dot_products
from burstline.kernels.arrays import Array
from burstline.kernels.tally import Rows, Tally
from burstline.system.workers import Mapper


def similarities(held: Rows, count: int, words: Tally, cuts: Array, mapper: Mapper = map) -> Array:
    """Equation 9 for every pair. Sub-window m is the posts cuts[m]:cuts[m + 1]."""
    posts = len(held.offsets) - 1
    idf = np.log(posts / words.holders.astype(np.float32))
    totals = np.bincount(held.ids, minlength=count)

    def within(cut: tuple[int, int]) -> Array:
        own = held.part(*cut)
        products = dot_products(own, count, words.rows.part(*cut), idf)
        share = np.bincount(own.ids, minlength=count) / totals
        scale = (share / np.sqrt(np.maximum(2 * products.diagonal(), 1e-12))).astype(np.float32)
        products *= scale
        products *= scale[:, None]
        return products

    used = [(start, stop) for start, stop in pairwise(cuts) if held.offsets[start] < held.offsets[stop]]
    similar = np.zeros((count, count), np.float32)
    for products in mapper(within, used):
        similar += products
    np.fill_diagonal(similar, 0)
    return similar + similar.T
