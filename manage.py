#!/usr/bin/env python
"""The same as the installed `gitbox-archive` command."""

from archive.management.cli import main

if __name__ == "__main__":
    main()
