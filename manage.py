#!/usr/bin/env python
"""The same as the installed `gitbox-archive` command."""

from archive.cli import main

if __name__ == "__main__":
    main()
