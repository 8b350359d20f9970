"""Small studies on the genome in test-data."""

from pathlib import Path

import pandas as pd
import yaml

from clonesmith.study.run import run_study

DATA = Path(__file__).resolve().parents[1] / "test-data"
TWO_CLONES = {
    "clones": [
        {
            "name": "trunk",
            "prevalence": 0.8,
            "events": [{"type": "gain", "region": "chr1", "haplotype": 1}, {"type": "snvs", "count": 60}],
        },
        {"name": "twig", "parent": "trunk", "prevalence": 0.2, "events": [{"type": "snvs", "count": 60}]},
    ]
}
ONE_CLUSTER = "tail -n +2 input/counts.tsv | sed 's/.*/1/' > output/2A.txt"


def write_study(folder, **fields):
    """By default, one counts-only tumour at one depth."""
    default = {
        "reference": str(DATA / "ref.fa"),
        "tumours": [{"name": "pair", "inline": TWO_CLONES}],
        "depths": [40],
    }
    (path := folder / "study.yaml").write_text(yaml.safe_dump(default | fields))
    return path


def study_in(folder, threads=1, **fields):
    run_study(write_study(folder, **fields), folder / "out", threads=threads)
    return folder / "out"


def table(out, name="scores"):
    return pd.read_csv(out / f"{name}.tsv", sep="\t")


def records(vcf):
    return [line.split("\t") for line in vcf.read_text().splitlines() if line[0] != "#"]
