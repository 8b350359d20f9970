"""The junctions, as BEDPE and as VCF breakends."""

from pathlib import Path

from clonesmith.formats.tables import write_table
from clonesmith.formats.vcf_writer import definition, info_text, write_vcf
from clonesmith.simulate.edits import Counts
from clonesmith.simulate.truth.variants import CELLS, CLONE
from clonesmith.tumour.expected import Expected
from clonesmith.tumour.model import Tumour

_TYPES = {
    "deletion": "DEL",
    "duplication": "DUP",
    "inversion": "INV",
    "translocation": "TRA",
    "insertion": "INS",
}
_BEDPE = "#chrom1 start1 end1 chrom2 start2 end2 name score strand1 strand2 type clone sample expected_fraction support"
_DEFINITIONS = (
    definition("INFO", "SVTYPE", 1, "String", "Always BND"),
    definition("INFO", "MATEID", ".", "String", "The junction's other end"),
    definition(
        "INFO", "EVENTTYPE", 1, "String", "The event that made the junction: DEL, DUP, INV, TRA or INS"
    ),
    definition("INFO", "SVINSLEN", 1, "Integer", "Bases of new sequence between the two ends"),
    CLONE,
    definition("INFO", "HAP", 1, "Integer", "Haplotype of this end"),
    CELLS,
    definition(
        "FORMAT", "EVAF", 1, "Float", "Copies with the junction over the mean of all copies at its two ends"
    ),
    definition(
        "FORMAT", "SUPPORT", 1, "Integer", "Non-duplicate fragments written across it, split or spanning"
    ),
)


def junction_id(index: int) -> str:
    return f"j{index + 1}"


def write_bedpe(path: Path, tumour: Tumour, expected: Expected, counts: Counts) -> None:
    rows = []
    for index, (ends, clone, kind, _) in enumerate(tumour.junctions):
        located = [tumour.host.contigs.locate(end.place) for end in ends]
        shared = [
            *(field for contig, position in located for field in (contig, position - 1, position)),
            junction_id(index),
            ".",
            *("+" if end.keeps_left else "-" for end in ends),
            _TYPES[kind],
            tumour.design.clones[clone].name,
        ]
        for number, sample in enumerate(tumour.samples):
            if sample in tumour.tumour_samples or expected.cells[number, index]:
                rows.append(
                    [
                        *shared,
                        sample,
                        float(expected.fraction[number, index]),
                        counts.junctions[number, index],
                    ]
                )
    write_table(path, _BEDPE.split(), rows)


def write_breakends(path: Path, tumour: Tumour, expected: Expected, counts: Counts) -> None:
    host, lines = tumour.host, []
    for index, (ends, clone, kind, inserted) in enumerate(tumour.junctions):
        values = zip(*(each[:, index] for each in (*expected, counts.junctions)), strict=True)
        samples = "\t".join("{:.6g}:{:.6g}:{}".format(*each) for each in values)
        for side, (end, other) in enumerate((ends, ends[::-1]), 1):
            contig, position = host.contigs.locate(end.place)
            base = host.reference.fetch(end.place, end.place + 1).decode() if host.reference else "N"
            bracket = "]" if other.keeps_left else "["
            partner = f"{bracket}{host.contigs.position_text(other.place)}{bracket}"
            info = (
                f"SVTYPE=BND;MATEID={junction_id(index)}_{3 - side};EVENTTYPE={_TYPES[kind]};"
                f"CLONE={info_text(tumour.design.clones[clone].name)};HAP={end.haplotype + 1}"
            )
            info += f";SVINSLEN={inserted}" if inserted else ""
            alt = base + partner if end.keeps_left else partner + base
            line = f"{contig}\t{position}\t{junction_id(index)}_{side}\t{base}\t{alt}\t.\tPASS\t{info}"
            lines.append((end.place, f"{line}\tCP:EVAF:SUPPORT\t{samples}"))
    write_vcf(path, host.contigs, _DEFINITIONS, tumour.samples, (line for _, line in sorted(lines)))
