"""The steps that make what the callers read: the prepared donor, and each tumour at each depth."""

import shutil
from pathlib import Path

import pysam
from xopen import xopen

from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.stored import PreparedDonor, prepare
from clonesmith.errors import InputError
from clonesmith.simulate import plan
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.simulate.run import simulate
from clonesmith.study.plan import PREPARE
from clonesmith.study.tasks import Place, Settings
from clonesmith.tumour.design import Depth, Design
from clonesmith.tumour.host import MutationInputs

_DONOR = "donor"


def prepare_step(settings: Settings, place: Place, folder: Path) -> None:
    """Label the donor. Callers want a plain FASTA, with an index and a dictionary."""
    fasta = reference = place.files / settings["reference"]
    if settings["bam"]:
        files = DonorFiles(
            place.files / settings["bam"], place.file(settings["vcf"]), reference, settings["sample"]
        )
        prepare(files, folder / _DONOR, threads=place.threads)
    with open(reference, "rb") as raw:
        if raw.peek(1)[:1] != b">":
            with xopen(raw, "rb") as packed, open(fasta := folder / "reference.fa", "wb") as plain:
                shutil.copyfileobj(packed, plain)
    try:
        pysam.samtools.faidx(str(fasta), "--fai-idx", str(folder / "reference.fa.fai"))
        pysam.samtools.dict(
            "-u", "reference.fa", "-o", str(folder / "reference.dict"), str(fasta), catch_stdout=False
        )
    except pysam.SamtoolsError as error:
        raise InputError(f"{reference.resolve()} cannot be indexed; give a FASTA") from error


def simulate_step(settings: Settings, place: Place, folder: Path) -> None:
    """Every depth of a tumour is a subset of the next."""
    tumour = settings["tumour"]
    try:
        (_thin if "real" in tumour else _simulate)(settings, place, folder)
    except InputError as error:
        cause, too_deep, _ = str(error).partition("; lower `depth`")  # a design's fix, not a study's
        fix = "; lower `depths` or `normal_depth`" if too_deep else ""
        raise InputError(f"tumour {tumour['name']} at {settings['depth']:g}x: {cause}{fix}") from error


def _simulate(settings: Settings, place: Place, folder: Path) -> None:
    design = Design.model_validate(settings["tumour"]["design"])
    design.depth = Depth(tumour=settings["full_depth"], normal=settings["normal_depth"])
    for sample in design.samples:
        sample.depth = None
    mutations = MutationInputs(
        tuple(place.files / name for name in settings["signatures"]), place.file(settings["timing"])
    )
    fraction = settings["depth"] / settings["full_depth"]
    options = plan.Settings(None, place.file(settings["regions"]), fraction, mutations)
    reference = place.file(settings["reference"])
    if not settings["bam"]:
        simulate_counts(design, reference or settings["genome"], folder, options, autosomes_only=True)
        return
    decoded = place.needs / PREPARE / f"{_DONOR}.bam"  # of a CRAM
    bam = decoded if decoded.exists() else place.file(settings["bam"])
    simulate(
        design,
        PreparedDonor(place.needs / PREPARE / _DONOR, bam, reference),
        folder,
        options,
        threads=place.threads,
    )


def _thin(settings: Settings, place: Place, folder: Path) -> None:
    """samtools keeps a fragment by the hash of its name, so the depths nest."""
    real, bam = settings["tumour"]["real"], str(folder / "tumour.bam")
    source = place.files / real["bam"]
    share = ["--subsample", str(settings["depth"] / real["depth"]), "--subsample-seed", str(settings["seed"])]
    try:
        pysam.samtools.view(
            *share, "-b", "-@", str(place.threads - 1), "-o", bam, str(source), catch_stdout=False
        )
        pysam.samtools.index(bam)
    except pysam.SamtoolsError as error:
        raise InputError(
            f"{source.resolve()} cannot be read; give a whole BAM, sorted by position"
        ) from error
