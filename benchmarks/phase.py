"""Compare `clonesmith phase` with `whatshap phase`: switch errors, joins made and CPU time.

Usage: python benchmarks/phase.py DATA SCRATCH [--whatshap PROGRAM] [--panel VCF]

DATA is the folder of public test data, with donors/ and reference/. The 20 Mb donor is made in SCRATCH, once.
With a phased panel of chromosome 20 from 1 to 4 Mb, and Beagle, it also shows what each stage adds.
"""

import argparse
import resource
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from phasing.comparing import compare, rival_commands
from phasing.real_family import make_family

from clonesmith.donor.phasing.run import PhaseInputs, phase

CLONESMITH = (sys.executable, "-m", "clonesmith")


def cpu_seconds(*command):
    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return children.ru_utime + children.ru_stime

    before = used()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return used() - before


def large_donor(data, scratch):
    folder = scratch / "synthetic-20Mb"
    if not (folder / "donor.bam").exists():
        genome = ["--reference", data / "reference/grch37_20_1-20Mb.fa.gz"]
        genome += ["--vcf", data / "reference/na12878.grch37_20_1-20Mb.phased.vcf.gz"]
        cpu_seconds(*CLONESMITH, "make-donor", *genome, "--depth", 30, "--outdir", folder)
    return folder


def race(folder, scratch, whatshap):
    cells = []
    for output, command in rival_commands(folder, scratch, whatshap).items():
        seconds = cpu_seconds(*command)
        switches, joins = compare(output, folder / "germline.vcf.gz")
        cells += [f"{switches:,} in {joins:,}", f"{seconds:.2f}"]
    print("|", " | ".join([folder.name, *cells]), "|", flush=True)


def stages(data, scratch, panel):
    folder = scratch / "family"
    folder.mkdir(exist_ok=True)
    family = make_family(panel, data / "reference/grch37_20_1-20Mb.fa.gz", 4_000_000, folder)
    evidence = {
        "Reads": (1, None, None),
        "Reads, Beagle": (1, None, family.beagle),
        "Reads, parents' genotypes": (1, family.ped, None),
        "Reads, parents' genotypes and reads": (3, family.ped, None),
        "Reads, parents' genotypes and reads, Beagle": (3, family.ped, family.beagle),
    }
    print("\n| Evidence | Sets | N50, bp | N50, sites | Switches in joins |\n|---|---|---|---|---|")
    for name, (bams, ped, population) in evidence.items():
        inputs = PhaseInputs(family.bams[:bams], family.reference, family.unphased, ped, population)
        row = phase(inputs, folder / "phased.vcf.gz")["stages"][-2]
        switches, joins = compare(folder / "phased.vcf.gz", family.truth)
        print(
            f"| {name} | {row['sets']:,} | {row['n50']:,} | {row['n50_sites']:,} | {switches:,} in {joins:,} |"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--whatshap", default="whatshap")
    parser.add_argument("--panel", type=Path)
    options = parser.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    print(
        "| Donor | Switches in joins | CPU s | WhatsHap: switches in joins | CPU s |\n|---|---|---|---|---|"
    )
    for folder in sorted((options.data / "donors").iterdir()):
        race(folder, options.scratch, options.whatshap)
    race(large_donor(options.data, options.scratch), options.scratch, options.whatshap)
    if options.panel:
        stages(options.data, options.scratch, options.panel)


if __name__ == "__main__":
    main()
