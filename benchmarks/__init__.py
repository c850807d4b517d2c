"""Measurements of speed, memory, relevance and robustness. README.md says how to run them."""
