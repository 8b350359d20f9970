"""From the recounts to the verdict and its page."""

from collections.abc import Iterator
from pathlib import Path

from clonesmith.formats.outputs import staged_folder
from clonesmith.verify.checks import compare, compare_spectrum
from clonesmith.verify.recount import Counts
from clonesmith.verify.spectrum import Spectrum
from clonesmith.verify.truth import Truth
from clonesmith.verify.verdict import Verdict, judge

REPORT = "report.html"


def conclude(
    truth: Truth, samples: list[Counts], spectrum: Spectrum, reference: Path | None, report_in: Path | None
) -> Verdict:
    """Judge the recounted samples, and write report.html if given a folder for it."""
    findings = [(counts.sample, finding) for counts in samples for finding in compare(truth, counts)]
    verdict = judge([*findings, ("", compare_spectrum(spectrum))], list(_notes(truth, reference)))
    if report_in:
        from clonesmith.verify.report import write_verification

        with staged_folder(report_in, [reference]) as staging:
            write_verification(staging / REPORT, truth, samples, spectrum, verdict)
    return verdict


def _notes(truth: Truth, reference: Path | None) -> Iterator[str]:
    if reference is None:
        yield "The reference was not found, so the spectrum is not checked; give it with --reference."
    for sites, kind in ((truth.variants, "somatic variants"), (truth.hets, "heterozygous germline SNVs")):
        if len(sites.places) < sites.in_truth:
            yield f"An evenly spaced {len(sites.places):,} of the {sites.in_truth:,} {kind} were recounted."
