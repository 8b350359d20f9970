"""The steps that make what the callers read: the prepared donor, and each tumour at each depth."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pysam
from xopen import xopen

from clonesmith.donor.prepare import DonorFiles
from clonesmith.donor.stored import PreparedDonor, prepare
from clonesmith.errors import InputError
from clonesmith.simulate import plan
from clonesmith.simulate.counts_only.run import simulate_counts
from clonesmith.simulate.run import dry_run, simulate
from clonesmith.study.plan import PREPARE
from clonesmith.study.tasks import Place, Settings
from clonesmith.tumour.budget import TooShallow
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
    with _in_the_studys_terms(settings):
        if "real" in settings["tumour"]:
            _thin(settings, place, folder)
            return
        design, options = _simulation(settings, place)
        if settings["bam"]:
            simulate(design, _donor(settings, place), folder, options, threads=place.threads)
        else:
            genome = place.file(settings["reference"]) or settings["genome"]
            simulate_counts(design, genome, folder, options, autosomes_only=True)


def check_budgets(simulations: Iterable[Settings], place: Place) -> None:
    """Refuse a tumour that the donor cannot supply, before the others have been written."""
    by_depth = sorted((each for each in simulations if each.get("bam")), key=lambda each: each["depth"])
    for settings in {each["tumour"]["name"]: each for each in by_depth}.values():  # the deepest of each
        with _in_the_studys_terms(settings):
            design, options = _simulation(settings, place)
            dry_run(design, _donor(settings, place), options)


@contextmanager
def _in_the_studys_terms(settings: Settings) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause = f"{error.cause}; lower `depths` or `normal_depth`" if isinstance(error, TooShallow) else error
        raise InputError(f"tumour {settings['tumour']['name']} at {settings['depth']:g}x: {cause}") from error


def _simulation(settings: Settings, place: Place) -> tuple[Design, plan.Settings]:
    design = Design.model_validate(settings["tumour"]["design"])
    design.depth = Depth(tumour=settings["full_depth"], normal=settings["normal_depth"])
    for sample in design.samples:
        sample.depth = None
    mutations = MutationInputs(
        tuple(place.files / name for name in settings["signatures"]), place.file(settings["timing"])
    )
    fraction = settings["depth"] / settings["full_depth"]
    return design, plan.Settings(None, place.file(settings["regions"]), fraction, mutations)


def _donor(settings: Settings, place: Place) -> PreparedDonor:
    decoded = place.needs / PREPARE / f"{_DONOR}.bam"  # of a CRAM
    bam = decoded if decoded.exists() else place.file(settings["bam"])
    return PreparedDonor(place.needs / PREPARE / _DONOR, bam, place.file(settings["reference"]))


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
