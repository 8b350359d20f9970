"""What aligners, callers and validators make of simulated tumours."""

import re
from collections import Counter

import numpy as np
import pysam
import pytest
from outside import align_pairs, bwa_mem, called_alleles, run
from recounting import mean_depth, one_clone, primaries, records, stale_mates, stale_tags, variants

DONORS = ["na12878-platinum", "na12878-broad", "ceu-trio", "na12889-male", "hg003-hifi", "hg002-ont"]
START = 10_000_000
DEEP = {"tumour": 30, "normal": 0}


def busy_design(donor):
    bases = sum(int(end) - int(start) for _, start, end, *_ in map(str.split, donor.regions.open()))
    counts = {"snvs": bases // 300, "indels": bases // 1_000, "doublets": bases // 3_000}
    events = [{"type": kind, "count": count} for kind, count in counts.items()]
    return one_clone([*events, {"type": "svs", "count": 6, "size": [50, 2_000]}], 0.9)


@pytest.fixture(scope="module", params=DONORS)
def busy(request, real_donor, tmp_path_factory):
    donor = real_donor(request.param)
    design = busy_design(donor)
    design["clones"][0]["events"][-1]["types"] = {"deletion": 1, "duplication": 1, "inversion": 1}
    return donor, donor.simulate(design, tmp_path_factory.mktemp("busy") / "out")


def test_no_tag_or_mate_field_is_stale_that_was_not_in_the_donor(busy):
    donor, out = busy
    assert stale_tags(out / "tumour.bam", donor.reference) <= stale_tags(donor.bam, donor.reference)
    assert stale_mates(out / "tumour.bam") <= stale_mates(donor.bam)
    given = primaries(donor.bam)
    written = primaries(out / "tumour.bam")
    assert sum(each.cigarstring != given[key].cigarstring for key, each in written.items()) > 20


def picard_errors(bam):
    text = run(f"PicardCommandLine ValidateSamFile -I {bam} -MO 1000000 -IGNORE_WARNINGS true 2>&1 || true")
    assert "ValidateSamFile done" in text, text[-2000:]
    found = re.findall(r"(?m)^ERROR::(\w+):(?:.*Read name ([^,]+),)?", text)
    return set(found)


def test_picard_finds_no_error_that_the_donor_lacked(busy, tool):
    tool("PicardCommandLine")
    donor, out = busy
    known = picard_errors(donor.bam)
    if ("MISSING_READ_GROUP", "") in known:  # the group that names the sample cannot know the platform
        known.add(("MISSING_PLATFORM_VALUE", "tumour"))
    assert picard_errors(out / "tumour.bam") <= known


def test_the_truth_is_already_normalised(busy, tool):
    donor, out = busy
    truth, query = out / "truth/somatic.vcf.gz", r"bcftools query -f '%CHROM %POS %REF %ALT\n'"
    normalised = run(f"{tool('bcftools')} norm -c e -f {donor.reference} {truth} | {query}")
    assert normalised == run(f"{query} {truth}")
    assert any(len(each.ref) != len(each.alts[0]) for each in variants(truth))


@pytest.mark.parametrize("name", ["na12878-platinum", "bwa"])
def test_bcftools_recalls_clonal_variants_at_30x(name, request, real_donor, tool, tmp_path, record_figure):
    donor = request.getfixturevalue("bwa_donor") if name == "bwa" else real_donor(name)
    events = [{"type": "snvs", "count": 200}, {"type": "indels", "count": 60}]
    out = donor.simulate(one_clone(events, depth=DEEP), tmp_path)
    run(
        f"{tool('bcftools')} mpileup -Ou -f {donor.reference} tumour.bam | bcftools call -mv -o calls.vcf",
        out,
    )
    truth = called_alleles(out / "truth/somatic.vcf.gz", donor.reference)
    recall = len(truth & called_alleles(out / "calls.vcf", donor.reference)) / len(truth)
    record_figure("recall", recall)
    assert recall >= 0.93


def agreement_with_bwa(donor, out):
    """Of the reads whose bases were changed: the share that `bwa mem` places alike, and their number."""
    given, written = primaries(donor.bam), primaries(out / "tumour.bam")
    aligned = primaries(bwa_mem(out / "tumour.bam", donor.reference, out / "aligned.bam"))
    same = [
        (each.reference_start, each.cigarstring) == (aligned[key].reference_start, aligned[key].cigarstring)
        for key, each in written.items()
        if each.get_forward_sequence() != given[key].get_forward_sequence()
    ]
    return np.mean(same), len(same)


@pytest.mark.parametrize(
    ("event", "least"),
    [
        ({"type": "snvs", "count": 300}, 0.99),
        ({"type": "indels", "count": 200}, 0.98),
        ({"type": "svs", "count": 30, "size": [50, 3_000], "types": {"deletion": 2, "inversion": 1}}, 0.95),
    ],
    ids=["snvs", "indels", "junctions"],
)
def test_edited_reads_lie_where_bwa_puts_them(bwa_donor, tmp_path, event, least, record_figure):
    share, reads = agreement_with_bwa(bwa_donor, bwa_donor.simulate(one_clone([event], depth=DEEP), tmp_path))
    record_figure("agreement", (share, reads))
    assert reads > 500
    assert share >= least


@pytest.mark.parametrize(("aligner", "least"), [("bwa-mem", 0.98), ("minimap2", 0.85)])
def test_the_users_own_aligner_places_the_edited_reads(
    bwa_donor, clonesmith, tool, tmp_path, aligner, least, record_figure
):
    tool(aligner.removesuffix("-mem"))
    (tmp_path / "design.yaml").write_text(
        "clones: [{name: trunk, prevalence: 1, events: [{type: indels, count: 100},"
        " {type: deletion, region: 'chr20:540001-545000'}]}]"
    )
    out = tmp_path / "out"
    options = ["--design", tmp_path / "design.yaml", "--regions", bwa_donor.regions, "--aligner", aligner]
    clonesmith("simulate", *options, *bwa_donor.options, "--outdir", out, "--threads", 2)
    clonesmith("verify", out)
    assert stale_tags(out / "tumour.bam", bwa_donor.reference) == set()
    assert stale_mates(out / "tumour.bam") <= stale_mates(bwa_donor.bam)
    share, reads = agreement_with_bwa(bwa_donor, out)
    record_figure("agreement", (share, reads))
    assert share >= least


def clipped_at(bam, low, high):
    """How many split reads stop at each boundary between two bases."""
    ends = Counter()
    for read in records(bam):
        if read.has_tag("SA") and low < read.reference_start < high:
            ends[read.reference_start] += read.cigartuples[0][0] in (pysam.CSOFT_CLIP, pysam.CHARD_CLIP)
            ends[read.reference_end] += read.cigartuples[-1][0] in (pysam.CSOFT_CLIP, pysam.CHARD_CLIP)
    return ends


@pytest.mark.parametrize("size", [100, 5_000, 40_000])
@pytest.mark.parametrize("kind", ["deletion", "duplication", "inversion"])
def test_breakpoints_are_exact(real_donor, tmp_path, kind, size):
    donor = real_donor("na12878-platinum")
    start = START + 30_100
    end = start + size
    event = {"type": kind, "region": f"chr20:{start + 1}-{end}", "haplotype": 1}
    bam = donor.simulate(one_clone([event], depth={"normal": 0}), tmp_path) / "tumour.bam"

    def bases(low, high):
        return donor.bases("chr20", low, high)

    def turned(text):
        return text[::-1].translate(str.maketrans("ACGT", "TGCA"))

    joints = {
        "deletion": [bases(start - 15, start) + bases(end, end + 15)],
        "duplication": [bases(end - 15, end) + bases(start, start + 15)],
        "inversion": [
            bases(start - 15, start) + turned(bases(end - 15, end)),
            turned(bases(start, start + 15)) + bases(end, end + 15),
        ],
    }[kind]
    texts = [each.query_sequence for each in primaries(bam).values()]
    given = [each.query_sequence for each in primaries(donor.bam).values()]
    for joint in joints:
        assert sum(joint in text or turned(joint) in text for text in texts) >= 4
        assert not any(joint in text or turned(joint) in text for text in given)
    clips = clipped_at(bam, start - 200, end + 200)
    for place in (start, end):  # an aligner runs on through the few bases that match by chance
        assert sum(clips[place + shift] for shift in range(-4, 5)) >= 2


@pytest.mark.parametrize(("size", "count"), [(100, 40), (5_000, 6), (40_000, 1)])
@pytest.mark.parametrize(("kind", "copies"), [("deletion", 1), ("duplication", 3), ("inversion", 2)])
def test_depth_follows_each_event(real_donor, tmp_path, kind, copies, size, count, record_figure):
    donor = real_donor("na12878-platinum")
    starts = range(START + 30_000, START + 90_000, 60_000 // count)
    events = [
        {"type": kind, "region": f"chr20:{start + 1}-{start + size}", "haplotype": 1} for start in starts
    ]
    bam = donor.simulate(one_clone(events, depth={"normal": 0}), tmp_path) / "tumour.bam"

    def kept(spans):
        depths = [sum(mean_depth(each, "chr20", *span) for span in spans) for each in (bam, donor.bam)]
        return depths[0] / depths[1]

    found = 2 * kept([(start, start + size) for start in starts]) / kept([(START + 1_000, START + 29_000)])
    record_figure("copies", found)
    # An aligner leaves a piece under 30 bases clipped, which takes depth from beside each junction.
    assert found == pytest.approx(copies, abs=0.3 if size == 100 else 0.1)


def test_delly_finds_clonal_rearrangements_at_30x(bwa_donor, tool, tmp_path, record_figure):
    """At a purity of 0.65, the most at which this donor gives a duplication 30x."""
    found = []
    for seed in range(3):
        sizes, kinds = (
            [300, 500, 1_000, 2_000, 5_000, 8_000, 400, 700, 3_000],
            ["deletion", "duplication", "inversion"],
        )
        events = [
            (kinds[(number + seed) % 3], 502_000 + 10_500 * number + 170 * seed, size)
            for number, size in enumerate(sizes)
        ]
        listed = [
            {"type": kind, "region": f"chr20:{start + 1}-{start + size}"} for kind, start, size in events
        ]
        out = bwa_donor.simulate(one_clone(listed, 0.65, depth=DEEP), tmp_path / str(seed), seed=seed)
        run(f"{tool('delly')} call -g {bwa_donor.reference} -o calls.bcf tumour.bam", out)
        calls = [(each.info["SVTYPE"].lower(), each.pos, each.stop) for each in variants(out / "calls.bcf")]
        found += [
            any(
                kind.startswith(called) and abs(low - start) < 100 and abs(high - start - size) < 100
                for called, low, high in calls
            )
            for kind, start, size in events
        ]
    record_figure("found", (sum(found), len(found)))
    assert np.mean(found) >= 0.9


def test_fastq_through_bwa_and_freebayes_recovers_what_the_bam_does(bwa_donor, tool, tmp_path, record_figure):
    design = one_clone([{"type": "snvs", "count": 200}, {"type": "indels", "count": 60}], 0.8, depth=DEEP)
    as_bam = bwa_donor.simulate(design, tmp_path / "bam")
    as_fastq = bwa_donor.simulate(design, tmp_path / "fastq", read_format="fastq")
    reads = sorted(as_fastq.glob("*.fastq.gz"))
    assert [path.name for path in reads] == ["tumour.NA12878_R1.fastq.gz", "tumour.NA12878_R2.fastq.gz"]
    align_pairs(*reads, bwa_donor.reference, as_fastq / "tumour.bam")
    truth, recalls = called_alleles(as_bam / "truth/somatic.vcf.gz", bwa_donor.reference), []
    for out in (as_bam, as_fastq):
        run(
            f"{tool('freebayes')} -f {bwa_donor.reference} -t {bwa_donor.regions} tumour.bam > calls.vcf", out
        )
        recalls.append(len(truth & called_alleles(out / "calls.vcf", bwa_donor.reference)) / len(truth))
    record_figure("recall from BAM and FASTQ", recalls)
    assert recalls[0] > 0.9
    assert recalls[1] == pytest.approx(recalls[0], abs=0.01)
