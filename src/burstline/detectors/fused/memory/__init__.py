"""Where the method keeps what it knows, in arrays of fixed size.

Vectors, bit masks and prefetching stay in this package, and the statistics stay out of it.
"""
