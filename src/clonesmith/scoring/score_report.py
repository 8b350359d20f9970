"""The page that shows why a reconstruction scored as it did."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from clonesmith.report.page import Section, Table, write_report
from clonesmith.report.tree import COLOUR, draw_tree
from clonesmith.scoring.answers import Answer, Composition, Truth

MOST_CLUSTERS = 20  # shown in a table; the smallest are pooled
PREDICTED_COLOUR = "#d9772b"


def write_reconstruction_report(path: Path, truth: Truth, answer: Answer, scores: list[list[str]]) -> None:
    """Write the scores (header first), both trees, the table of clusters, and the prevalences."""
    sections = [Section("Scores", table=Table(scores[0], scores[1:]))]
    if truth.parents is not None or answer.parents is not None:
        sections.append(_trees(truth, answer))
    if truth.clusters is not None and answer.clusters is not None:
        sections.append(_confusion(truth, answer))
    for sample, known in truth.samples.items():
        sections += _prevalences(sample, known, answer.samples.get(sample, Composition()))
    summary = (
        "Each score runs from 0 to 1, where 1 is perfect. The worse of two trivial answers (one cluster, "
        "or every SNV apart) scores about 0 on clusters, but 0.5 on the tree."
    )
    if answer.mutations:
        summary += (
            " The method placed {joined:,} calls and left out {left_out:,}; "
            "{not_in_truth:,} of its mutations are not among the calls."
        ).format(**answer.mutations)
    write_report(path, "Reconstruction scores", summary, sections)


def _names(side: Answer, clusters: int) -> list[str]:
    return list(side.names) or [str(number) for number in range(1, clusters + 1)]


def _trees(truth: Truth, answer: Answer) -> Section:
    figure = Figure(figsize=(9, 3.2))
    for axes, side, title in zip(figure.subplots(1, 2), (truth, answer), ("True", "Predicted"), strict=True):
        axes.set_title(title if side.parents is not None else f"{title}: no tree")
        parents = [] if side.parents is None else side.parents.tolist()
        names = _names(side, len(parents))
        if side.clusters is not None:
            sizes = np.bincount(side.clusters).tolist()
            names = [f"{name}\n{size:,} SNVs" for name, size in zip(names, sizes, strict=False)]
        draw_tree(
            axes,
            {str(node): None if parent < 0 else str(parent) for node, parent in enumerate(parents)},
            {str(node): name for node, name in enumerate(names)},
        )
    text = "3A asks of each pair of SNVs whether they share a cluster, one comes first, or they are cousins."
    return Section("Trees", text, figure)


def _pool(labels: np.ndarray, side: Answer) -> tuple[np.ndarray, list[str]]:
    sizes = np.bincount(labels)
    names = _names(side, len(sizes))
    if len(sizes) <= MOST_CLUSTERS:
        return labels, names
    largest = np.sort(np.argsort(-sizes, kind="stable")[: MOST_CLUSTERS - 1])
    pooled = np.full(len(sizes), len(largest))
    pooled[largest] = np.arange(len(largest))
    return pooled[labels], [*(names[cluster] for cluster in largest), f"{len(sizes) - len(largest):,} others"]


def _confusion(truth: Truth, answer: Answer) -> Section:
    assert truth.real is not None and truth.clusters is not None and answer.clusters is not None
    real_rows, row_names = _pool(truth.clusters, truth)
    columns, column_names = _pool(answer.clusters, answer)
    rows = np.full(len(truth.real), len(row_names))
    rows[truth.real] = real_rows
    row_names += ["false positives"] * (not truth.real.all())
    counts = np.zeros((len(row_names), len(column_names)), dtype=int)
    np.add.at(counts, (rows, columns), 1)
    return Section(
        "True against predicted clusters",
        "SNVs in each true cluster (rows) and predicted cluster (columns). A row spread over columns is a "
        "split; a column spread over rows is a merge. False positives count only in 1C and cF.",
        table=Table(
            ["true", *column_names],
            [[name, *row] for name, row in zip(row_names, counts.tolist(), strict=True)],
        ),
    )


def _prevalences(sample: str, truth: Composition, answer: Composition) -> list[Section]:
    figure = Figure(figsize=(7, 2.8))
    axes = figure.subplots()
    rows: list[Sequence[object]] = []
    for side, title, colour, width in (
        (truth, "true", COLOUR, 4),
        (answer, "predicted", PREDICTED_COLOUR, 1.8),
    ):
        largest = ""
        if side.counts is not None and side.prevalences is not None:
            order = np.argsort(-side.prevalences, kind="stable")
            edges = np.append(0, side.counts[order].cumsum())
            axes.stairs(
                side.prevalences[order], edges, baseline=None, label=title, color=colour, linewidth=width
            )
            shown = [f"{side.prevalences[row]:.3f} ({side.counts[row]:,})" for row in order[:MOST_CLUSTERS]]
            largest = ", ".join(shown + ["..."] * (len(order) > MOST_CLUSTERS))
        rows.append(
            [title, *("" if value is None else value for value in (side.purity, side.lineages)), largest]
        )
    if not axes.patches:
        return []
    axes.set(xlabel="SNVs, by falling prevalence", ylabel="Share of all cells", ylim=(-0.03, 1.03))
    axes.legend(frameon=False)
    table = Table(["", "purity", "lineages", "prevalence (SNVs)"], rows)
    text = "1C falls with the area between the two lines; cF compares the widths of their first steps."
    return [Section(f"Prevalences in {sample}" if sample else "Prevalences", text, figure, table)]
