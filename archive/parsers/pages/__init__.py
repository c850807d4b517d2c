"""Parsers for saved and copied web pages."""
