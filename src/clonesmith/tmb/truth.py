"""The mutations of a simulated tumour, marked as clonal or subclonal in each of its samples."""

from pathlib import Path

from clonesmith.errors import InputError
from clonesmith.formats.annotated_vcf import read_annotated_vcf
from clonesmith.formats.clones import purities_of, read_clones
from clonesmith.formats.mutations import Mutations
from clonesmith.formats.run_record import read_run_record

ROUNDING = 1e-4  # of the shares of cells that the truth's files hold


def read_truth(folder: Path) -> Mutations:
    """The variants that some cell of a sample carries; `clonal` is whether all its tumour cells do."""
    if (folder / "run.json").is_file():
        read_run_record(folder / "run.json")  # refuses a newer format
    purity = purities_of(*read_clones(folder / "clones.tsv"))
    mutations = read_annotated_vcf(folder / "somatic.vcf.gz", extra=("CP",))
    rows = mutations.rows
    if rows["CP"].isna().any() or not set(mutations.samples) <= purity.keys():
        raise InputError(
            f"{folder}: somatic.vcf.gz lacks CP, or has a sample that clones.tsv lacks; simulate again"
        )
    rows = rows[rows["CP"] > 0]
    clonal = rows["CP"] >= rows["sample"].astype(str).map(purity).astype(float) - ROUNDING
    return Mutations(rows.assign(clonal=clonal), mutations.samples)
