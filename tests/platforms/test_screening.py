"""Calling only the suspect places must give what bcftools gives when it sees every read."""

from dataclasses import replace

import pytest

from clonesmith.donor.prepare import called_vcf, check_donor, settle_germline
from clonesmith.formats.germline import read_germline


def genotypes(germline):
    return {
        (place, *sorted(germline.alleles(site)[1:])) for site, place in enumerate(germline.places.tolist())
    }


@pytest.mark.parametrize("name", ["na12878-platinum", "na12878-broad", "hg003-hifi", "hg002-ont"])
def test_screening_loses_no_call(real_donor, tmp_path, name):
    donor = real_donor(name)
    contig, start = donor.regions.read_text().split()[:2]
    within = tuple((contig, int(start) + at, int(start) + at + 9_000) for at in range(0, 60_000, 12_000))
    checked = check_donor(replace(donor.files, vcf=None, call_within=within), tmp_path)
    whole = genotypes(
        read_germline(called_vcf(checked, tmp_path / "whole"), checked.source.header.contigs, None)
    )
    assert len(whole) > 30
    assert genotypes(settle_germline(checked, tmp_path / "screened").germline) == whole
