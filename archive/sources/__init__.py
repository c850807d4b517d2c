"""Finds the original mails and pages in files, folders, archives and on servers."""
