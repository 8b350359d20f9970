import csv
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare, kstest

from clonesmith.errors import InputError
from clonesmith.formats.alleles import left_align
from clonesmith.formats.genome import place_of
from clonesmith.formats.intervals import contains
from clonesmith.formats.reference import Reference
from clonesmith.tumour.channels import CHANNELS, classify
from clonesmith.tumour.mutagenesis import Mutagenesis, Request
from clonesmith.tumour.processes import BUILT_IN


def random_bases(length, gc=0.5, seed=0):
    shares = np.array([1 - gc, gc, gc, 1 - gc]) / 2
    return (
        np.random.default_rng(seed)
        .choice(np.frombuffer(b"ACGT", np.uint8), length, p=shares)
        .tobytes()
        .decode()
    )


def fasta(folder, *sequences):
    path = folder / "ref.fa"
    path.write_text("".join(f">chr{number}\n{bases}\n" for number, bases in enumerate(sequences, 1)))
    return Reference(path, folder / "index")


def everywhere(reference, **options):
    spans = [reference.contigs.span(contig) for contig in range(len(reference.contigs))]
    return Mutagenesis(reference, np.array(spans), **options)


def draw(mutagenesis, kind, signatures, count, span=None, seed=1):
    return mutagenesis.draw([Request(kind, signatures, count, span)], np.random.default_rng(seed))[0]


def places(variants):
    return np.array([place for place, _, _ in variants])


def cosine(reference, variants, expected):
    counts = Counter(classify(reference, *variant)[1] for variant in sorted(variants))
    seen, wanted = np.array([(counts[channel], share) for channel, share in expected.items()]).T
    assert seen.sum() == len(variants)
    return seen @ wanted / np.linalg.norm(seen) / np.linalg.norm(wanted)


@pytest.fixture(scope="module")
def chr20(shared, tmp_path_factory):
    return Reference(shared / "data/reference/grch37_20_1-20Mb.fa.gz", tmp_path_factory.mktemp("index"))


@pytest.mark.parametrize(
    ("kind", "table", "mix"),
    [
        ("snvs", "SBS", {"SBS1": 0.3, "SBS5": 0.7}),
        ("snvs", "SBS", {"SBS3": 0.5, "SBS4": 0.4, "SBS17b": 0.1}),
        ("doublets", "DBS", {"DBS2": 0.2, "DBS4": 0.4, "DBS6": 0.4}),
        ("indels", "ID", {"ID2": 0.1, "ID4": 0.2, "ID6": 0.3, "ID8": 0.2, "ID12": 0.2}),
    ],
)
def test_the_spectrum_on_real_sequence_matches_cosmics(shared, chr20, kind, table, mix):
    path = shared / f"data/signatures/COSMIC_v3.4_{table}_GRCh37.txt"
    rows = csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    expected = {row["Type"]: sum(float(row[name]) * weight for name, weight in mix.items()) for row in rows}
    mutagenesis = Mutagenesis(chr20, np.array([[10_000_000, 11_000_000]]), signature_tables=[path])
    assert cosine(chr20, draw(mutagenesis, kind, mix, 6_000), expected) >= 0.99


@pytest.mark.parametrize("gc", [0.08, 0.5, 0.9])
def test_the_spectrum_does_not_follow_base_composition(tmp_path, gc):
    reference = fasta(tmp_path, random_bases(300_000, gc))
    variants = draw(everywhere(reference), "snvs", {"CpG deamination": 1, "flat": 3}, 6_000)
    expected = {name: 0.75 / 96 + 0.25 / 4 * name.endswith("[C>T]G") for name in CHANNELS["snvs"]}
    assert cosine(reference, variants, expected) >= 0.99


@pytest.mark.parametrize(("name", "kind"), [(name, kind) for name in BUILT_IN for kind in BUILT_IN[name]])
def test_variants_are_normal_inside_the_regions_and_clear_of_n(tmp_path, name, kind):
    gapped = "".join(random_bases(97, seed=seed) + "NRN"[: seed % 3 + 1] for seed in range(600))
    reference = fasta(tmp_path, gapped, random_bases(40_000).lower())
    regions = np.array([[0, 30_000], [40_000, 40_020], [place_of(1, 10_000), place_of(1, 40_000)]])
    mutagenesis = Mutagenesis(reference, regions)
    variants = draw(mutagenesis, kind, {name: 1}, 2_000)
    assert len(variants) == 2_000 and contains(regions, places(variants)).all()
    for place, ref, alt in variants:
        around = reference.fetch(place - 1, place + len(ref) + 1)
        assert around[1:-1] == ref and set(around + alt) <= set(b"ACGT")
        assert left_align(reference, place, ref, alt) == (place, ref, alt)
    assert cosine(reference, variants, mutagenesis.spectrum(kind, {name: 1})) > 0.97


def test_built_in_processes_hit_their_motifs_on_both_strands(tmp_path):
    bases = random_bases(50_000)
    mutagenesis = everywhere(fasta(tmp_path, bases))

    def changes(name, before, after):
        return {
            f"{bases[place - before : place + after]}>{alt.decode()}"
            for place, _, alt in draw(mutagenesis, "snvs", {name: 1}, 500)
            if (name == "apobec") or bases[place] == "C"
        }

    assert changes("cpg", 0, 2) == {"CG>T"}
    assert changes("uv", 1, 1) == {"TC>T", "CC>T"}
    assert changes("tobacco", 0, 1) == {"C>A"}
    assert changes("apobec", 1, 2) == {"TCA>T", "TCA>G", "TCT>T", "TCT>G", "TGA>A", "TGA>C", "AGA>A", "AGA>C"}


def test_default_indels_are_mostly_short_and_reach_30_bases(tmp_path):
    variants = draw(everywhere(fasta(tmp_path, random_bases(200_000))), "indels", {}, 4_000)
    changes = np.array([len(alt) - len(ref) for _, ref, alt in variants])
    assert set(abs(changes)) == set(range(1, 31))
    assert 0.45 < np.mean(abs(changes) == 1) < 0.55 and 0.5 < np.mean(changes < 0) < 0.7


@pytest.mark.parametrize("spacer", [20, 30_000], ids=["common", "rare"])
def test_every_site_of_a_motif_is_equally_likely_however_they_cluster(tmp_path, spacer):
    bases = "ACGT" * 10 + ("A" * spacer + "ACGT") * 10
    mutagenesis = everywhere(fasta(tmp_path, bases))
    drawn = np.concatenate(
        [places(draw(mutagenesis, "snvs", {"cpg": 1}, 400, seed=seed)) for seed in range(10)]
    )
    counts = Counter(drawn.tolist())
    assert len(counts) == 40 and chisquare(list(counts.values())).pvalue > 1e-3


def test_the_first_of_a_requests_draws_are_as_random_as_all(tmp_path):
    mutagenesis = everywhere(fasta(tmp_path, random_bases(3_000_000)))
    first = places(draw(mutagenesis, "snvs", {"cpg": 1}, 20_000))[:1_000]
    assert kstest(first / 3e6, "uniform").pvalue > 1e-3


def test_each_request_keeps_its_own_kind_signature_count_and_span(tmp_path):
    reference = fasta(tmp_path, random_bases(20_000))
    requests = [
        Request("snvs", {"tobacco": 1}, 30, None),
        Request("doublets", {"uv": 1}, 7, (500, 900)),
        Request("snvs", {}, 0, None),
        Request("snvs", {"cpg": 1}, 11, None),
    ] * 300
    drawn = everywhere(reference).draw(requests, np.random.default_rng(1))
    assert [len(variants) for variants in drawn] == [30, 7, 0, 11] * 300
    changes = [{variant[1:] for variants in drawn[first::4] for variant in variants} for first in (0, 1, 3)]
    assert changes == [
        {(b"C", b"A"), (b"G", b"T")},
        {(b"CC", b"TT"), (b"GG", b"AA")},
        {(b"C", b"T"), (b"G", b"A")},
    ]
    assert all(500 <= place < 900 for variants in drawn[1::4] for place, _, _ in variants)
    assert drawn == everywhere(reference).draw(requests, np.random.default_rng(1))
    assert drawn != everywhere(reference).draw(requests, np.random.default_rng(2))


def test_a_little_sequence_in_a_long_run_of_n_is_found(tmp_path):
    reference = fasta(tmp_path, "N" * 9_000_000 + random_bases(3_000) + "N" * 9_000_000)
    variants = draw(everywhere(reference), "snvs", {}, 6_000)
    assert cosine(reference, variants, dict.fromkeys(CHANNELS["snvs"], 1)) > 0.985


def test_a_channel_without_a_site_is_dropped_with_one_warning(tmp_path, caplog):
    mutagenesis = everywhere(fasta(tmp_path, "AACGTT" * 500))
    for _ in range(2):
        variants = draw(mutagenesis, "snvs", {"cpg": 1}, 200)
        assert len(variants) == 200 and set(places(variants) % 6) == {2, 3}
    (message,) = caplog.messages
    assert "C[C>T]G, G[C>T]G, T[C>T]G" in message and "75%" in message


@pytest.mark.parametrize(("bases", "span"), [("AT" * 500, None), ("N" * 900, None), ("ACGT" * 9, (50, 60))])
def test_regions_that_supply_nothing_are_refused(tmp_path, bases, span):
    with pytest.raises(InputError, match=r"no site in the regions.* fits snvs of cpg"):
        draw(everywhere(fasta(tmp_path, bases)), "snvs", {"cpg": 1}, 5, span)


@pytest.mark.parametrize(
    ("kind", "signatures", "message"),
    [
        ("snvs", {"SBS1": 1}, "no signature is named 'SBS1'.*--signatures.*apobec"),
        ("snvs", {"tobaco": 1}, "the nearest is 'tobacco'"),
        ("indels", {"APOBEC": 1}, "'APOBEC' describes snvs, not indels"),
        ("snvs", {"uv": 0}, "a weight above 0"),
    ],
)
def test_bad_signatures_are_refused(tmp_path, kind, signatures, message):
    with pytest.raises(InputError, match=message):
        everywhere(fasta(tmp_path, "ACGT")).check(kind, signatures)


@pytest.mark.parametrize(
    ("strength", "ratio"), [(None, np.exp(0.5)), (1, np.exp(2)), (0, 1), (-0.5, np.exp(-1))]
)
def test_late_dna_mutates_more_by_the_stated_strength(tmp_path, strength, ratio):
    # Two equal bins lie one standard deviation either side of their mean; the third has no value.
    track = tmp_path / "timing.wig"
    track.write_text("fixedStep chrom=1 start=1 step=30000 span=30000\n80\n20\nNA\n")
    reference = fasta(tmp_path, random_bases(30_000) * 3)
    mutagenesis = everywhere(reference, replication_timing=track, timing_strength=strength)
    early, late, unknown = np.bincount(places(draw(mutagenesis, "snvs", {}, 60_000)) // 30_000)
    assert late / early == pytest.approx(ratio, rel=0.05)
    assert unknown / early == pytest.approx(ratio**0.5, rel=0.05)


@pytest.mark.parametrize("unit", [random_bases(20_000), "A" * 19_996 + "ACGT"], ids=["common", "rare"])
def test_tracks_of_weights_multiply(tmp_path, unit):
    tracks = [tmp_path / "a.bedGraph", tmp_path / "b.bedGraph"]
    tracks[0].write_text("1\t0\t20000\t0\n1\t20000\t40000\t1\n1\t40000\t60000\t5\n")  # elsewhere its mean, 2
    tracks[1].write_text("chr1\t0\t60000\t1\nchr1\t60000\t80000\t2\n")
    mutagenesis = everywhere(fasta(tmp_path, unit * 4), weight_tracks=tracks)
    counts = np.bincount(places(draw(mutagenesis, "snvs", {"cpg": 1}, 20_000)) // 20_000)
    assert counts[0] == 0 and chisquare(counts[1:], [2_000, 10_000, 8_000]).pvalue > 1e-3


@pytest.mark.parametrize(("value", "message"), [(-1, "negative at chr1:1"), (0, "weight 0 to all")])
def test_useless_weights_are_refused(tmp_path, value, message):
    (tmp_path / "w.bedGraph").write_text(f"1\t0\t8\t{value}\n")
    with pytest.raises(InputError, match=message):
        everywhere(fasta(tmp_path, "ACGTACGT"), weight_tracks=[tmp_path / "w.bedGraph"])


def test_a_plain_draw_imports_no_heavy_library(tmp_path):
    fasta(tmp_path, random_bases(5_000))
    script = """
import sys, pathlib, numpy as np
from clonesmith.tumour.mutagenesis import Mutagenesis, Reference, Request
mutagenesis = Mutagenesis(Reference(pathlib.Path("ref.fa"), pathlib.Path("index")), np.array([[0, 5000]]))
mutagenesis.draw([Request("snvs", {}, 9), Request("indels", {}, 9)], np.random.default_rng(1))
print({"pandas", "scipy", "pybigtools"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"
