"""Turns observations into rows. `derive` is the way in."""
