"""What a git checkout knows of some lines. It needs the `git` program, and no archive."""
