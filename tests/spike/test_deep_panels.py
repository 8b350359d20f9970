"""Variants at 0.1 to 1% in panels at 8,000x with UMIs, counted from the BAM by family."""

import os
import struct
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pysam
import pytest
from scipy.stats import binom, kstest, norm

SITES, DEPTH, SPACING, READ = 100, 8_000, 1_000, 32
CODES = np.array([1, 2, 4, 8], np.uint8)


def write_panel(folder, *, amplicons, depth=DEPTH, pairs_per_family=3.0, read=READ):
    """Targets far apart, each with one site under both mates of every pair. Duplicates are not flagged.

    An amplicon's families all have the same ends, so only their MI tags tell them apart.
    """
    rng = np.random.default_rng(1)
    genome = rng.integers(4, size=(SITES + 1) * SPACING)
    bases = np.frombuffer(b"ACGT", np.uint8)[genome].tobytes().decode()
    (folder / "ref.fa").write_text(f">panel\n{bases}\n")
    sites = SPACING * np.arange(1, SITES + 1) - SPACING // 2
    layout = np.dtype(
        [
            ("head", "<i4", 3),
            ("name_size_mapq", "u1", 2),
            ("bin_operations_flag", "<u2", 3),
            ("length_mate_tlen", "<i4", 4),
            ("name", "S10"),
            ("cigar", "<u4"),
            ("bases", "u1", read // 2),
            ("qualities", "u1", read),
            ("tag", "S13"),
        ]
    )
    with pysam.BGZFile(str(folder / "donor.bam"), "wb1") as bam:
        text = f"@HD\tVN:1.6\tSO:coordinate\n@SQ\tSN:panel\tLN:{len(genome)}\n".encode()
        bam.write(
            b"BAM\1" + struct.pack(f"<i{len(text)}sii6si", len(text), text, 1, 6, b"panel", len(genome))
        )
        for number, site in enumerate(sites):
            pairs = depth // 2
            family = np.cumsum(rng.random(pairs) < 1 / pairs_per_family)
            ends = np.sort(site - rng.integers(3, read - 3, (1 if amplicons else pairs + 1, 2)), axis=1)
            own, mate = ends[family % len(ends)].ravel(), ends[family % len(ends), ::-1].ravel()
            records = np.zeros(2 * pairs, layout)
            records["head"] = np.column_stack([np.full(2 * pairs, layout.itemsize - 4), 0 * own, own])
            records["name_size_mapq"], records["cigar"] = (10, 60), read << 4
            records["bin_operations_flag"] = np.tile([[4681, 1, 99], [4681, 1, 147]], (pairs, 1))
            tlen = (np.abs(mate - own) + read) * np.tile([1, -1], pairs)
            records["length_mate_tlen"] = np.column_stack([0 * own + read, 0 * own, mate, tlen])
            first = 10**8 + number * 10**6
            records["name"] = np.repeat(first + np.arange(pairs), 2).astype("S9")
            records["tag"] = np.char.add(b"MIZ", np.repeat(first + family, 2).astype("S9"))
            codes = CODES[genome[own[:, None] + np.arange(read)]]
            records["bases"] = codes[:, ::2] << 4 | codes[:, 1::2]
            records["qualities"] = np.array([37, 37, 37, 25], np.uint8)[
                rng.integers(4, size=(2 * pairs, read))
            ]
            bam.write(records[np.argsort(own, kind="stable")].tobytes())
    return {int(site): bases[site] for site in sites}


@pytest.mark.parametrize("amplicons", [False, True], ids=["capture", "amplicons"])
def test_low_vafs_are_binomial_in_families_in_under_a_gibibyte(tmp_path, amplicons):
    refs, vafs = write_panel(tmp_path, amplicons=amplicons), np.geomspace(0.001, 0.01, SITES)
    alts = {site: "AC"[ref == "A"] for site, ref in refs.items()}
    rows = (
        f"panel,{site + 1},{refs[site]},{alts[site]},{vaf}\n" for site, vaf in zip(refs, vafs, strict=True)
    )
    (tmp_path / "list.csv").write_text("contig,position,ref,alt,vaf\n" + "".join(rows))
    options = "spike --variants list.csv --bam donor.bam --reference ref.fa --outdir out"
    _, status, usage = os.wait4(
        subprocess.Popen([sys.executable, "-m", "clonesmith", *options.split()], cwd=tmp_path).pid, 0
    )
    assert status == 0
    assert usage.ru_maxrss < 2**20  # KiB

    families, carriers = [], []
    with pysam.AlignmentFile(str(tmp_path / "out/tumour.bam")) as bam:
        assert bam.mapped == SITES * DEPTH
        for site in refs:
            shown = defaultdict(set)
            for read in bam.fetch("panel", site, site + 1):
                shown[read.get_tag("MI")].add(read.query_sequence[site - read.reference_start])
            assert all(len(bases) == 1 for bases in shown.values())
            families.append(len(shown))
            carriers.append(sum(bases == {alts[site]} for bases in shown.values()))
    carriers, expected = np.array(carriers), families * vafs
    scores = (carriers - expected) / np.sqrt(expected * (1 - vafs))
    # Spread evenly over each count's own step, the binomial's distribution function is uniform.
    ranks = binom.cdf(carriers - 1, families, vafs) + np.random.default_rng(1).random(SITES) * binom.pmf(
        carriers, families, vafs
    )
    fit = kstest(ranks, "uniform").pvalue
    print(
        f"{np.mean(families):.0f} families a site; {carriers.sum()} carry a variant, {expected.sum():.0f} expected; "
        f"variance {np.mean(scores**2):.2f} of binomial; KS p {fit:.2f}; {usage.ru_maxrss / 1024:.0f} MiB"
    )
    assert abs(carriers.sum() - expected.sum()) < norm.isf(5e-4) * np.sqrt(expected.sum())
    assert 0.6 < np.mean(scores**2) < 1.6
    assert fit > 1e-3
    assert (carriers == 0).any()  # nothing is forced to a minimum
