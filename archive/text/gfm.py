"""GitHub's Markdown as HTML, by comrak. A feature that a text would make too costly is switched off for that text."""

import re
from html import unescape

import comrak

# comrak recurses once for each e-mail address in a paragraph, and some thousands overflow the stack.
_MOST_AT_SIGNS = 500
# It looks for an alert at every level of a quotation, which takes quadratic time.
_DEEP_QUOTATION = ">" * 100
# So do footnote marks inside one another.
_MOST_FOOTNOTE_MARKS = 500
_CELLS_FOR_ANY_TEXT = 5000
_TABLE_RULE = re.compile(r"[\s>|:-]*")
# GitHub shows these tags as text. comrak's own filter for them takes quadratic time.
_SHOWN_AS_TEXT = re.compile(r"<(?=/?(?:title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>])", re.I)


def unsafe_html(markdown: str) -> str:
    """With whatever HTML the text itself holds."""
    extensions, options = comrak.ExtensionOptions(), comrak.RenderOptions()
    extensions.footnotes = markdown.count("[^") <= _MOST_FOOTNOTE_MARKS
    extensions.strikethrough = extensions.tasklist = True
    extensions.alerts = _DEEP_QUOTATION not in markdown
    extensions.autolink = unescape(markdown).count("@") <= _MOST_AT_SIGNS
    extensions.table = "|" in markdown and _most_cells(markdown) <= max(len(markdown), _CELLS_FOR_ANY_TEXT)
    options.unsafe_ = options.hardbreaks = options.github_pre_lang = True
    return _SHOWN_AS_TEXT.sub("&lt;", comrak.render_markdown(markdown, extensions, None, options))


def _most_cells(markdown: str) -> int:
    """Short rows are filled up to the table's width, so a few kilobytes can ask for millions of cells."""
    cells = width = 0
    for line in re.split(r"\r\n|\r|\n", markdown):
        if not line.strip(" \t"):
            width = 0
        elif _TABLE_RULE.fullmatch(line):
            width = max(width, line.count("|") + 1)
        cells += width
    return cells
