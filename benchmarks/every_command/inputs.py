"""Synthetic inputs for every command, at any multiple of the small size."""

import json
import random
import subprocess
import sys

from tiled_donor import donor_options

GENOME_SIZE, DONOR_DEPTH, SEED = 300_000, 60, 77
DESIGN = """
depth: {{tumour: 20, normal: 10}}
clones:
  - name: trunk
    prevalence: 0.7
    events: [{{type: snvs, count: {many}}}, {{type: indels, count: {few}}}, {{type: gain, region: chr2}}]
  - name: late
    parent: trunk
    prevalence: 0.3
    events: [{{type: snvs, count: {many}}}, {{type: svs, count: {rare}, size: [100, 2000], types: {{deletion: 1}}}}]
"""


def study_fields(scale):
    return {"tumours": ["prostate"], "snvs": 300 * scale, "depths": "16, 64", "cna_errors": ["ploidy"]}


def make_inputs(folder, scale):
    """Unless an earlier run has made them."""
    if (folder / "finished").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "design.yaml").write_text(DESIGN.format(many=100 * scale, few=10 * scale, rare=scale))
    (folder / "study.yaml").write_text(json.dumps(study_fields(scale)))
    spiked = range(1_000, 101_000 * scale, 2_000)
    (folder / "variants.txt").write_text("".join(f"chr1 {at} {at} 0.2\n" for at in spiked))
    write_tables(folder, scale)

    def run(command, outdir, *options):
        words = [sys.executable, "-m", "clonesmith", command, "--outdir", outdir, *map(str, options)]
        subprocess.run(words, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("make-donor", "donor", "--genome-size", GENOME_SIZE * scale, "--depth", DONOR_DEPTH, "--seed", SEED)
    run("simulate", "tumour", "--design", "design.yaml", *donor_options(folder / "donor"), "--force")
    run("simulate", "counts", "--design", "design.yaml", "--counts-only", "--force")
    run("reconstruct", "answer", "--input", "counts/counts.tsv")
    (folder / "finished").touch()


def write_tables(folder, scale):
    """A cohort of 100 patients, with their mutations and responses; and 100 copy-number segments."""
    draw = random.Random(SEED)
    burdens = {f"P{number}": 1 + int(draw.lognormvariate(5, 1)) for number in range(100 * scale)}

    def write(name, header, rows):
        with open(folder / name, "w") as table:
            print(*header.split(), sep="\t", file=table)
            for row in rows:
                print(*row, sep="\t", file=table)

    write(
        "cohort.maf",
        "Tumor_Sample_Barcode Chromosome Start_Position Variant_Classification",
        (
            (patient, draw.randint(1, 22), draw.randint(1, 40_000_000), "Missense_Mutation")
            for patient, burden in burdens.items()
            for _ in range(burden)
        ),
    )
    write(
        "patients.tsv",
        "sample mutations response",
        (
            (patient, burden, "PR" if draw.random() < burden / (burden + 500) else "PD")
            for patient, burden in burdens.items()
        ),
    )
    write(
        "segments.tsv",
        "chr startpos endpos nMaj1_A nMin1_A frac1_A nMaj2_A nMin2_A frac2_A",
        (
            (1, start + 1, start + 200_000, draw.randint(1, 3), draw.randint(0, 1), 1, "NA", "NA", "NA")
            for start in range(0, 20_000_000 * scale, 200_000)
        ),
    )
