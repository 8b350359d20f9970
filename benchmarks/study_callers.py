"""Real SNV callers on the five tissue presets: their error rates, and what those cost a reconstruction.

    python benchmarks/study_callers.py DONOR SCRATCH --depths 32 128 --normal-depth 30 --snvs 200

DONOR is a folder as `make-donor` writes it. gatk, freebayes, samtools and bcftools must be on the PATH.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("donor", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--depths", type=float, nargs="+", required=True)
    parser.add_argument("--normal-depth", type=float, required=True)
    parser.add_argument("--snvs", type=int, required=True)
    parser.add_argument("--threads", default="2")
    arguments = parser.parse_args()
    donor, folder = arguments.donor, arguments.scratch
    folder.mkdir(parents=True, exist_ok=True)

    study = {key: getattr(arguments, key) for key in ("depths", "normal_depth", "snvs")}
    tissues = ["prostate", "lung", "cll", "breast", "colon"]
    study["tumours"] = [{"preset": name, "seed": seed} for seed, name in enumerate(tissues, 1)]
    study["snv_callers"] = ["perfect", "mutect2", "freebayes", "baseline"]
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    reference = donor / "ref.fa" if (donor / "ref.fa").exists() else donor / "ref.fa.gz"
    options = ["--bam", donor / "donor.bam", "--vcf", donor / "germline.vcf.gz", "--reference", reference]
    options += ["--regions", donor / "region.bed", "--threads", arguments.threads]
    options += ["--study", folder / "study.yaml", "--outdir", folder]
    subprocess.run([sys.executable, "-m", "clonesmith", "study", *options], check=True)

    keys = ["depth", "snv_caller"]
    calls, scores = (pd.read_csv(folder / f"{name}.tsv", sep="\t") for name in ("calls", "scores"))
    table = calls.groupby(keys).agg(
        median_false_positive_share=("false_positive_share", "median"),
        median_false_negative_share=("false_negative_share", "median"),
        calls=("calls", "sum"),
        false_positives=("false_positives", "sum"),
        cpu_seconds=("cpu_seconds", "mean"),
    )
    clusters = scores[scores["subchallenge"] == "2A"].pivot(
        index=["depth", "tumour"], columns="snv_caller", values="scaled"
    )
    gaps = clusters.sub(clusters["perfect"], axis=0).groupby("depth")
    table["scaled_2A"] = clusters.groupby("depth").mean().stack()
    table["gap_to_perfect"], table["standard_error"] = gaps.mean().stack(), gaps.sem().stack()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
