"""`design --like` on real callers' files. Each is read here by its own column names, not by the product."""

import csv
import re

import numpy as np
import pytest
from recounting import table, variants
from truth_profile import states_at

from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.tumour.recipes.like.design import Calls, like_design

FACETS_PURITY = 0.958261957063053


def battenberg(row):
    states = {(int(row["nMaj1_A"]), int(row["nMin1_A"])): float(row["frac1_A"])}
    if row["nMaj2_A"] != "NA":
        states[int(row["nMaj2_A"]), int(row["nMin2_A"])] = float(row["frac2_A"])
    return row["chr"], row["startpos"], row["endpos"], states


def split(total, minor):
    minor = int(total) // 2 if minor in ("", "NA") else int(minor)
    return tuple(sorted((int(total) - minor, minor), reverse=True))


def ascat(row):
    state = split(row["Tumour TCN"], row["Tumour BCN"])
    return row["Chromosome"], row["Start Position"], row["End Position"], {state: 1}


def facets(row):
    state = split(row["tcn.em"], row["lcn.em"])
    share = 1 if row["cf.em"] == "NA" else float(row["cf.em"]) / FACETS_PURITY
    states = {state: 1} if state == (1, 1) or share >= 1 else {state: share, (1, 1): 1 - share}
    return row["chrom"], row["start"], row["end"], states


def titan(row):
    state = int(row["MajorCN"]), int(row["MinorCN"])
    return row["Chromosome"], row["Start_Position.bp."], row["End_Position.bp."], {state: 1}


def cnvkit(row):
    return row["chromosome"], int(row["start"]) + 1, row["end"], {split(row["cn"], row["cn2"]): 1}


def sequenza(row):
    return row["chromosome"], row["start.pos"], row["end.pos"], {(int(row["A"]), int(row["B"])): 1}


def purple(row):
    means = float(row["majorAllelePloidy"]), float(row["minorAllelePloidy"])
    return row["chromosome"], row["start"], row["end"], means


def segments(path, layout, sample, build):
    """The first, middle and last base of each segment -> its states. A shared end base counts for neither."""
    with open(path, newline="") as file:
        header, *rows = csv.reader(file, delimiter="\t")
    wanted, shared = {}, set()
    for row in (dict(zip(header, row[-len(header) :], strict=True)) for row in rows):
        contig, start, end, states = layout(row)
        contig = {"23": "X", "24": "Y"}.get(contig, contig.removeprefix("chr"))
        if row.get("sample") == sample and contig != "MT" and (contig != "Y" or layout is purple):
            name = "chr" * (build == "GRCh38") + contig
            places = {(name, position) for position in (int(start), (int(start) + int(end)) // 2, int(end))}
            shared |= places & wanted.keys()
            wanted |= dict.fromkeys(places, states)
    return {place: states for place, states in wanted.items() if place not in shared}


@pytest.mark.parametrize(
    ("name", "layout", "sample", "build"),
    [
        ("battenberg/SP116712_subclones.txt", battenberg, None, "GRCh38"),
        ("battenberg/flat_subclones.txt", battenberg, None, "GRCh37"),
        ("ascat/all.breast.ascat.summary.sample.tsv", ascat, "PD9067a", "GRCh37"),
        ("facets/HCC2218_facets_cncf.tsv", facets, None, "GRCh37"),
        ("titan/HCC2218_titan.segs.tsv", titan, None, "GRCh37"),
        ("cnvkit/HCC2218_cnvkit-call.cns", cnvkit, None, "GRCh37"),
        ("sequenza/sequenza_segments.txt", sequenza, None, "GRCh38"),
        ("purple/purple.cnv.somatic.tsv", purple, None, "GRCh38"),
    ],
)
def test_the_truth_gives_the_table_back(shared, tmp_path, name, layout, sample, build):
    path = shared / "data/formats" / name
    simulate_counts(like_design(Calls(path, sample), purity=0.7), build, tmp_path)
    wanted = segments(path, layout, sample, build)
    assert len(wanted) > 60
    for place, states in states_at(tmp_path / "truth", wanted).items():
        if layout is purple:
            means = sum(np.multiply(state, share) for state, share in states.items())
            from_y = place[0] == "chrX" and not 2_781_479 < place[1] <= 155_701_382  # in a male's PARs
            assert means == pytest.approx(np.add(wanted[place], (0, from_y)), abs=0.05), place
        else:
            assert states == pytest.approx(wanted[place], abs=0.0005), place


def test_real_calls_keep_their_junctions_and_vafs(shared, tmp_path):
    """The three files are of three tumours, so some VAFs are beyond what the table allows."""
    formats = shared / "data/formats"
    snvs, svs = (
        formats / "smc-het/Tumour1.truth.scoring_vcf.vcf",
        formats / "sv/truthset_somaticSVs_COLO829.vcf",
    )
    design = like_design(Calls(formats / "titan/HCC2218_titan.segs.tsv", None, snvs, svs), purity=0.8)
    simulate_counts(design, "GRCh37", tmp_path)

    called = set()
    for fields in (line.split("\t") for line in svs.read_text().splitlines() if line[0] != "#"):
        if mate := re.search(r"([\[\]])(\w+):(\d+)", fields[4]):
            own = fields[0], fields[1], "-+"[mate.start() > 0]
            called.add(frozenset([own, (mate[2], mate[3], "-+"[mate[1] == "]"])]))
    made = {
        frozenset(
            (row[contig], row[f"end{end}"], row[f"strand{end}"])
            for end, contig in ((1, "#chrom1"), (2, "chrom2"))
        )
        for row in table(tmp_path / "truth/structural.bedpe")
    }
    assert made == called

    expected = {
        (each.contig, str(each.pos)): each.samples[0]["EVAF"]
        for each in variants(tmp_path / "truth/somatic.vcf.gz")
    }
    gaps = []
    for fields in (line.split("\t") for line in snvs.read_text().splitlines() if line[0] != "#"):
        if (fields[0], fields[1]) in expected:
            at = fields[8].split(":").index("AD")
            counts = [list(map(int, sample.split(":")[at].split(","))) for sample in fields[9:11]]
            gaps.append(max(alt / max(ref + alt, 1) for ref, alt in counts) - expected[fields[0], fields[1]])
    assert len(gaps) > 12_500
    assert abs(np.mean(gaps)) < 0.02 and np.median(np.abs(gaps)) < 0.04
