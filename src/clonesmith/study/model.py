"""What a study file may say."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from clonesmith.tumour.design import MAX_SMALL_VARIANTS, Design, DesignFault, Fold, Share, StrictModel

FORMAT_VERSION = 1
NO_ERROR = "none"
PAPER_ERRORS = (
    NO_ERROR,
    "ploidy",
    *(f"{mode}-{percent}" for mode in ("gain", "loss", "mix") for percent in (10, 20, 30, 40, 50)),
)
KINDS = ("snv_callers", "cna_callers", "methods")


def _listed(value: Any) -> Any:
    """`8, 16` and `baseline` are lists too."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, dict) else value


def _words(value: Any) -> Any:
    return [str(word).strip().lower() for word in _listed(value)] if isinstance(value, str | list) else value


def _errors(value: Any) -> Any:
    words = _words(value)
    if not isinstance(words, list):
        return words
    return [NO_ERROR, *(one for word in words for one in (PAPER_ERRORS if word == "paper" else [word]))]


def _once_each(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=30)]
Depth = Annotated[Fold, Field(ge=0.01)]
Seconds = Annotated[float, Field(gt=0, le=2_000_000)]
Seed = Annotated[int, Field(ge=0, le=2**31 - 1)]
CopyNumberError = Annotated[str, StringConstraints(pattern=r"^(none|ploidy|(gain|loss|mix)-([1-9]\d?|100))$")]


class Entry(StrictModel):
    """An SNV caller, a copy-number caller or a method."""

    name: Name
    use: str | None = Field(default=None, description="A built-in or ready entry; by default, the name.")
    command: str | None = Field(default=None, description="Run by sh, beside input/ and output/.")
    container: Annotated[str, StringConstraints(pattern=r"^[\w/][^\s]*$")] | None = None
    files: Annotated[list[Path], BeforeValidator(_listed)] = Field(
        default=[], description="Put beside input/."
    )
    answer: str | None = Field(default=None, description="The result's name in output/; may hold a *.")
    options: str = Field(default="", description="The command's $OPTIONS.")
    timeout: Seconds | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, fields: Any) -> Any:
        return {"name": fields.strip().lower()} if isinstance(fields, str) else fields


class DonorPaths(StrictModel):
    """The normal sample that the tumours are made from."""

    bam: Path
    vcf: Path | None = None
    sample: str | None = None


class RealTumour(StrictModel):
    """A sequenced tumour, and the reconstruction that stands as its truth."""

    bam: Path
    normal_bam: Path
    germline: Path
    depth: Depth
    consensus: Path = Field(description="A folder of SMC-Het truth files.")
    ploidy: float = Field(default=2, gt=0, le=20)


class TumourEntry(StrictModel):
    name: Name
    preset: str | None = None
    design: Path | None = None
    inline: Design | None = None
    real: RealTumour | None = None
    snvs: int | None = Field(default=None, ge=2, le=MAX_SMALL_VARIANTS)
    purity: Annotated[Share, Field(gt=0)] | None = None
    seed: Seed | None = None

    @model_validator(mode="before")
    @classmethod
    def _named(cls, fields: Any) -> Any:
        if isinstance(fields, str):
            fields = {"preset": fields}
        if not isinstance(fields, dict):
            return fields
        given = {str(key).lower(): value for key, value in fields.items() if value is not None}
        source = given.get("preset") or given.get("design")
        return {"name": Path(str(source).strip()).stem} | given if source else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(source is not None for source in (self.preset, self.design, self.inline, self.real)) != 1:
            raise ValueError("give one of preset, design, inline and real")
        if self.purity is not None and self.preset is None:
            raise ValueError("purity rescales a preset; a design states its own prevalences")
        if self.real and (self.snvs or self.seed is not None):
            raise ValueError("snvs and seed are for a simulated tumour")
        return self


Entries = Annotated[list[Entry], BeforeValidator(_listed), Field(min_length=1)]


class Study(StrictModel):
    """A benchmark. Without a donor, its tumours are simulated as counts only."""

    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    seed: Seed = 1
    donor: DonorPaths | None = None
    reference: Path | None = None
    regions: Path | None = None
    signatures: Annotated[list[Path], BeforeValidator(_listed)] = Field(default=[])
    replication_timing: Path | None = None
    genome: Annotated[str, StringConstraints(pattern="(?i)^GRCh3[78]$")] = "GRCh38"
    tumours: Annotated[list[TumourEntry], BeforeValidator(_listed)] = Field(default=[])
    snvs: int | None = Field(default=None, ge=2, le=MAX_SMALL_VARIANTS)
    max_snvs: int | None = Field(default=None, ge=2)
    depths: Annotated[
        list[Depth], BeforeValidator(_listed), Field(min_length=1), AfterValidator(lambda d: sorted(set(d)))
    ] = Field(default=[8, 16, 32, 64, 128])
    normal_depth: Depth = 30
    snv_callers: Entries = Field(default=["perfect"], validate_default=True)
    cna_callers: Entries = Field(default=["truth"], validate_default=True)
    cna_depths: Annotated[
        list[Literal["same", "full"]],
        BeforeValidator(_words),
        Field(min_length=1),
        AfterValidator(_once_each),
    ] = Field(default=["same"])
    cna_errors: Annotated[list[CopyNumberError], BeforeValidator(_errors), AfterValidator(_once_each)] = (
        Field(default=[NO_ERROR])
    )
    methods: Entries = Field(default=["baseline"], validate_default=True)
    timeout: Seconds = 86_400

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in ("tumours", *KINDS):
            taken = set()
            for index, item in enumerate(getattr(self, key)):
                if item.name.lower() in taken:
                    raise DesignFault(f"the name {item.name!r} is taken; give this one a `name`", key, index)
                taken.add(item.name.lower())
        return self
