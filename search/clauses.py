"""How large a tree may be. OpenSearch refuses a query of over 1,024 clauses, and every engine takes the same ones."""

from search.tree import All, Among, Best, Between, Boost, Either, Field, Node, Term

# The rest is for what a search adds to its plan, such as the conversations to look in, or pairs of words.
MOST_CLAUSES = 900


def clauses_in(node: Node) -> int:
    """At least as many as Lucene counts."""
    match node:
        case Boost():
            return clauses_in(node.node)
        case All():
            return (not node.of) + sum(map(clauses_in, (*node.of, *node.without, *node.bonus)))
        case Either() if tags_of(node):
            return 1
        case Either() | Best():
            return sum(map(clauses_in, node.of)) or 1
        case Among() | Between():  # A column is asked in several ways, and the cheapest answers.
            return 3
    return 1


def tags_of(choice: Either) -> list[str]:
    """Empty unless it is a choice of nothing but tags, which is one clause however many they are."""
    tags = [node.token for node in choice.of if isinstance(node, Term) and node.field is Field.TAGS]
    return tags if len(tags) == len(choice.of) else []
