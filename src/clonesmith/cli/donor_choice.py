"""The options that name a donor and an aligner, for `simulate` and `spike`."""

from pathlib import Path

from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.stored import PreparedDonor
from clonesmith.errors import UsageError
from clonesmith.reads.outside_aligner import OutsideAligner


def chosen_donor(
    donor: Path | None, bam: Path | None, vcf: Path | None, reference: Path | None, sample: str | None
) -> DonorFiles | PreparedDonor:
    if donor and (vcf or sample):
        raise UsageError("a prepared --donor already holds its germline; leave out --vcf and --sample")
    if donor:
        return PreparedDonor(donor, bam, reference)
    if bam and reference:
        return DonorFiles(bam, vcf, reference, sample)
    raise UsageError(
        "give --bam and --reference (and a --vcf if you have one), or a --donor made by `clonesmith prepare`"
    )


def chosen_aligner(name: str | None, index: Path | None, reference: Path | None) -> OutsideAligner | None:
    if index and not name:
        raise UsageError("--aligner-index needs --aligner")
    return OutsideAligner(name, index or reference or Path()) if name else None
