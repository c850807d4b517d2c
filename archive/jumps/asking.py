"""Asks `why` about the lines that were named in the search box."""

from archive.jumps.lines import BlamedLines, LinesOfCode
from archive.why import archived
from archive.why.asking import Asked
from archive.why.history import Described
from archive.why.places import LONGEST_TEXT
from archive.why.question import MOST_CHANGES, MOST_NAMES, Change, Line, Question, digests_above


def ask_about(named: BlamedLines | LinesOfCode) -> Asked:
    if isinstance(named, LinesOfCode):
        return archived.ask_the_archive(named.place, named.repository.name, named.ref)
    paths = [line.path for line in named.lines if line.path]
    commits = {}
    for sha, path in list({line.sha: line.path for line in named.lines}.items())[:MOST_CHANGES]:
        row = next(iter(named.repository.commits.named(sha)), None)
        commits[sha] = archived.described(row) if row else Described(Change(sha=sha), "", "")
        commits[sha].change.path = path[:LONGEST_TEXT]
        paths += row.paths[:10] if row and not path else ()
    texts = [line.text[:LONGEST_TEXT] for line in named.lines]
    question = Question(
        repositories=[named.repository.name],
        is_sure_of_repository=True,
        paths=[path[:LONGEST_TEXT] for path in dict.fromkeys(paths)][:MOST_NAMES],
        lines=[Line(text=text, above=digests_above(texts, at)) for at, text in enumerate(texts) if text],
        changes=[one.change for one in commits.values()],
    )
    return Asked(question, {one.change.sha: one for one in commits.values()}, [])
