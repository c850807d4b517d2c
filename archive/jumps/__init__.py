"""Where the search box leads without searching: a number, a hash, a link, a file or a line of `git blame`."""
