"""Outside programs, run as their users run them."""

import subprocess


def run(command, cwd=None):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], cwd=cwd, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def align_pairs(first, second, reference, target, sample="NA12878"):
    group = rf"@RG\tID:{sample}\tSM:{sample}\tLB:library\tPL:ILLUMINA"
    run(
        f"bwa mem -K 100000000 -R '{group}' {reference} {first} {second} | samtools fixmate -m - - | samtools sort"
        f" | samtools markdup - {target} && samtools index {target}"
    )
    return target


def bwa_mem(bam, reference, target):
    """The whole pairs of a BAM, aligned from their bases alone."""
    first, second = f"{target}.1.fastq", f"{target}.2.fastq"
    run(f"samtools collate -Ou {bam} {target}.part | samtools fastq -1 {first} -2 {second} -s /dev/null")
    return align_pairs(first, second, reference, target)


def called_alleles(vcf, reference):
    """(position, REF, ALT) of each call, split into single changes and left-aligned."""
    text = run(f"bcftools norm -a -m - -f {reference} {vcf} | bcftools query -f '%POS %REF %ALT\\n'")
    return {tuple(line.split()) for line in text.splitlines()}
