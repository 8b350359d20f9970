"""A three-clone tumour on real reads, counted from its BAMs and held to values worked out by hand.

The region is cut in thirds. The trunk (0.8) gains haplotype 1 of the first; `left` (0.3) loses haplotype 2 of the
second; `right` (0.2) doubles its genome. So 0.2 of the cells are normal, 0.3 trunk, 0.3 left and 0.2 right.
"""

from collections import Counter, defaultdict

import numpy as np
import pysam
import pytest
from recounting import (
    DonorFolder,
    allele_counts,
    bases_seen,
    carriers_on_haplotype,
    lines,
    mean_depth,
    one_clone,
    phased_snvs,
    snvs,
    table,
)
from scipy.spatial.distance import cosine

from clonesmith.donor.prepare import DonorFiles
from clonesmith.simulate.run import simulate
from clonesmith.tumour.design import Design
from clonesmith.tumour.host import MutationInputs

COPIES = np.array(
    [
        [0.2 + 0.3 * 2 + 0.3 * 2 + 0.2 * 4, 0.2 + 0.3 + 0.3 + 0.2 * 2],
        [0.2 + 0.3 + 0.3 + 0.2 * 2, 0.2 + 0.3 + 0.2 * 2],
        [0.2 + 0.3 + 0.3 + 0.2 * 2, 0.2 + 0.3 + 0.3 + 0.2 * 2],
    ]
)
MARGIN = 600  # fragments that straddle a boundary belong to neither third


def mutant_copies(clone, event, third, haplotype):
    if clone == "trunk":
        doubled = event == 1 and (third, haplotype) == (0, 1)
        return (0.3 + 0.3 * ((third, haplotype) != (1, 2)) + 0.2 * 2) * (1 + doubled)
    return {("left", 2): 0.3, ("right", 1): 0.2 * 2, ("right", 3): 0.2}[clone, event]


def three_clones(contig, cuts, count, depth):
    some = {"type": "snvs", "count": count}
    gain = {"type": "gain", "region": f"{contig}:{cuts[0] + 1}-{cuts[1]}", "haplotype": 1}
    loss = {"type": "loss", "region": f"{contig}:{cuts[1] + 1}-{cuts[2]}", "haplotype": 2}
    return {
        "depth": {"tumour": depth, "normal": 0},
        "clones": [
            {"name": "trunk", "prevalence": 0.8, "events": [some, gain, some]},
            {"name": "left", "parent": "trunk", "prevalence": 0.3, "events": [loss, some]},
            {"name": "right", "parent": "trunk", "prevalence": 0.2, "events": [some, {"type": "wgd"}, some]},
        ],
    }


@pytest.fixture(scope="module")
def larger_donor(shared, clonesmith, tmp_path_factory):
    folder, genome = tmp_path_factory.mktemp("larger"), shared / "data/reference"
    (folder / "part.bed").write_text("20\t1000000\t2200000\n")
    clonesmith(
        *("make-donor", "--reference", genome / "grch37_20_1-20Mb.fa.gz", "--regions", folder / "part.bed"),
        *(
            "--vcf",
            genome / "na12878.grch37_20_1-20Mb.phased.vcf.gz",
            "--depth",
            45,
            "--outdir",
            folder / "made",
        ),
    )
    return DonorFolder(folder / "made")


@pytest.fixture(
    scope="module",
    params=[("na12878-platinum", 28, 12, 80), ("na12878-broad", 4, 10, 120), ("larger", 25, 1, 1000)],
    ids=lambda param: param[0],
)
def runs(request, real_donor, tmp_path_factory):
    """A small donor holds too few fragments for these bounds in one run, so several seeds are pooled."""
    name, depth, seeds, count = request.param
    donor = request.getfixturevalue("larger_donor") if name == "larger" else real_donor(name)
    contig, start, end = donor.regions.read_text().split()[:3]
    cuts = np.linspace(int(start), int(end), 4).astype(int).tolist()
    folder, design = tmp_path_factory.mktemp(name), three_clones(contig, cuts, count, depth)
    outs = [donor.simulate(design, folder / str(seed), seed=seed) for seed in range(seeds)]
    thirds = [(contig, cuts[third] + MARGIN, cuts[third + 1] - MARGIN) for third in range(3)]
    return donor, depth, thirds, outs


def third_of(thirds, position):
    return next((third for third, (_, start, end) in enumerate(thirds) if start <= position < end), None)


def test_depth_follows_the_copies(runs, record_figure):
    donor, depth, thirds, outs = runs
    wanted = COPIES.sum(axis=1) * [mean_depth(donor.bam, *third) for third in thirds]
    wanted *= depth / wanted.mean()
    found = np.mean([[mean_depth(out / "tumour.bam", *third) for third in thirds] for out in outs], axis=0)
    record_figure("worst depth error", np.abs(found / wanted - 1).max())
    assert found == pytest.approx(wanted, rel=0.04)


def test_baf_follows_the_copies(runs, record_figure):
    """A third of a small donor has few enough reads to be off balance itself, and that carries over."""
    donor, _, thirds, outs = runs
    sites = {site for site in phased_snvs(donor.vcf) if third_of(thirds, site[1]) is not None}
    in_donor, shown = bases_seen(donor.bam, sites), np.zeros((2, 3, 2))
    for out in outs:
        phased = phased_snvs(out / "truth/germline.vcf.gz")
        for seen, counts in zip((in_donor, bases_seen(out / "tumour.bam", sites)), shown, strict=True):
            for site in sites:
                found = list(seen[site].values())
                counts[third_of(thirds, site[1])] += [found.count({base}) for base in phased[site]]
    found, wanted, balanced = (
        each[:, 0] / each.sum(axis=1) for each in (shown[1], shown[0] * COPIES, COPIES)
    )
    record_figure("worst BAF error", np.abs(found - wanted).max())
    record_figure("were the donor in balance", np.abs(found - balanced).max())
    assert found == pytest.approx(wanted, abs=0.025)
    if len(sites) > 500:
        assert found == pytest.approx(balanced, abs=0.025)


def test_alternate_counts_are_binomial_and_early_snvs_doubled(runs, record_figure):
    _, _, thirds, outs = runs
    scores, on_gained_copy = [], defaultdict(lambda: np.zeros(2))
    for out in outs:
        event_of = {row["id"]: int(row["event"]) for row in table(out / "truth/events.tsv")}
        somatic = snvs(out / "truth/somatic.vcf.gz")
        for each, ref, alt in zip(somatic, *allele_counts(out / "tumour.bam", somatic), strict=True):
            third = third_of(thirds, each.start)
            if third is not None and ref + alt:
                clone, event, haplotype = each.info["CLONE"], event_of[each.id], each.info["HAP"]
                vaf = mutant_copies(clone, event, third, haplotype) / COPIES[third].sum()
                scores.append((alt - vaf * (ref + alt)) / np.sqrt((ref + alt) * vaf * (1 - vaf)))
                if (clone, third, haplotype) == ("trunk", 0, 1):
                    on_gained_copy[event] += alt, ref + alt
    early, late = (on_gained_copy[event][0] / on_gained_copy[event][1] for event in (1, 3))
    record_figure(
        "SNVs, mean z, sd, early over late", (len(scores), np.mean(scores), np.std(scores), early / late)
    )
    assert len(scores) > 4_000
    assert np.mean(scores) == pytest.approx(0, abs=0.07)
    assert np.std(scores) == pytest.approx(1, abs=0.07)
    assert early / late == pytest.approx(2, abs=0.25)


def test_carriers_lie_on_the_stated_haplotype(runs, record_figure):
    agreeing, carriers = sum(carriers_on_haplotype(out) for out in runs[3])
    record_figure("carriers on haplotype", (agreeing, carriers))
    assert carriers > 400
    assert agreeing / carriers >= 0.985


def test_6000_snvs_in_the_truth_match_their_signature_mix(larger_donor, shared, tmp_path, record_figure):
    path, mix = (
        shared / "data/signatures/COSMIC_v3.4_SBS_GRCh37.txt",
        {"SBS1": 0.3, "SBS5": 0.4, "SBS13": 0.3},
    )
    design = one_clone(
        [{"type": "snvs", "count": 6_000, "signatures": mix}], depth={"tumour": 1, "normal": 0}
    )
    out = larger_donor.simulate(design, tmp_path, mutations=MutationInputs((path,)))
    found = Counter()
    with pysam.FastaFile(str(larger_donor.reference)) as fasta:
        for each in snvs(out / "truth/somatic.vcf.gz"):
            context, alt = fasta.fetch(each.contig, each.start - 1, each.start + 2).upper(), each.alts[0]
            if context[1] in "AG":
                context, alt = (
                    text[::-1].translate(str.maketrans("ACGT", "TGCA")) for text in (context, alt)
                )
            found[f"{context[0]}[{context[1]}>{alt}]{context[2]}"] += 1
    wanted = {
        row["Type"]: sum(weight * float(row[name]) for name, weight in mix.items()) for row in table(path)
    }
    similarity = 1 - cosine([found[channel] for channel in wanted], list(wanted.values()))
    record_figure("cosine", similarity)
    assert found.total() == 6_000
    assert similarity >= 0.99


def test_giabs_vcf_as_published_gives_the_same_reads(real_donor, tmp_path):
    """It has another contig spelling and sample name than the BAM, and strings for PS."""
    donor = real_donor("na12878-platinum")
    design = Design.model_validate(three_clones("20", [10_000_000, 10_030_000, 10_060_000], 20, 20))
    for name in ("germline.vcf.gz", "germline.giab-as-published.vcf.gz"):
        simulate(design, DonorFiles(donor.bam, donor.folder / name, donor.reference), tmp_path / name)
    assert len({tuple(lines(out / "tumour.bam")) for out in tmp_path.iterdir()}) == 1
