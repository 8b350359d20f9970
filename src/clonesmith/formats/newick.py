"""Reading a Newick tree as each node's parent."""

from pathlib import Path

from Bio.Phylo.NewickIO import NewickError, parse

from clonesmith.errors import InputError
from clonesmith.formats.text import open_text


def read_newick(path: Path) -> dict[str, str | None]:
    """Each named node's nearest named ancestor, or None. Several trees make a forest."""
    with open_text(path) as text:
        try:
            # Otherwise an inner node named 1 is taken for a support value.
            roots = [tree.root for tree in parse(text, comments_are_confidence=True)]
        except (NewickError, ValueError) as error:
            raise InputError(f"{path} is not a Newick tree ({error}); write it like ((2,3)1)root;") from error
    parents: dict[str, str | None] = {}
    waiting: list[tuple] = [(root, None) for root in reversed(roots)]
    while waiting:
        node, parent = waiting.pop()
        if node.name in parents:
            raise InputError(f"{path} names {node.name!r} twice; give one tree, with each cluster once")
        if node.name:
            parents[node.name] = parent
        waiting += [(child, node.name or parent) for child in reversed(node.clades)]
    return parents
