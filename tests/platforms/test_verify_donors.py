"""Real reads' quirks must not fail a sound tumour, nor hide a faulty one.

CLONESMITH_SEEDS=50 tries more seeds.
"""

import os
import shutil

import pytest
import yaml

from clonesmith.donor.prepare import DonorFiles
from clonesmith.formats.bed import read_bed
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Design
from clonesmith.verify.run import verify

DONORS = ["na12878-platinum", "na12878-broad", "ceu-trio", "na12889-male", "hg003-hifi", "hg002-ont"]
DESIGN = """
clones:
  - name: trunk
    prevalence: {purity}
    events:
      - {{type: snvs, count: {many}, signatures: {{flat: 2, tobacco: 1}}}}
      - {{type: gain, region: "{contig}:{at[0]}-{at[3]}", haplotype: 1}}
      - {{type: indels, count: {few}}}
      - {{type: doublets, count: {few}}}
      - {{type: deletion, region: "{contig}:{at[4]}-{at[5]}", haplotype: 1}}
  - name: left
    parent: trunk
    prevalence: 0.25
    events:
      - {{type: snvs, count: {many}}}
      - {{type: loss, region: "{contig}:{at[6]}-{at[9]}", haplotype: 1}}
      - {{type: svs, count: 3, size: [50, 3000], types: {{deletion: 1, duplication: 1, inversion: 1}}}}
  - name: right
    parent: trunk
    prevalence: 0.05
    events:
      - {{type: wgd}}
      - {{type: snvs, count: {few}}}
      - {{type: indels, count: {few}}}
"""


def make(folder, outdir, seed, purity=0.9):
    regions = read_bed(folder / "region.bed")
    spans = [(contig, start, end) for contig, rows in regions.items() for start, end in rows.tolist()]
    contig, start, end = max(spans, key=lambda span: span[2] - span[1])
    at, many = [start + 1 + (end - start) * tenth // 10 for tenth in range(10)], (end - start) // 300
    text = DESIGN.format(purity=purity, contig=contig, at=at, many=many, few=many // 10)
    donor = DonorFiles(folder / "donor.bam", folder / "germline.vcf.gz", folder / "ref.fa.gz")
    # Odd seeds take the regions from the donor's depth, ragged edges and all.
    settings = Settings(seed=seed, regions=None if seed % 2 else folder / "region.bed")
    simulate(Design.model_validate(yaml.safe_load(text)), donor, outdir, settings)
    return outdir


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLONESMITH_SEEDS", "2"))))
@pytest.mark.parametrize("donor", DONORS)
def test_a_sound_tumour_passes(shared, tmp_path, donor, seed):
    verdict = verify(make(shared / "data/donors" / donor, tmp_path, seed), report=seed == 0)
    assert verdict.failures == []
    assert {"depth", "substitutions", "junctions", "spectrum"} <= {c.name for c in verdict.checks if c.tested}


@pytest.mark.parametrize("donor", DONORS)
def test_reads_of_the_wrong_purity_fail(shared, tmp_path, donor):
    folder = shared / "data/donors" / donor
    stated, other = make(folder, tmp_path / "stated", 0), make(folder, tmp_path / "other", 0, purity=0.35)
    shutil.copy(other / "tumour.bam", stated)
    assert {check.sample for check in verify(stated, report=False).failures} == {"tumour"}
