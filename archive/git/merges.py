"""The merges that brought each commit into a branch."""

from collections.abc import Iterator
from dataclasses import dataclass

from archive.git.program import Git

# A pull request, the branch that it went to, and a merge that took that further.
MOST_MERGES = 3


@dataclass(slots=True)
class Node:
    sha: str
    parents: list[str]
    # The committer's date, in seconds since 1970.
    committed: int


@dataclass(slots=True)
class Arrival:
    node: Node
    # The innermost first. Empty for a commit that was made on the branch itself.
    merges: tuple[str, ...]
    # The commit on the branch itself with which it came. That may be its own.
    came_with: Node


def graph_of(git: Git, revisions: list[str]) -> dict[str, Node]:
    """`revisions` are as `git rev-list` takes them. One that the repository lacks is passed over."""
    listing = git.run("rev-list", "--timestamp", "--parents", "--ignore-missing", "--stdin", given="\n".join(revisions))
    lines = map(str.split, listing.splitlines())
    return {sha: Node(sha, parents, int(seconds)) for seconds, sha, *parents in lines}


def arrivals(graph: dict[str, Node], tip: str) -> Iterator[Arrival]:
    """The commits of the graph that lead to the tip, each after its parents. They are taken out of the graph.

    A merge brings in what its other parents have and its first parent has not. So the first parent is visited first.
    """
    waiting: list[tuple[str, tuple[str, ...], Node | None] | Arrival] = [(tip, (), None)]
    while waiting:
        if isinstance(step := waiting.pop(), Arrival):
            yield step
            continue
        sha, merges, came_with = step
        if node := graph.pop(sha, None):
            waiting.append(Arrival(node, merges, came_with or node))
            waiting += [(side, (sha, *merges)[:MOST_MERGES], came_with or node) for side in node.parents[:0:-1]]
            waiting += [(first, merges, came_with) for first in node.parents[:1]]
