"""The mutations of a simulated tumour, marked as clonal or subclonal in each of its samples."""

from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.annotated_vcf import read_annotated_vcf
from clonesmith.formats.mutations import Mutations
from clonesmith.formats.run_record import read_run_record
from clonesmith.formats.tables import numbers, read_table

ROUNDING = 1e-4  # of the shares of cells that the truth's files hold


def truth_folder(path: Path) -> Path:
    """The truth itself, given it or the folder that `simulate` wrote."""
    for folder in (path / "truth", path):
        if (folder / "somatic.vcf.gz").is_file():
            return folder
    raise InputError(f"{path} has no truth/somatic.vcf.gz; give a simulated tumour's folder, a MAF or a VCF")


def read_truth(folder: Path) -> Mutations:
    """The variants that some cell of a sample carries; `clonal` is whether all its tumour cells do."""
    if (folder / "run.json").is_file():
        read_run_record(folder / "run.json")  # refuses a newer format
    path = folder / "clones.tsv"
    clones = read_table(path, dict.fromkeys(("clone", "parent", "sample", "prevalence"), ()))
    roots = clones[clones["parent"] == ""]
    purity = numbers(path, roots["prevalence"]).groupby(roots["sample"]).sum()
    mutations = read_annotated_vcf(folder / "somatic.vcf.gz", extra=("CP",))
    rows = mutations.rows
    if rows["CP"].isna().any() or not set(mutations.samples) <= set(purity.index):
        raise InputError(
            f"{folder}: somatic.vcf.gz lacks CP, or has a sample that clones.tsv lacks; simulate again"
        )
    rows = rows[rows["CP"] > 0]
    clonal = rows["CP"] >= rows["sample"].astype(str).map(purity).astype(float) - ROUNDING
    return Mutations(rows.assign(clonal=clonal), mutations.samples)
