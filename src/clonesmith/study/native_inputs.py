"""Input files for the ready methods that read none of the common layouts."""

from pathlib import Path

import numpy as np

from clonesmith.formats.contigs import plain_key
from clonesmith.formats.tables import write_table
from clonesmith.study.method_inputs import MethodInputs

_DPCLUST_COLUMNS = (
    "chr end WT.count mut.count subclonal.CN mutation.copy.number subclonal.fraction no.chrs.bearing.mut "
    "phase"
)
# PhyloWGS takes a copy-number change as a pseudo-SNV, as deep as its germline SNPs together, up to a limit.
_SNPS_PER_BASE, _MOST_SNPS = 7e-4, 3000


def write_dpclust(folder: Path, inputs: MethodInputs) -> None:
    """dpclust.txt, the master file, and a data file for each sample."""
    contigs, positions = zip(*((plain_key(site[0]), site[1]) for site in inputs.snvs.sites), strict=True)
    master = []
    for column, (sample, purity) in enumerate(inputs.purities.items()):
        ref, alt = inputs.snvs.reads[:, column].T
        major, minor, fraction, major2, minor2 = np.nan_to_num(inputs.states(sample))
        total = fraction * (major + minor) + (1 - fraction) * (major2 + minor2)
        copies = alt / np.maximum(ref + alt, 1) * (purity * total + 2 * (1 - purity)) / purity
        bearing = np.clip(copies.round(), 1, np.maximum(np.maximum(major, major2), 1)).astype(int)
        values = (part.tolist() for part in (ref, alt, total, copies, copies / bearing, bearing))
        rows = zip(contigs, positions, *values, ["unphased"] * len(ref), strict=True)
        write_table(folder / f"dpclust.{sample}.txt", _DPCLUST_COLUMNS.split(), rows)
        master.append(
            ("study", f"_{sample}", f"dpclust.{sample}.txt", purity)
        )  # R would read a bare T as TRUE
    write_table(folder / "dpclust.txt", ("sample", "subsample", "datafile", "cellularity"), master)


def write_phylowgs(folder: Path, inputs: MethodInputs) -> None:
    """ssm_data.txt and cnv_data.txt for one sample. Clonal changes are one event, since they share a node."""
    ((sample, purity),) = inputs.purities.items()
    counts = inputs.counts()
    ref, depth = counts.ref[:, 0].tolist(), (counts.ref + counts.alt)[:, 0].tolist()
    ssms = ((f"s{n}", name, ref[n], depth[n], 0.999, 0.499) for n, name in enumerate(counts.ids))
    write_table(folder / "ssm_data.txt", ("id", "gene", "a", "d", "mu_r", "mu_v"), ssms)

    rows = inputs.segment_rows(sample)
    events: dict[int | None, list[tuple[float, int, list[str], str]]] = {}
    for row, segment in enumerate(inputs.segments[sample].itertuples()):
        states = [(segment.major, segment.minor, segment.fraction)]
        states += [(segment.major2, segment.minor2, 1 - segment.fraction)] if segment.fraction < 1 else []
        changed = [state for state in states if state[:2] != (1, 1) and not np.isnan(state[0])]
        if changed:  # PhyloWGS allows a segment one changed state
            major, minor, fraction = max(changed, key=lambda state: state[2])
            members = [f"s{n},{minor:.0f},{major:.0f}" for n in np.flatnonzero(rows == row)]
            physical = (
                f"chrom={plain_key(segment.contig)},start={segment.start},end={segment.end},"
                f"major_cn={major:.0f},minor_cn={minor:.0f},cell_prev={purity * fraction:.6g}"
            )
            part = (purity * fraction, segment.end - segment.start + 1, members, physical)
            events.setdefault(None if fraction == 1 else row, []).append(part)
    cnvs = []
    for number, parts in enumerate(events.values()):
        shares, lengths, listed, places = zip(*parts, strict=True)
        reads = max(1, round(min(sum(lengths) * _SNPS_PER_BASE, _MOST_SNPS) * np.mean(depth)))
        held = ";".join(member for members in listed for member in members)
        cnvs.append((f"c{number}", round(reads * (1 - shares[0] / 2)), reads, held, ";".join(places)))
    write_table(folder / "cnv_data.txt", ("cnv", "a", "d", "ssms", "physical_cnvs"), cnvs)


WRITERS = {"dpclust": write_dpclust, "phylowgs": write_phylowgs}
