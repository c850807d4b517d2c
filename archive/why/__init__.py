"""From lines of code to their reviews.

`asking` reads a checkout with `git` and `history`, and makes a `question`. `answer` finds its `pulls` and `reviews`.
"""
