"""Time every command on a small input and on one ten times its size.

python benchmarks/commands.py SCRATCH
"""

import shutil
import sys
from pathlib import Path

from simulate import measure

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


def commands(folder, scale):
    folder.mkdir(parents=True)
    design, listed, made = folder / "design.yaml", folder / "list.txt", folder / "made"
    design.write_text(DESIGN.format(many=100 * scale, few=10 * scale, rare=scale))
    listed.write_text("".join(f"chr1 {at} {at} 0.2\n" for at in range(1_000, 101_000 * scale, 2_000)))
    files = ["--bam", made / "donor.bam", "--vcf", made / "germline.vcf.gz", "--reference", made / "ref.fa"]
    tumour, counts, out = folder / "tumour", folder / "counts", ["--outdir", folder / "out"]
    calls, table = tumour / "truth/somatic.vcf.gz", ["--output", folder / "table.txt"]
    simulate = ["simulate", "--design", design]
    return {
        "--help": ["--help"],
        "make-donor": ["make-donor", "--genome-size", 300_000 * scale, "--seed", 77, "--outdir", made],
        "phase": ["phase", *files, "--rephase", "--output", folder / "phased.vcf.gz"],
        "prepare": ["prepare", *files, "--output", folder / "donor"],
        "phase-split": ["phase-split", *files, *out],
        "allocate-reads": ["allocate-reads", *files, "--design", design, *out],
        "design --random": ["design", "--random", "--count", 10 * scale, *out],
        "simulate": [*simulate, *files, "--outdir", tumour],
        "simulate --format cram": [*simulate, *files, "--format", "cram", *out],
        "simulate --format fastq": [*simulate, *files, "--format", "fastq", *out],
        "simulate --counts-only": [*simulate, "--counts-only", "--outdir", counts],
        "spike": ["spike", "--variants", listed, *files, *out],
        "verify": ["verify", tumour],
        "reconstruct": ["reconstruct", "--input", counts / "counts.tsv", "--outdir", folder / "answer"],
        "score": ["score", "--truth", counts, "--prediction", folder / "answer"],
        "score-calls": ["score-calls", "--truth", tumour, "--vcf", calls, *out],
        "thin-vcf": ["thin-vcf", "--vcf", calls, "--count", 50 * scale, "--output", folder / "thin.vcf"],
        "scramble-cna": [
            "scramble-cna",
            "--input",
            tumour / "truth/battenberg.tumour.txt",
            "--mode",
            "mix",
            *table,
        ],
        "tmb count": ["tmb", "count", tumour],
    }


def main():
    scratch = Path(sys.argv[1]) / "commands"
    shutil.rmtree(scratch, ignore_errors=True)
    sizes = {scratch / str(scale): commands(scratch / str(scale), scale) for scale in (1, 10)}
    print("| Command | Small: CPU s | MiB | Ten times: CPU s | MiB |\n|---|---|---|---|---|")
    for name in sizes[scratch / "1"]:
        costs = [
            measure([sys.executable, "-m", "clonesmith", *each[name]], 1, folder / "out")
            for folder, each in sizes.items()
        ]
        print(f"| `{name}` |", *(f"{cost.cpu:.2f} | {cost.mebibytes:.0f} |" for cost in costs), flush=True)


if __name__ == "__main__":
    main()
