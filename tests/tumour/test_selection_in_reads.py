"""From `design` through `simulate` to VAFs that are counted from the BAM, without the truth files."""

import numpy as np
import pysam
import pytest

from clonesmith.tumour.design_file import read_design

RATE = 20
GROWTH = f"--growth --biopsies 1 --biopsy-share 1 --driver-at 1000 --clonal-snvs 0 --mutation-rate {RATE}"
AUTOSOMES = [("chr1", 800, 26_200), ("chr2", 800, 20_200)]


def simulate(clonesmith, donor, design, outdir, *options):
    inputs = (
        "--bam",
        donor / "donor.bam",
        "--vcf",
        donor / "germline.vcf.gz",
        "--reference",
        donor / "ref.fa",
    )
    clonesmith("simulate", "--design", design, *inputs, "--outdir", outdir, *options)


def somatic_vafs(bam, donor):
    """Of the commonest other base, at every place that is not near a germline variant."""
    vafs = []
    with (
        pysam.AlignmentFile(bam) as reads,
        pysam.FastaFile(donor / "ref.fa") as fasta,
        pysam.VariantFile(donor / "germline.vcf.gz") as germline,
    ):
        for contig, start, end in AUTOSOMES:
            counts = np.array(reads.count_coverage(contig, start, end))
            depth = np.maximum(counts.sum(axis=0), 1)
            counts[np.array(list("ACGT"))[:, None] == np.array(list(fasta.fetch(contig, start, end)))] = 0
            for variant in germline.fetch(contig, start, end):
                counts[:, max(variant.start - start - 2, 0) : variant.stop - start + 2] = 0
            vafs += list(counts.max(axis=0) / depth)
    return np.array(vafs)


def test_selection_puts_a_cluster_above_the_neutral_tail(clonesmith, root, tmp_path):
    donor, bed = root / "test-data", tmp_path / "autosomes.bed"
    bed.write_text("".join(f"{contig}\t{start}\t{end}\n" for contig, start, end in AUTOSOMES))
    vafs = {}
    for name, selection in (("neutral", 0), ("selected", 2)):
        options = f"{GROWTH} --min-frequency 0.05 --selection {selection} --normal-depth 0 --name {name}"
        clonesmith("design", *options.split(), "--outdir", tmp_path)
        simulate(clonesmith, donor, tmp_path / f"{name}.yaml", tmp_path / name, "--regions", bed)
        vafs[name] = somatic_vafs(tmp_path / name / "tumour.bam", donor)
    centre = read_design(tmp_path / "selected.yaml").prevalences()["tumour"]["driver"] / 2
    low, high = centre - 0.1, centre + 0.1
    near = {name: found[(found > low) & (found < high)] for name, found in vafs.items()}
    neutral_expectation = 2 * RATE * (1 / (2 * low) - 1 / (2 * high))
    assert len(near["selected"]) > 3 * neutral_expectation > 1.5 * len(near["neutral"])
    assert np.median(near["selected"]) == pytest.approx(centre, abs=0.025)
    limits = np.linspace(0.08, 0.2, 13)
    above = [np.count_nonzero(vafs["neutral"] > limit) for limit in limits]
    assert np.corrcoef(1 / limits, above)[0, 1] ** 2 > 0.95


def test_a_fitted_preset_simulates(clonesmith, root, tmp_path):
    donor = root / "test-data"
    clonesmith("design", "--preset", "lung", "--regions", donor / "region.bed", "--outdir", tmp_path)
    simulate(clonesmith, donor, tmp_path / "lung.yaml", tmp_path / "out")
    assert np.count_nonzero(somatic_vafs(tmp_path / "out/tumour.bam", donor) > 0.15) > 50
    assert np.count_nonzero(somatic_vafs(tmp_path / "out/normal.bam", donor) > 0.3) < 5
