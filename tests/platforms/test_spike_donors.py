"""`spike` on real donors with no VCF."""

import pytest
from recounting import allele_counts, snvs
from scipy.stats import binomtest

from clonesmith.donor.prepare import DonorFiles
from clonesmith.spike.run import Spiking, spike


@pytest.mark.parametrize("name", ["na12878-broad", "na12889-male", "hg003-hifi"])
def test_low_and_high_vafs_show_in_real_reads(clonesmith, real_donor, tmp_path, name):
    donor = real_donor(name)
    contig, start, end = donor.regions.read_text().splitlines()[-1].split()[:3]
    places = range(int(start) + 2_000, int(end) - 9_000, (int(end) - int(start)) // 40)
    rows = [f"{contig} {at} {at + 50} {0.9 if at < places[12] else 0.25}" for at in places]
    rows += [f"{contig} {int(end) - 6_000} {int(end) - 5_000} DEL 0.4"]
    (tmp_path / "list.txt").write_text("\n".join(rows))
    spike(Spiking([tmp_path / "list.txt"]), DonorFiles(donor.bam, None, donor.reference), tmp_path / "out")
    ref, alt = allele_counts(tmp_path / "out/tumour.bam", snvs(tmp_path / "out/truth/somatic.vcf.gz"))
    # Long reads tie neighbouring sites together, so each site is tested alone.
    chances = [
        binomtest(alt[at], ref[at] + alt[at], 0.9 if at < 12 else 0.25).pvalue
        for at in (ref + alt).nonzero()[0]
    ]
    assert len(chances) > 25 and min(chances) > 1e-3 / len(chances)
    assert alt[:12].sum() / (ref + alt)[:12].sum() == pytest.approx(0.9, abs=0.08)
    assert alt[12:].sum() / (ref + alt)[12:].sum() == pytest.approx(0.25, abs=0.08)
    clonesmith("verify", tmp_path / "out")
