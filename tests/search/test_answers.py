"""Which comment of a thread is shown first, and which of two threads leads."""

import pytest

from archive.demo.github import Backup
from archive.queries import results
from tests.helpers import REPO, found_in, hits, load

pytestmark = pytest.mark.django_db


def first_hit(query):
    return results.search(query, close=True).results[0].hits[0].item.author


def test_the_answer_comes_before_the_question_its_quotation_the_title_and_a_bot():
    answer = "Brass would corrode in this oil, so the burner has to be steel, whatever that costs us in the end."
    thread = (
        Backup(REPO, 7, "Steel burner", "mira", "2024-01-01", "A steel burner.")
        .comment("2024-01-02", "otto", "Why not brass for the burner?", 1)
        .comment("2024-01-03", "ada", answer, 2)
        .comment("2024-01-04", "gwen", f"> {answer}\n\nGood point about the burner.", 3)
        .comment("2024-01-05", "lamp-ci[bot]", "steel burner: brass corrode oil", 4)
    )
    load(*found_in(thread.file()))
    assert first_hit("why is the steel burner not brass?") == "ada"
    assert first_hit("brass corrodes steel burner") == "ada"
    assert first_hit("why not brass for the burner") == "ada"


def test_asked_why_the_pull_request_that_acted_on_an_issue_leads():
    issue = Backup(REPO, 8, "Drop the soot tests", "mira", "2024-01-01", "The soot tests are slow.", is_issue=True)
    pull = Backup(REPO, 9, "Remove the soot tests", "ada", "2024-02-01", "We drop what nobody reads. See #8.")
    load(*found_in(issue.event("2024-06-01", "mira", "closed").file()))
    load(*found_in(pull.merge("2024-02-02", "ada", "a" * 40).file()))
    assert hits("why did we drop the soot tests", close=True) == [9, 8]
    assert hits("why are the soot tests slow", close=True)[0] == 8
