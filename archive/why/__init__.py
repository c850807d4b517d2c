"""From lines of code to their reviews.

Asking and answering are apart, since the code may be on another machine than the archive. `asking` and `diffs` read a
checkout, and `archived` the archive's own clone, to make a `question`. `answer` and `diff_answer` find its `pulls` and
`reviews`. `blame` and `pull_files` put the reviews on the lines of a whole file or pull request.
"""
