"""A clone tree, drawn from its roots on the left to its leaves on the right."""

from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

MOST_LABELS = 40
COLOUR = "#2f6fb0"


def draw_tree(axes: Axes, parents: Mapping[str, str | None], labels: Mapping[str, str]) -> None:
    """Draw the tree, whose roots have the parent None, and write `labels` beside their nodes.

    A tree too large to label whole keeps the labels nearest its roots that have room.
    """
    places = _layout(parents)
    axes.set_axis_off()
    if not places:
        return
    crowded = len(places) > MOST_LABELS
    edges = []
    for node, (x, y) in places.items():
        parent = parents[node]
        from_x, from_y = (-0.4, y) if parent is None else places[parent]
        edges.append([(from_x, from_y), (from_x, y), (x, y)])
    axes.add_collection(LineCollection(edges, colors="#8793a1", linewidths=0.5 if crowded else 1.4))
    xs, ys = zip(*places.values(), strict=True)
    axes.scatter(xs, ys, s=max(2, min(70, 2000 / len(places))), color=COLOUR, zorder=2, linewidths=0)
    width, height = max(xs) + 1, max(ys) + 1
    axes.set_xlim(-0.5, width - 1 + max(0.8, 0.15 * width))
    axes.set_ylim(height - 0.5, -0.5 - 0.08 * height)
    written: list[tuple[float, float]] = []
    for node in sorted(places.keys() & labels.keys(), key=places.__getitem__):
        x, y = places[node]
        if crowded and any(abs(x - u) < width / 5 and abs(y - v) < height / 12 for u, v in written):
            continue
        written.append((x, y))
        below = not crowded and width > 4 and x % 2 == 1  # neighbours in a long chain take turns
        axes.annotate(
            labels[node],
            (x, y),
            xytext=(4, -5 if below else 5),
            textcoords="offset points",
            va="top" if below else "bottom",
            fontsize=8 if len(places) <= 12 else 6,
        )


def _layout(parents: Mapping[str, str | None]) -> dict[str, tuple[float, float]]:
    """Each node's depth and row: a row for each leaf, and a parent midway between its children."""
    children: dict[str | None, list[str]] = {}
    for node, parent in parents.items():
        children.setdefault(parent, []).append(node)
    depths: dict[str, int] = {}
    waiting = [(root, 0) for root in reversed(children.get(None, []))]
    while waiting:
        node, depth = waiting.pop()
        depths[node] = depth
        waiting += [(child, depth + 1) for child in reversed(children.get(node, []))]
    rows = {leaf: float(row) for row, leaf in enumerate(node for node in depths if node not in children)}
    for node in reversed(depths):
        if node in children:
            rows[node] = (rows[children[node][0]] + rows[children[node][-1]]) / 2
    return {node: (depth, rows[node]) for node, depth in depths.items()}
