"""A small tumour from nothing: donor, design, simulation and verification."""

import logging
from importlib.resources import files
from pathlib import Path

from clonesmith.donor.prepare import DonorFiles
from clonesmith.errors import UsageError
from clonesmith.formats.outputs import staged_file
from clonesmith.simulate.plan import Settings
from clonesmith.simulate.run import simulate
from clonesmith.synthetic import donor as synthetic
from clonesmith.synthetic.library import Sequencing
from clonesmith.tumour.design_file import read_design
from clonesmith.verify.run import verify
from clonesmith.verify.truth_folder import read_run
from clonesmith.verify.verdict import Verdict

DONOR_FOLDER, DESIGN = "demo-donor", "design.yaml"
GENOME, SEQUENCING = synthetic.Genome(size=1_000_000), Sequencing(depth=200)
log = logging.getLogger(__name__)


def demo(outdir: Path, *, seed: int | None = None, threads: int = 1) -> Verdict:
    """Simulate and verify a tumour in `outdir`. A design or demo donor that is already there is used."""
    _refuse_to_replace_real_work(outdir)
    design, donor = outdir / DESIGN, synthetic.DonorFiles.within(outdir / DONOR_FOLDER)
    if design.exists():
        log.info("1/4 using the design in %s", design)
    else:
        log.info("1/4 writing a design that you can edit, %s", design)
        with staged_file(design) as staged:
            staged.write_bytes(files("clonesmith").joinpath("demo.yaml").read_bytes())
    tumour = read_design(design)
    if all(path.exists() for path in (donor.bam, donor.vcf, donor.reference, donor.regions)):
        log.info("2/4 using the normal sample in %s", donor.bam.parent)
    else:
        log.info("2/4 making a synthetic normal sample in %s", donor.bam.parent)
        synthetic.make_donor(donor.bam.parent, GENOME, SEQUENCING)
    log.info("3/4 turning it into the tumour's reads, with the answers in %s", outdir / "truth")
    simulate(
        tumour,
        DonorFiles(donor.bam, donor.vcf, donor.reference),
        outdir,
        Settings(seed=seed, regions=donor.regions),
        threads=threads,
        force=(outdir / "truth" / "run.json").exists(),
    )
    log.info("4/4 counting the reads afresh, to check them against the answers")
    return verify(outdir, threads=threads)


def _refuse_to_replace_real_work(outdir: Path) -> None:
    if (outdir / "truth" / "run.json").exists():
        reference = read_run(outdir).reference
        if reference is None or reference.parent.name != DONOR_FOLDER:
            raise UsageError(f"{outdir} holds a simulation that is not the demo's; choose another --outdir")
