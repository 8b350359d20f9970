"""Each job, described once by its command's options."""

from dataclasses import dataclass, field
from pathlib import Path

from tiled_donor import donor_files

from every_command.inputs import DONOR_DEPTH, GENOME_SIZE, SEED, study_fields

ARGUMENTS = ("folder", "inputs")  # given by position on the command line


@dataclass(frozen=True)
class Job:
    name: str  # the command, then any option that sets this job apart
    options: dict  # a Path is an input, and True is a switch
    output: str = "--outdir=out"
    form: dict = field(default_factory=dict)  # fields of Galaxy's form that are no option; None drops one
    sheet: dict = field(default_factory=dict)  # further columns that its Nextflow workflow needs
    scales: bool = True

    @property
    def command(self):
        return self.name.partition(" --")[0]


def one_at_a_time(time):
    """A timer takes all the sizes of a job. This makes one from a function that takes a single size."""

    def time_each(sizes, folder):
        for number, job in enumerate(sizes):
            (folder / str(number)).mkdir()
            yield time(job, folder / str(number))

    return time_each


def jobs(folder: Path, scale: int, paper_data: Path) -> list[Job]:
    """On what `make_inputs` wrote in the folder."""
    donor, design = donor_files(folder / "donor"), {"design": folder / "design.yaml"}
    tumour, counts, answer = folder / "tumour", folder / "counts", folder / "answer"
    calls, table = tumour / "truth" / "somatic.vcf.gz", "--output=out.tsv"
    cohort, grid = {"counts": folder / "patients.tsv"}, {"panel_mb": "0.5,1,WES", "threshold": "6,10,15"}
    regions, study = {"regions": folder / "donor" / "region.bed"}, study_fields(scale)
    listed = [
        Job("make-donor", {"genome_size": GENOME_SIZE * scale, "depth": DONOR_DEPTH, "seed": SEED}),
        Job("phase", donor | {"rephase": True}, "--output=phased.vcf.gz"),
        Job("prepare", donor, "--output=donor.zip"),
        Job("phase-split", donor, sheet=design | regions),
        Job("allocate-reads", donor | design | regions),
        Job("design --random", {"random": True, "count": 10 * scale}, form={"random": None}),
        Job("simulate", design | donor),
        Job("simulate --format cram", design | donor | {"format": "cram"}),
        Job("simulate --format fastq", design | donor | {"format": "fastq"}),
        Job("simulate --counts-only", design | {"counts_only": True}, form={"counts_only": None}),
        Job("spike", {"variants": folder / "variants.txt"} | donor),
        Job(
            "verify",
            {"folder": tumour, "reference": donor["reference"]},
            form={"folder": None, "truth": tumour, "reads": {b.stem: b for b in tumour.glob("*.bam")}},
        ),
        Job("reconstruct", {"input": counts / "counts.tsv"}),
        Job(
            "score",
            {"truth": counts, "prediction": answer},
            "--report=report.html",  # which Nextflow and Galaxy always draw
            form={"prediction": None, "answers": {path.name: path for path in answer.glob("*.txt")}},
        ),
        Job("score-calls", {"truth": tumour, "vcf": calls, "reference": donor["reference"]}),
        Job("thin-vcf", {"vcf": calls, "count": 50 * scale}, "--output=thinned.vcf"),
        Job(
            "scramble-cna",
            {"input": folder / "segments.tsv", "mode": "mix", "fraction": 0.2},
            table,
            form={"fraction": None, "percentage": 20},
        ),
        Job(
            "study",
            {"study": folder / "study.yaml"},
            form=study | {"study": None, "tumours": None, "presets": study["tumours"]},
        ),
        Job(
            "tmb count",
            {"inputs": folder / "cohort.maf"},
            table,
            form={"inputs": None, "files": folder / "cohort.maf"},
        ),
        Job("tmb predict", cohort | grid, table),
        Job("tmb simulate", cohort | {"panel_mb": "1"}, "--readings=readings.tsv"),
        Job("tmb fit", {"outcomes": folder / "patients.tsv"}, "--report=report.html"),
        Job("tmb harmonise", cohort | {"panel_mb": "0.5,1,WES", "target": 0.2}, table),
        Job("tmb design", cohort | grid, table),
        Job("tmb report", cohort | grid, "--output=report.html"),
        Job(
            "tmb reproduce",
            {"data": paper_data},
            table,
            form={"data": [*paper_data.glob("*.tsv"), *paper_data.glob("*.gz")]},
            scales=False,
        ),
        Job("metrics", {}, scales=False),
        Job("demo", {}, scales=False),
    ]
    return [job for job in listed if job.scales or scale == 1]
