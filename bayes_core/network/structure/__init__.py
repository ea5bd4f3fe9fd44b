"""Questions that the graph alone answers."""
