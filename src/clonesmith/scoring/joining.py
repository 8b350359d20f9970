"""A method's own results, put in the order of the truth's calls."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from clonesmith.errors import InputError, UsageError
from clonesmith.formats.contigs import key_for
from clonesmith.formats.reconstructions import Reconstruction
from clonesmith.formats.vcf_lines import ALT, CHROM, ID, POS, REF, read_header, read_records
from clonesmith.scoring.answers import Answer, Composition, Site, Truth, count_lineages, prune

log = logging.getLogger(__name__)

LEFT_OUT = "left out"
MOST_SOFT_CALLS = 20_000  # unasked, 2B should not take minutes
_SPELLING = re.compile(r"(.+?)[:_-](\d+)(?:[:_-]([ACGTN]+)[:_>/-]([ACGTN]+))?", re.IGNORECASE)


def join(
    truth: Truth, result: Reconstruction, *, purity: float | Mapping[str, float] | None = None
) -> Answer:
    """Match mutations to the truth's calls. Calls that the method left out form a cluster at prevalence 0.

    CCFs become prevalences by `purity`, which then also answers 1A. Without it the true purity is used.
    """
    if truth.real is None:
        raise InputError(f"{result.source} needs a truth with a scoring VCF, to match its mutations; add it")
    rows = _match(truth, result)
    labels = [None if row < 0 else result.clusters[row] for row in rows.tolist()]
    used = dict.fromkeys(label for label in labels if label is not None)
    if not used:
        raise InputError(
            f"{result.source} places none of the truth's calls; check that it is for this tumour, and that "
            "its mutations are named like chr1:123:A:T, chr1:123, chr1_123 or by their VCF ID"
        )
    names, parents = prune(result.parents or dict.fromkeys(used), used)
    if len(names) < len(used):
        raise InputError(f"{result.source}: cluster {min(used.keys() - names)} is not in the tree; add it")
    number: dict[str | None, int] = {name: index for index, name in enumerate(names)}
    clusters = np.array([number.get(label, len(names)) for label in labels])
    left_out = labels.count(None)
    answer = Answer(_compositions(truth, result, names, np.bincount(clusters), purity), clusters)
    answer.names = names + [LEFT_OUT] * bool(left_out)
    if result.parents is not None:
        answer.parents = np.append(parents, -1) if left_out else parents
    if result.memberships is not None and len(rows) > MOST_SOFT_CALLS:
        log.info(
            "2B is skipped above %d calls; to score it, give the probabilities as 2B.txt", MOST_SOFT_CALLS
        )
    elif result.memberships is not None and result.parents is None:
        answer.coclustering = _memberships(result.memberships, rows)
    unknown = len(result.mutations) - int((rows >= 0).sum())
    answer.mutations = {"joined": len(rows) - left_out, "left_out": left_out, "not_in_truth": unknown}
    return answer


def _memberships(likelihoods: np.ndarray, rows: np.ndarray) -> np.ndarray:
    joined = likelihoods[rows] * (rows >= 0)[:, None]
    joined = np.column_stack([joined, joined.sum(axis=1) == 0])
    return joined / joined.sum(axis=1, keepdims=True)


def _read_sites(path: Path) -> list[Site]:
    return [Site(f[CHROM], int(f[POS]), f[REF], f[ALT], f[ID]) for _, f in read_records(path)]


def _match(truth: Truth, result: Reconstruction) -> np.ndarray:
    """For each call, the row of its mutation in the result, or -1."""
    sites = _read_sites(truth.sites) if isinstance(truth.sites, Path) else truth.sites
    exact = {f"{contig}:{position}:{ref}:{alt}": n for n, (contig, position, ref, alt, _) in enumerate(sites)}
    rows = np.full(len(sites), -1)
    others = []
    for row, mutation in enumerate(result.mutations):
        if (call := exact.get(mutation)) is None:
            others.append(row)
        else:
            rows[call] = row
    if not others:
        return rows

    key = key_for({site.contig for site in sites})
    at: dict[tuple[str, int], list[int]] = {}
    for call, site in enumerate(sites):
        at.setdefault((key(site.contig), site.position), []).append(call)
    named = {site.name: site for site in sites if site.name != "."}
    for row in others:
        mutation = result.mutations[row]
        if mutation in named:
            contig, position, ref, alt, _ = named[mutation]
        elif match := _SPELLING.fullmatch(mutation):
            contig, position, ref, alt = match[1], int(match[2]), match[3], match[4]
        else:
            continue
        for call in at.get((key(contig), position), ()):
            site = sites[call]
            if rows[call] < 0 and (not ref or (site.ref + site.alt).upper() == (ref + alt).upper()):
                rows[call] = row
                break
    return rows


def _compositions(
    truth: Truth,
    result: Reconstruction,
    names: Sequence[str],
    counts: np.ndarray,
    purity: float | Mapping[str, float] | None,
) -> dict[str, Composition]:
    given = _given_purities(list(truth.samples), purity)
    theirs = _match_samples(truth, result)
    compositions = {}
    for sample, known in truth.samples.items():
        part = compositions[sample] = Composition(given.get(sample))
        if not result.levels and len(truth.samples) == 1:
            part.lineages = len(names)
        if sample not in theirs:
            continue
        if part.purity is None and result.purities is not None:
            part.purity = result.purities[theirs[sample]]
        levels = result.levels[theirs[sample]]
        if absent := set(names) - levels.keys():
            raise InputError(
                f"{result.source}: cluster {min(absent)} has no CCF in {theirs[sample]!r}; add it"
            )
        shares = np.array([levels[name] for name in names] + [0.0] * (len(counts) - len(names)))
        cancer = known.purity if part.purity is None else part.purity
        whole = 1.0 if result.levels_are_ccf or cancer is None else cancer
        part.lineages = count_lineages(shares, whole, len(truth.samples))
        if not result.levels_are_ccf:
            part.counts, part.prevalences = counts, shares.clip(0, 1)
        elif cancer is not None:
            part.counts, part.prevalences = counts, (shares * cancer).clip(0, 1)
    return compositions


def _given_purities(
    samples: Sequence[str], purity: float | Mapping[str, float] | None
) -> Mapping[str, float]:
    if purity is None:
        return {}
    if len(samples) == 1:
        values = list(purity.values()) if isinstance(purity, Mapping) else [purity]
        if len(values) != 1:
            raise UsageError("the truth has one sample; give --purity once")
        return {samples[0]: values[0]}
    if not isinstance(purity, Mapping) or purity.keys() != set(samples):
        raise UsageError(f"give --purity SAMPLE=VALUE for each of {', '.join(samples)}")
    return purity


def _match_samples(truth: Truth, result: Reconstruction) -> dict[str, str]:
    """The method's name for each of the truth's samples that it has."""
    ours, theirs = list(truth.samples), list(result.levels)
    if len(ours) == len(theirs) == 1:
        return {ours[0]: theirs[0]}
    if len(ours) == len(theirs) and theirs[0] == "#0":  # unnamed, so in the order of the VCF's columns
        columns = read_header(truth.sites).samples if isinstance(truth.sites, Path) else ours
        return dict(zip(columns, theirs, strict=False))
    matched = {}
    for name in theirs:
        # DPClust puts the donor's name before the sample's.
        endings = [sample for sample in ours if sample and name.casefold().endswith(sample.casefold())]
        if not endings or max(endings, key=len) in matched:
            expected = f"the samples {', '.join(ours)}" if len(ours) > 1 else "one sample"
            raise InputError(
                f"{result.source} has the samples {', '.join(map(repr, theirs))}, but the truth has "
                f"{expected}; use the same names"
            )
        matched[max(endings, key=len)] = name
    return matched
