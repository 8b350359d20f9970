"""Observed against expected, in pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from clonesmith.formats.genome import CONTIG_SHIFT
from clonesmith.report.tree import draw_tree
from clonesmith.tumour.channels import SBS96
from clonesmith.verify.alleles import FIRST, SECOND
from clonesmith.verify.checks import ratio, segment_balance, segment_depths
from clonesmith.verify.recount import Counts
from clonesmith.verify.spectrum import Spectrum
from clonesmith.verify.truth import Truth

OBSERVED, EXPECTED, FAINT = "#1b9e77", "#24418f", "#9ad6c0"
_CHANGES = {
    "C>A": "#3db5e6",
    "C>G": "#333333",
    "C>T": "#dc3b32",
    "T>A": "#b5b5b5",
    "T>C": "#93c355",
    "T>G": "#e9b4b2",
}
_MOST_POINTS = 4000
_MOST_CLONE_LABELS = 8
_LOWEST_LOGR = -3.0


def overview(truth: Truth, counts: Counts, spectrum: Spectrum) -> Figure:
    """Everything about one sample. The panels have fixed places, since a layout costs as much as the drawing."""
    figure = Figure(figsize=(10.5, 10), layout="none")  # type: ignore[arg-type]

    def grid(top: float, bottom: float, rows: int, columns: int, **spacing: Any) -> Any:
        return figure.add_gridspec(rows, columns, left=0.075, right=0.98, top=top, bottom=bottom, **spacing)

    tree, fractions = grid(0.97, 0.815, 1, 2, width_ratios=[2, 3], wspace=0.14).subplots()
    _tree(tree, truth, counts.sample)
    _cell_fractions(fractions, truth, counts)
    _spectrum(grid(0.735, 0.625, 1, 1).subplots(), spectrum)
    depth, balance = grid(0.57, 0.29, 2, 1, hspace=0.27).subplots(sharex=True)
    segment_axes = grid(0.23, 0.048, 1, 3, wspace=0.28).subplots()
    _logr(depth, segment_axes[0], truth, counts)
    _baf(balance, segment_axes[1], truth, counts)
    _junctions(segment_axes[2], truth, counts)
    return figure


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", y=1, fontweight="bold", fontsize=10)


def _say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, ha="center", color="#68727f", transform=axes.transAxes)
    axes.set(xticks=[], yticks=[])


def _legend(axes: Axes, handles: Sequence[Line2D] | None = None) -> None:
    axes.legend(
        handles=handles,
        loc="lower right",
        bbox_to_anchor=(1, 0.98),
        ncols=3,
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
    )


def _tree(axes: Axes, truth: Truth, sample: str) -> None:
    counts = np.bincount(truth.variants.clones, minlength=len(truth.clones))
    scale = truth.variants.in_truth / max(1, len(truth.variants.places))
    shares = truth.prevalence[sample]
    labels = {
        clone: f"{clone[:24]}: {100 * shares[clone]:.3g}% of cells\n{count * scale:,.0f} variants"
        for clone, count in zip(truth.clones, counts, strict=True)
    }
    if len(labels) > _MOST_CLONE_LABELS:
        largest = sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_CLONE_LABELS]
        labels = {clone: f"{clone[:12]}: {shares[clone]:.0%}" for clone in largest}
    draw_tree(axes, truth.parents, labels)
    _title(axes, f"a  The true tree, at purity {truth.purity(sample):.0%}")


def _cell_fractions(axes: Axes, truth: Truth, counts: Counts) -> None:
    _title(axes, "b  Cancer cell fractions of SNVs")
    tally, variants, purity = counts.alleles.somatic, truth.variants, truth.purity(counts.sample)
    vaf, prevalence = (
        table[counts.substitutions, counts.column] for table in (variants.vaf, variants.prevalence)
    )
    shown = (vaf > 0) & (tally.depth > 0)
    if not shown.any() or not purity:
        return _say(axes, "no SNVs in this sample")
    per_carrier = prevalence[shown] / purity / vaf[shown] / tally.depth[shown]
    draws = max(1, 100_000 // shown.sum())
    drawn = np.random.default_rng(0).binomial(tally.depth[shown], vaf[shown].clip(0, 1), (draws, shown.sum()))
    expected = (drawn * per_carrier).ravel()
    top = max(1.1, np.quantile(expected, 0.998))
    edges = np.linspace(0, top, int(np.clip(1.5 * np.sqrt(shown.sum()), 12, 50)))
    observed = np.minimum(tally.alleles[shown, SECOND] * per_carrier, top)
    axes.stairs(np.histogram(observed, edges)[0], edges, fill=True, color=FAINT, label="observed")
    heights = np.histogram(np.minimum(expected, top), edges)[0] / draws
    axes.plot((edges[1:] + edges[:-1]) / 2, heights, color=EXPECTED, label="expected")
    if len(truth.clones) <= _MOST_CLONE_LABELS:
        shares = truth.prevalence[counts.sample]
        for share in set(shares.values()) - {0}:
            names = ", ".join(clone for clone in shares if shares[clone] == share)
            axes.axvline(share / purity, color="#68727f", linestyle=":", linewidth=0.9)
            at = (share / purity, 1, names[:16])
            axes.text(
                *at, rotation=90, ha="right", va="top", fontsize=8, transform=axes.get_xaxis_transform()
            )
    axes.set(xlabel="Share of cancer cells that carry the SNV, from its reads", ylabel="SNVs", xlim=(0, top))
    axes.set_ylim(top=axes.get_ylim()[1] * 1.2)
    _legend(axes)


def _spectrum(axes: Axes, spectrum: Spectrum) -> None:
    total = spectrum.observed.sum()
    agreement = "" if np.isnan(spectrum.cosine) else f", cosine similarity {spectrum.cosine:.3f}"
    _title(
        axes,
        f"c  Trinucleotide spectrum of {total:,} SNVs{agreement}" if total else "c  Trinucleotide spectrum",
    )
    if not total:
        return _say(axes, "no reference, or no randomly drawn SNVs")
    order = np.argsort([channel[2:5] for channel in SBS96], kind="stable")
    colours = [_CHANGES[SBS96[at][2:5]] for at in order]
    axes.vlines(range(96), 0, spectrum.observed[order] / total, colors=colours, linewidth=5.5)
    axes.plot(
        spectrum.expected[order],
        "o",
        color=EXPECTED,
        markersize=3,
        markeredgecolor="white",
        markeredgewidth=0.4,
        label="expected (bars are observed)",
    )
    axes.set_xticks(np.arange(6) * 16 + 7.5, _CHANGES)
    axes.set(xlim=(-1, 96), ylim=(0, None), ylabel="Share of SNVs")
    axes.tick_params(axis="x", length=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend(axes)


def _along(counts: Counts, places: np.ndarray) -> np.ndarray:
    """The bases of the regions that lie before each place."""
    ends = np.cumsum(counts.depth.lengths)
    steps = np.column_stack([ends - counts.depth.lengths, ends])
    return np.interp(places, np.append(0, counts.depth.pieces), np.append(0, steps))


def _track(axes: Axes, truth: Truth, counts: Counts, observed: np.ndarray, expected: np.ndarray) -> None:
    """Segments' values along the regions, with the contigs marked."""
    starts, ends = (_along(counts, truth.segments[counts.sample][edge]) for edge in ("start", "end"))
    axes.hlines(observed, starts, ends, color=OBSERVED, linewidth=4, zorder=3)
    axes.hlines(expected, starts, ends, color=EXPECTED, linewidth=1.3, zorder=4)
    contigs = np.unique(counts.depth.pieces[:, 0] >> CONTIG_SHIFT)
    total = max(1, counts.depth.lengths.sum())
    edges = np.append(_along(counts, contigs << CONTIG_SHIFT), total)
    wide = np.diff(edges) > total / 80
    axes.vlines(edges[:-1][wide], 0, 1, color="#c5ccd5", linewidth=0.8, transform=axes.get_xaxis_transform())
    names = [truth.contigs.names[contig] for contig in contigs[wide]]
    names = [name.removeprefix("chr") for name in names] if len(names) > 10 else names
    axes.set_xticks(((edges[1:] + edges[:-1]) / 2)[wide], names)
    axes.tick_params(axis="x", length=0)
    axes.set_xlim(0, total)


def _against(axes: Axes, expected: np.ndarray, observed: np.ndarray, weights: np.ndarray, what: str) -> None:
    known = np.isfinite(expected) & np.isfinite(observed)
    if not known.any():
        return _say(axes, "none in this sample")
    sizes = 10 + 50 * np.sqrt(weights[known] / max(1, weights[known].max()))
    axes.scatter(expected[known], observed[known], sizes, OBSERVED, alpha=0.7, linewidths=0, zorder=3)
    low, high = (
        min(expected[known].min(), observed[known].min()),
        max(expected[known].max(), observed[known].max()),
    )
    margin = 0.08 * (high - low) + 0.05
    limits = (low - margin, high + margin)
    axes.plot(limits, limits, color=EXPECTED, linewidth=1)
    axes.set(xlim=limits, ylim=limits, xlabel=f"Expected {what}", ylabel=f"Observed {what}")


def _logr(track: Axes, scatter: Axes, truth: Truth, counts: Counts) -> None:
    segments, depth = truth.segments[counts.sample], counts.depth
    lengths, observed = segment_depths(truth, counts)
    donor, expected = segments["donor_depth"], segments["expected_depth"]
    level = donor * np.nansum(expected * lengths) / max(1, np.nansum(donor * lengths))

    def logr(depths: np.ndarray, levels: np.ndarray) -> np.ndarray:
        return np.log2(np.maximum(ratio(depths, levels), 2**_LOWEST_LOGR))

    bases, due, sizes, middles = (
        np.bincount(depth.bins, values)
        for values in (
            depth.bases,
            level[depth.segments] * depth.lengths,
            depth.lengths,
            _along(counts, depth.pieces.sum(axis=1) // 2) * depth.lengths,
        )
    )
    track.plot(ratio(middles, sizes), logr(bases, due), ".", color=FAINT, markersize=3)
    _track(track, truth, counts, logr(observed, level), logr(expected, level))
    track.set(ylabel="logR", ylim=(min(-0.7, track.get_ylim()[0]), max(0.7, track.get_ylim()[1])))
    _title(track, "d  Depth, against the donor's")
    _legend(
        track,
        [
            Line2D([], [], color=FAINT, marker=".", linestyle="", label="a bin or a site"),
            Line2D([], [], color=OBSERVED, linewidth=4, label="segment, observed"),
            Line2D([], [], color=EXPECTED, linewidth=1.3, label="segment, expected"),
        ],
    )
    _against(scatter, logr(expected, level), logr(observed, level), lengths, "logR")
    _title(scatter, "f  Depth of each segment")


def _baf(track: Axes, scatter: Axes, truth: Truth, counts: Counts) -> None:
    hets = counts.alleles.hets
    observed, expected = segment_balance(truth, counts)
    shown = np.flatnonzero(hets.depth)
    shown = shown[:: len(shown) // _MOST_POINTS + 1]
    shares = hets.alleles[shown, FIRST] / hets.depth[shown]
    track.plot(_along(counts, hets.sites.places[shown]), shares, ".", color=FAINT, markersize=3)
    _track(
        track,
        truth,
        counts,
        observed,
        np.where(truth.segments[counts.sample]["normal_copies"] > 1, expected, np.nan),
    )
    track.set(ylabel="BAF", ylim=(-0.03, 1.03))
    _title(track, "e  Share of reads from haplotype 1, at heterozygous SNVs")
    _against(scatter, expected, observed, np.bincount(counts.het_segments, hets.depth, len(expected)), "BAF")
    _title(scatter, "g  BAF of each segment")


def _junctions(axes: Axes, truth: Truth, counts: Counts) -> None:
    local = counts.crossing + counts.passing
    expected = truth.junctions[counts.sample]["expected_fraction"]
    _against(axes, expected, ratio(counts.crossing, local), local, "share of fragments")
    _title(axes, "h  Support for each junction")
