"""What one page may spend on rendering. The longest real threads need less."""

from archive.rendering.code import Colourer
from archive.text.allowance import Allowance


class Budget:
    def __init__(self) -> None:
        # Characters of comments, mail and commit messages. Past them, a text is cut.
        self.text = Allowance(520_000)
        # Characters of the HTML that Markdown gives, and its tags. Past them, a text is shown as it was typed.
        self.html, self.tags = Allowance(2_000_000), Allowance(40_000)
        # The rules of Jira's markup that are tried in vain. Past them, a ticket's text is shown as it was typed.
        self.jira_markup = Allowance(200_000)
        # Past these, `#12` and `@mira` are not linked.
        self.references = Allowance(5000)
        # Hunks, diffs and earlier wordings. Past this, they are linked and not shown.
        self.diffs = Allowance(6_000_000)
        # Past these, an edit is shown as one removal and one addition.
        self.comparisons = Allowance(1_500_000)
        self.colourer = Colourer()
