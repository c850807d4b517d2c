"""Jira's tickets, from its mail and from its JSON."""
