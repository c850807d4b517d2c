"""Turns untrusted text into safe HTML."""
