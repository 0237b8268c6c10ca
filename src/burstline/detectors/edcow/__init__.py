"""EDCoW (Weng and Lee, 2011): events are groups of words whose wavelet entropy rises together."""
