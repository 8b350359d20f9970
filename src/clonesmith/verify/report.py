"""The page that shows a verification."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from clonesmith.report.page import Section, Table, write_report
from clonesmith.verify.checks import clone_vafs
from clonesmith.verify.figures import overview
from clonesmith.verify.recount import Counts
from clonesmith.verify.spectrum import Spectrum
from clonesmith.verify.truth import Truth
from clonesmith.verify.verdict import FALSE_ALARM, Verdict

_MOST_FIGURES = 12
_MOST_ROWS = 25
_PANELS = (
    "Green is counted from the reads, and blue is what the truth predicts. In b, each clone's SNVs scatter "
    "round its dotted line, and beyond 1, because reads are a sample. In d, logR is the log2 of relative depth: "
    "a gain raises it and a loss lowers it. Either moves the B-allele frequency (BAF, in e) from 0.5. "
    "In f to h, points near the line agree; larger ones rest on "
    "more reads."
)


def write_verification(
    path: Path, truth: Truth, samples: Sequence[Counts], spectrum: Spectrum, verdict: Verdict
) -> None:
    """Write the page, and beside it each tumour sample's figure as report.<sample>.png."""
    failing = {check.sample for check in verdict.failures}
    tumours = [counts for counts in samples if counts.sample in truth.prevalence]
    drawn = sorted(tumours, key=lambda counts: counts.sample not in failing)[:_MOST_FIGURES]
    header, *rows = verdict.table()
    notes = [
        *verdict.notes,
        *([f"Only {len(drawn)} samples are drawn."] if len(drawn) < len(tumours) else []),
    ]
    method = (
        "Each check tests many items (segments, clones, variants or junctions) and shows the one that agrees "
        "least. It fails only if that is beyond both chance and the usual biases of real reads; fewer than 1 "
        f"sound tumour in {1 / FALSE_ALARM:,.0f} should fail."
    )
    checks = Section("Checks", " ".join([method, *notes]), table=Table(header, rows))
    pictures = [
        Section(
            f"Sample {counts.sample}, at {counts.depth.bases.sum() / max(1, counts.depth.lengths.sum()):.1f}x",
            _PANELS if counts is drawn[0] else "",
            overview(truth, counts, spectrum),
            png_name=f"report.{counts.sample}.png",
        )
        for counts in drawn
    ]
    details = [section for counts in drawn for section in (_clones(truth, counts), _junctions(truth, counts))]
    sections = [*pictures, checks] if verdict.passed else [checks, *pictures]
    title = "The reads agree with the truth" if verdict.passed else "The reads disagree with the truth"
    write_report(
        path, title, _summary(truth, verdict), sections + [s for s in details if s.table and s.table.rows]
    )


def _summary(truth: Truth, verdict: Verdict) -> str:
    names = " and ".join(", ".join(path.name for path in truth.run.files.values()).rsplit(", ", 1))
    made = sum(bool(check.tested) for check in verdict.checks)
    failed = ", ".join(dict.fromkeys(check.name for check in verdict.failures))
    outcome = (
        f"{len(verdict.failures)} of {made} checks fail: {failed}." if failed else f"All {made} checks pass."
    )
    return (
        f"The reads in {names} were counted afresh and compared with the simulation's truth files. {outcome}"
    )


def _shown(count: int, what: str) -> str:
    return f" These are the {_MOST_ROWS} {what} of {count:,}." if count > _MOST_ROWS else ""


def _percent(share: float) -> str:
    return "" if np.isnan(share) else f"{share:.1%}"


def _clones(truth: Truth, counts: Counts) -> Section:
    clones, prevalence = truth.variants.clones[counts.substitutions], truth.prevalence[counts.sample]
    observed, expected = clone_vafs(truth, counts, clones, len(truth.clones))
    sites = np.bincount(clones, minlength=len(truth.clones))
    rows = [
        [
            name,
            truth.parents[name] or "",
            _percent(prevalence[name]),
            f"{sites[at]:,}",
            _percent(expected[at]),
            _percent(observed[at]),
        ]
        for at, name in sorted(enumerate(truth.clones), key=lambda pair: -prevalence[pair[1]])[:_MOST_ROWS]
    ]
    return Section(
        f"Clones in {counts.sample}",
        "A clone's cells include its descendants'. VAF is the share of fragments with the variant, over all "
        f"the clone's substitutions.{_shown(len(truth.clones), 'largest')}",
        table=Table(["clone", "parent", "cells", "substitutions", "expected VAF", "observed VAF"], rows),
    )


def _junctions(truth: Truth, counts: Counts) -> Section:
    junctions = truth.junctions[counts.sample]
    best = np.argsort(-junctions["support"], kind="stable")[:_MOST_ROWS]
    best = best[np.argsort(junctions["place1"][best], kind="stable")]
    rows = [
        [
            junction["type"],
            junction["clone"],
            *(truth.contigs.position_text(junction[end]) for end in ("place1", "place2")),
            junction["support"],
            seen,
        ]
        for junction, seen in zip(junctions[best], counts.crossing[best], strict=True)
    ]
    return Section(
        f"Junctions in {counts.sample}",
        "A fragment is found if it is clipped or gapped at the junction, or has a read on each side. One that "
        f"barely crosses it looks normal.{_shown(len(junctions), 'best supported')}",
        table=Table(["type", "clone", "from", "to", "fragments written", "found"], rows),
    )
