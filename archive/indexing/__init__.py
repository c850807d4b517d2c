"""Connects the models to the search library."""
