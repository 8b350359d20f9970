"""What a caller is given: reads, reference, regions and germline, with nothing of the truth."""

from pathlib import Path

import pysam

from clonesmith.formats import vcf_lines as vcf
from clonesmith.formats.bed import by_key, read_bed
from clonesmith.formats.contigs import key_for
from clonesmith.formats.text import open_text
from clonesmith.study.plan import PREPARE
from clonesmith.study.plugins import Job
from clonesmith.study.tasks import Settings


def link_reads(job: Job, settings: Settings, tumours: dict[str, str]) -> dict[str, object]:
    """Give the job its BAMs, reference and regions, and return the variables that describe them."""
    place = job.place
    simulation, prepared = place.needs / settings["simulation"], place.needs / PREPARE
    for name, sample in tumours.items():
        job.link(f"{name}.bam", simulation / f"{sample}.bam")
    job.link("normal.bam", place.file(settings.get("normal_bam")) or simulation / "normal.bam")
    unpacked = prepared / "reference.fa"
    job.link("reference.fa", unpacked if unpacked.exists() else place.files / settings["reference"])
    for name in ("reference.fa.fai", "reference.dict"):
        job.link(name, prepared / name)
    with pysam.AlignmentFile(str(job.input / "normal.bam")) as normal:
        names = [group["SM"] for group in normal.header.to_dict().get("RG", []) if "SM" in group]
        contigs = normal.references
    if regions := place.file(settings["regions"]):
        _write_regions(job.input / "regions.bed", regions, contigs)
    return {
        "SEED": settings["seed"],
        "TUMOURS": " ".join(tumours),
        "NORMAL_NAME": next(iter(names), "normal"),
        "REGIONS": "input/regions.bed" if regions else "",
    }


def _write_regions(path: Path, regions: Path, contigs: tuple[str, ...]) -> None:
    """Plain, merged and spelled as in the BAMs, which outside callers insist on."""
    key = key_for(contigs)
    bed = by_key(read_bed(regions), key)
    lines = (f"{contig}\t{start}\t{end}\n" for contig in contigs for start, end in bed.get(key(contig), ()))
    path.write_text("".join(lines), encoding="utf-8")


def write_unphased(path: Path, germline: Path) -> None:
    """The phase that a simulation used is part of its truth."""
    with open_text(germline) as source, open(path, "w", encoding="utf-8") as target:
        for line in source:
            fields = line.split("\t", vcf.FIRST_SAMPLE)
            if line[0] != "#":
                fields[-1] = fields[-1].replace("1|0", "0/1").replace("|", "/")
            target.write("\t".join(fields))
