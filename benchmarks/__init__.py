"""Measurements of speed, memory, relevance and robustness. docs/performance.md has the results."""
