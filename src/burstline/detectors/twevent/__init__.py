"""Twevent (Li, Sun and Datta, CIKM 2012): events are clusters of phrases that burst together."""
