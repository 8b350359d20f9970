"""The comparisons of a sample's counts with the truth."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clonesmith.formats import intervals
from clonesmith.formats.genome import POSITION_MASK
from clonesmith.tumour.channels import SBS96
from clonesmith.verify.alleles import FIRST, OTHER, SECOND, Tally
from clonesmith.verify.chance import Trials, at_least, at_most, poisson_outside
from clonesmith.verify.recount import Counts, segment_of
from clonesmith.verify.spectrum import Spectrum
from clonesmith.verify.truth import Truth

# Real reads stray this far from theory with nothing wrong. Only what lies beyond is tested against chance.
DEPTH_SLACK = 0.03  # of the expected depth
DEPTH_FLOOR = 0.01  # of the sample's mean depth
VAF_SLACK = 0.03  # of the expected VAF
VAF_FLOOR = 0.001
BAF_SLACK = 0.01
SPECTRUM_SLACK, SPECTRUM_FLOOR = 0.1, 0.002  # of a channel's share, and of all SNVs
VAF_CORRELATION, BAF_CORRELATION = 0.002, 0.01  # between fragments at one site, as in a beta-binomial
MISPLACED_CARRIERS = 0.1
LOST_SUBSTITUTIONS, GAINED_SUBSTITUTIONS = 0.1, 0.01
MISREAD_CORRELATION = 0.1
SEEN_INDELS = 0.3
SEEN_JUNCTIONS = 0.6


@dataclass(frozen=True, slots=True)
class Finding:
    """One kind of test, made on any number of items."""

    name: str
    p_values: np.ndarray  # NaN for an item that could not be tested
    describe: Callable[[int], str]  # an item's observed and expected values, in words


def compare_spectrum(spectrum: Spectrum) -> Finding:
    observed, expected = spectrum.observed, spectrum.expected
    total, slack = np.full(len(SBS96), observed.sum()), SPECTRUM_SLACK * expected + SPECTRUM_FLOOR
    tails = at_most(observed, total, expected - slack), at_least(observed, total, expected + slack)
    return Finding(
        "spectrum",
        np.where(np.isnan(spectrum.cosine), np.nan, 2 * np.minimum(*tails)),
        lambda at: f"{SBS96[at]}: {observed[at]} SNVs, expected {expected[at] * total[at]:.1f}",
    )


def compare(truth: Truth, counts: Counts) -> list[Finding]:
    checks = (_depth, _balance, _purity, _clones, _haplotypes, _carriers, _substitutions, _indels, _junctions)
    return [check(truth, counts) for check in checks]


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where there is nothing to divide by."""
    return np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom > 0)


def segment_depths(truth: Truth, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's bases inside the regions, and its mean depth there."""
    depth, count = counts.depth, len(truth.segments[counts.sample])
    lengths = np.bincount(depth.segments, depth.lengths, count)
    return lengths, ratio(np.bincount(depth.segments, depth.bases, count), lengths)


def segment_balance(truth: Truth, counts: Counts) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's observed and expected share of fragments from haplotype 1."""
    segments, hets = truth.segments[counts.sample], counts.alleles.hets
    first, both = (
        np.bincount(counts.het_segments, n, len(segments)) for n in (hets.alleles[:, FIRST], hets.depth)
    )
    return ratio(first, both), ratio(segments["hap1"], segments["hap1"] + segments["hap2"])


def clone_vafs(truth: Truth, counts: Counts, groups: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The observed and expected VAF of each group of substitutions."""
    tally = counts.alleles.somatic
    expected = tally.depth * truth.variants.vaf[counts.substitutions, counts.column]
    depth = np.bincount(groups, tally.depth, count)
    seen, due = (np.bincount(groups, n, count) for n in (tally.alleles[:, SECOND], expected))
    return ratio(seen, depth), ratio(due, depth)


def _error_rate(counts: Counts) -> float:
    """The share of bases that show neither allele: twice the mean chance of misreading one as the other."""
    tallies = (counts.alleles.somatic.alleles, counts.alleles.hets.alleles)
    return sum(tally[:, OTHER].sum() for tally in tallies) / max(1, sum(tally.sum() for tally in tallies))


def _near_edges(truth: Truth, counts: Counts) -> np.ndarray:
    """Where fragments from one segment reach into the next."""
    starts = truth.segments[counts.sample]["start"]
    reach = int(0.6 * counts.fragment_length)
    edges = starts[starts & POSITION_MASK > 0]
    return intervals.merge(np.column_stack([edges - reach, edges + reach]))


def _segment_name(truth: Truth, counts: Counts, row: int) -> str:
    segment = truth.segments[counts.sample][row]
    return truth.contigs.region_text(int(segment["start"]), int(segment["end"]))


def _variant_name(truth: Truth, row: int) -> str:
    variants = truth.variants
    return (
        f"{truth.contigs.position_text(int(variants.places[row]))} {variants.refs[row]}>{variants.alts[row]}"
    )


def _depth(truth: Truth, counts: Counts) -> Finding:
    segments = truth.segments[counts.sample]
    expected = segments["expected_depth"]
    lengths, observed = segment_depths(truth, counts)
    known = np.nan_to_num(expected)
    mean = known @ lengths / max(lengths.sum(), 1)
    # Near an edge, up to half of the bases come from the other side, whose depth may be anything.
    near = intervals.intersect(truth.regions, _near_edges(truth, counts))
    before = np.append(0, np.cumsum(near[:, 1] - near[:, 0]))
    steps = np.append(0, near.ravel()), np.append(0, np.column_stack([before[:-1], before[1:]]).ravel())
    near_bases = np.interp(segments["end"], *steps) - np.interp(segments["start"], *steps)
    mixed = np.maximum(ratio(near_bases / 2, lengths), 0) * np.where(lengths < counts.fragment_length, 2, 1)
    beside = np.maximum.reduce([np.roll(known, 1), np.roll(known, -1), known, np.full(len(known), mean)])
    slack = DEPTH_SLACK * expected + DEPTH_FLOOR * mean
    low, high = np.maximum(expected * (1 - mixed) - slack, 0), expected + mixed * beside + slack
    per_depth = lengths / np.clip(2 * lengths, 1, counts.fragment_bases)  # independent fragments
    return Finding(
        "depth",
        poisson_outside(observed * per_depth, low * per_depth, high * per_depth),
        lambda row: (
            f"{_segment_name(truth, counts, row)}: {observed[row]:.1f}x, expected {expected[row]:.1f}x"
        ),
    )


def _trials(
    tally: Tally,
    allele: int,
    usable: np.ndarray,
    bounds: tuple[np.ndarray, np.ndarray],
    inflation: np.ndarray,
) -> Trials:
    return Trials(tally.depth * usable, tally.alleles[:, allele] * usable, *bounds, inflation)


def _inflation(tally: Tally, grouping: int, correlation: float) -> np.ndarray:
    return tally.crowding[grouping] / np.maximum(tally.depth, 1) + correlation * tally.depth


def _bounds(share: np.ndarray, slack: np.ndarray | float, errors: float) -> tuple[np.ndarray, np.ndarray]:
    return share - slack - 2 * errors * share, share + slack + 2 * errors * (1 - share)


def _balance(truth: Truth, counts: Counts) -> Finding:
    hets = counts.alleles.hets
    observed, expected = segment_balance(truth, counts)
    shares = expected[counts.het_segments]
    usable = ~np.isnan(shares) & ~intervals.contains(_near_edges(truth, counts), hets.sites.places)
    bounds = _bounds(np.nan_to_num(shares), BAF_SLACK, _error_rate(counts))
    trials = _trials(hets, FIRST, usable, bounds, _inflation(hets, 0, BAF_CORRELATION))
    return Finding(
        "allele balance",
        trials.pooled(counts.het_segments, len(expected)),
        lambda row: (
            f"{_segment_name(truth, counts, row)}: {observed[row]:.1%} from haplotype 1, "
            f"expected {expected[row]:.1%}"
        ),
    )


def _vafs(truth: Truth, counts: Counts, name: str, labels: list[str], grouping: int) -> Finding:
    tally, vaf = counts.alleles.somatic, truth.variants.vaf[counts.substitutions, counts.column]
    groups = truth.variants.clones[counts.substitutions] * (grouping == 0)
    usable = ~intervals.contains(_near_edges(truth, counts), tally.sites.places)
    bounds = _bounds(vaf, VAF_SLACK * vaf + VAF_FLOOR, _error_rate(counts))
    trials = _trials(tally, SECOND, usable, bounds, _inflation(tally, grouping, VAF_CORRELATION))
    observed, expected = clone_vafs(truth, counts, groups, len(labels))
    return Finding(
        name,
        trials.pooled(groups, len(labels)),
        lambda group: f"{labels[group]}: mean VAF {observed[group]:.1%}, expected {expected[group]:.1%}",
    )


def _purity(truth: Truth, counts: Counts) -> Finding:
    return _vafs(truth, counts, "purity", ["all substitutions"], 1)


def _clones(truth: Truth, counts: Counts) -> Finding:
    return _vafs(truth, counts, "clones", [f"clone {name}" for name in truth.clones], 0)


def _haplotypes(truth: Truth, counts: Counts) -> Finding:
    """Few fragments may carry a somatic allele beside the other haplotype's germline alleles."""
    variants, rows, linked = truth.variants, counts.substitutions, counts.alleles.linked
    tally, clones = counts.alleles.somatic, variants.clones[rows]
    wrong = linked[np.arange(len(rows)), 2 - variants.haplotypes[rows], SECOND]
    errors, vaf = _error_rate(counts), variants.vaf[rows, counts.column]
    allowed = (MISPLACED_CARRIERS + 2 * errors) * vaf + 2 * errors + VAF_FLOOR
    trials = Trials(
        linked.sum(axis=(1, 2)) * (vaf > 0),
        wrong * (vaf > 0),
        0 * vaf,
        allowed,
        _inflation(tally, 1, VAF_CORRELATION),
    )
    segments = truth.segments[counts.sample]
    groupings = [(clones, len(truth.clones)), (segment_of(segments, tally.sites.places), len(segments))]
    astray, carriers = (
        np.concatenate([np.bincount(groups, values, count) for groups, count in groupings])
        for values in (wrong, linked[:, :, SECOND].sum(axis=1))
    )

    def describe(item: int) -> str:
        segment = item - len(truth.clones)
        name = f"clone {truth.clones[item]}" if segment < 0 else _segment_name(truth, counts, segment)
        return f"{name}: {astray[item]:,.0f} of {carriers[item]:,.0f} phased carriers on the other haplotype"

    return Finding(
        "haplotypes", np.concatenate([trials.excess(*grouping) for grouping in groupings]), describe
    )


def _carriers(truth: Truth, counts: Counts) -> Finding:
    """Only misreading parts the reads from the written counts, so this has power even with few fragments."""
    variants, rows, tally = truth.variants, counts.substitutions, counts.alleles.somatic
    written = np.column_stack(
        [table[rows, counts.column] for table in (variants.ref_written, variants.alt_written)]
    )
    surplus = tally.alleles[:, [FIRST, SECOND]] - written
    clones, errors, sides = variants.clones[rows], _error_rate(counts), []
    for source, rate in (
        (SECOND, LOST_SUBSTITUTIONS + 4 * errors),
        (FIRST, GAINED_SUBSTITUTIONS + 2 * errors),
    ):
        changed, rates = (
            np.minimum(-surplus[:, source], surplus[:, 1 - source]).clip(0),
            np.full(len(rows), rate),
        )
        trials = Trials(
            written[:, source], changed, rates, rates, 1 + MISREAD_CORRELATION * written[:, source]
        )
        sides.append(trials.excess(clones, len(truth.clones)))
    seen, due = (np.bincount(clones, n[:, SECOND], len(truth.clones)) for n in (tally.alleles, written))
    return Finding(
        "carriers",
        2 * np.fmin(*sides),
        lambda clone: f"clone {truth.clones[clone]}: {seen[clone]:,.0f} carriers, {due[clone]:,.0f} written",
    )


def _substitutions(truth: Truth, counts: Counts) -> Finding:
    """Fragments that were given a variant must not show the reference in its place."""
    variants, rows, alleles = truth.variants, counts.substitutions, counts.alleles.somatic.alleles
    written = variants.alt_written[rows, counts.column]
    reverted = alleles[:, FIRST] - variants.ref_written[rows, counts.column]
    reverted -= counts.alleles.somatic.beside_gaps  # in a repeat, an aligner may put the new base in the gap
    kept = np.maximum(written - reverted, alleles[:, SECOND])
    p_values = at_most(kept, written, 1 - LOST_SUBSTITUTIONS - 10 * _error_rate(counts))
    return Finding(
        "substitutions",
        np.where(written > 0, p_values, np.nan),
        lambda at: (
            f"{_variant_name(truth, rows[at])}: {alleles[at, SECOND]} carriers, {written[at]:.0f} written"
        ),
    )


def _indels(truth: Truth, counts: Counts) -> Finding:
    """Each indel counts for at most 10 fragments, since a long repeat can hide one from every read."""
    written = truth.variants.alt_written[counts.indels, counts.column]
    weight, clones = 10 / np.maximum(written, 10), truth.variants.clones[counts.indels]
    found = np.minimum(counts.indel_fragments, written)
    seen, due, weighted_seen, weighted_due = (
        np.bincount(clones, values, len(truth.clones))
        for values in (counts.indel_fragments, written, found * weight, written * weight)
    )
    return Finding(
        "indels",
        np.where(due > 0, at_most(weighted_seen, weighted_due, SEEN_INDELS), np.nan),
        lambda clone: (
            f"clone {truth.clones[clone]}: {seen[clone]:.0f} gapped fragments, {due[clone]:.0f} written"
        ),
    )


def _junctions(truth: Truth, counts: Counts) -> Finding:
    """Fragments must show a junction as often as the truth says, and as its expected fraction implies."""
    junctions = truth.junctions[counts.sample]
    written, fraction = junctions["support"], junctions["expected_fraction"]
    # A pair that spans a small event looks normal, so only the reads that cross it tell.
    small = np.abs(junctions["place1"] - junctions["place2"]) < 2 * counts.fragment_length
    sequenced = min(1, counts.fragment_bases / counts.fragment_length)
    visible = SEEN_JUNCTIONS * np.where(small, 0.7 * sequenced, 1)
    local = counts.crossing + counts.passing
    p_values = np.minimum(
        at_most(counts.crossing, written, visible), at_most(counts.crossing, local, 0.7 * visible * fraction)
    )

    def describe(row: int) -> str:
        junction = junctions[row]
        ends = (truth.contigs.position_text(int(junction[end])) for end in ("place1", "place2"))
        return (
            f"{junction['type']} {' to '.join(ends)}: {counts.crossing[row]} fragments, {written[row]} written, "
            f"{fraction[row] * local[row]:.0f} expected"
        )

    return Finding("junctions", np.where(fraction > 0, 2 * p_values, np.nan), describe)
