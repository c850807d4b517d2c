"""Keeps programs that were written for an earlier release working. Nothing else in the project uses it."""
