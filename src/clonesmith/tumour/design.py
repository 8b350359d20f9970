"""What a design may say. The descriptions here become the JSON Schema."""

from collections import defaultdict
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    StringConstraints,
    model_validator,
)

from clonesmith.errors import InputError, UsageError
from clonesmith.tumour.trees import Ancestry

FORMAT_VERSION = 1
MAX_CLONES = 100_000
MAX_SAMPLES = 100
MAX_SMALL_VARIANTS = 5_000_000
MAX_STRUCTURAL_EVENTS = 10_000
MAX_COPIES = 1_000
MAX_DEPTH = 10_000_000
MAX_ALLELE = 1_000
MAX_INSERTION = 1_000_000
TUMOUR, NORMAL = "tumour", "normal"
_ROUNDING = 1e-9


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _percentage(value: Any) -> Any:
    return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value


def _unwrapped(value: Any) -> Any:
    return "".join(value.split()) if isinstance(value, str) else value


def _fold(value: Any) -> Any:
    return value.rstrip("xX") if isinstance(value, str) else value


Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_percentage)]
Fold = Annotated[float, Field(ge=0, le=MAX_DEPTH), BeforeValidator(_fold)]
Weight = Annotated[float, Field(ge=0), BeforeValidator(_percentage)]
Haplotype = Annotated[int, Field(ge=1, le=2, description="1 is the first allele of a phased genotype.")]
Copy = Annotated[int, Field(ge=1, le=MAX_COPIES, description="Which copy of the haplotype, oldest first.")]
Region = Annotated[str, Field(min_length=1, description="A contig, or contig:start-end; 1-based, inclusive.")]
Position = Annotated[str, Field(min_length=1, description="contig:position, 1-based.")]
Bases = Annotated[str, StringConstraints(pattern="^[ACGTacgt]+$", max_length=MAX_ALLELE, to_upper=True)]
CloneName = Annotated[str, StringConstraints(pattern=r"^[^=+@\-\x00-\x1f][^\x00-\x1f]*$", max_length=100)]
SampleName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.+-]*$", max_length=100)]
RearrangementType = Annotated[
    Literal["deletion", "duplication", "inversion", "translocation"], BeforeValidator(_lower)
]


def check_depth_options(tumour: float | None, normal: float | None) -> None:
    """For a command that puts --depth and --normal-depth in a design."""
    if not ((tumour is None or 0 < tumour <= MAX_DEPTH) and (normal is None or 0 <= normal <= MAX_DEPTH)):
        raise UsageError(
            f"--depth must be above 0, --normal-depth at least 0, and neither above {MAX_DEPTH:,}"
        )


class DesignFault(ValueError):
    """Parts of a design that disagree, and where in it to look."""

    def __init__(self, cause: str, *location: str | int) -> None:
        super().__init__(cause)
        self.location = location


def _tidy(fields: Any) -> Any:
    """Keys in any case or in American spelling are accepted, and an empty value is an absent one."""
    if not isinstance(fields, dict):
        return fields
    tidy = {_lower(key).replace("tumor", TUMOUR): value for key, value in fields.items() if value is not None}
    if "type" in tidy:
        tidy["type"] = _lower(tidy["type"])
    return tidy


class StrictModel(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        populate_by_name=True,
        defer_build=True,
    )
    _tidy = model_validator(mode="before")(_tidy)


class RandomVariants(StrictModel):
    """Small variants at random places in the regions."""

    type: Literal["snvs", "doublets", "indels"]
    count: int = Field(ge=0, le=MAX_SMALL_VARIANTS)
    signatures: dict[str, Weight] = Field(default={}, description="Weights of built-in or tabled signatures.")
    region: Region | None = None
    haplotype: Haplotype | None = None


class _OnOneCopy(StrictModel):
    haplotype: Haplotype | None = None
    nth_copy: Copy | None = Field(default=None, alias="copy")


class Variant(_OnOneCopy):
    """One SNV, MNV or indel, as in VCF."""

    type: Literal["variant"]
    position: Position
    ref: Bases
    alt: Bases


class CopyChange(_OnOneCopy):
    """A change of copy number alone, with no junction."""

    type: Literal["gain", "loss"]
    region: Region


class Wgd(StrictModel):
    """Every chromosome is doubled."""

    type: Literal["wgd"]


class Rearrangement(_OnOneCopy):
    """A deletion, tandem duplication or inversion, with its junctions."""

    type: Literal["deletion", "duplication", "inversion"]
    region: Region


class Translocation(StrictModel):
    """Two chromosomes swap what follows two positions."""

    type: Literal["translocation"]
    positions: tuple[Position, Position]
    haplotypes: tuple[Haplotype, Haplotype] | None = None
    copies: tuple[Copy, Copy] | None = None
    reciprocal: bool = Field(
        default=True, description="If false, only the product with the first position is kept."
    )
    inverted: bool = Field(default=False, description="Join the two left parts, and the two right parts.")


class Join(StrictModel):
    """One junction alone, as a caller reports it. Copy number does not change, and the two other ends stay free."""

    type: Literal["junction"]
    positions: tuple[Position, Position]
    strands: Literal["+-", "-+", "++", "--"] = Field(
        description="For each position, as in BEDPE: + keeps it and what lies before, - it and what follows."
    )
    haplotypes: tuple[Haplotype, Haplotype] | None = None
    copies: tuple[Copy, Copy] | None = None


class Insertion(_OnOneCopy):
    """A long new sequence, such as a mobile element or a virus, after a position."""

    type: Literal["insertion"]
    position: Position
    sequence: Annotated[
        str,
        StringConstraints(pattern="^[ACGTacgt]+$", max_length=MAX_INSERTION, to_upper=True),
        BeforeValidator(_unwrapped),
    ]


class RandomRearrangements(StrictModel):
    """Rearrangements with their breakpoints at random places in the regions."""

    type: Literal["svs"]
    count: int = Field(ge=0, le=MAX_STRUCTURAL_EVENTS)
    types: dict[RearrangementType, Weight] = Field(default={}, description="Weights; equal if left out.")
    size: tuple[Annotated[int, Field(ge=1)], int] = Field(
        default=(1_000, 1_000_000), description="Log-uniform, bp."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.size[0] > self.size[1]:
            raise ValueError("size must be [smallest, largest]")
        if self.types and not any(self.types.values()):
            raise ValueError("types needs a weight above 0")
        return self


AnyEvent = (
    RandomVariants
    | Variant
    | CopyChange
    | Wgd
    | Rearrangement
    | Translocation
    | Join
    | Insertion
    | RandomRearrangements
)
Event = Annotated[AnyEvent, Field(discriminator="type"), BeforeValidator(_tidy)]


class Clone(StrictModel):
    name: CloneName
    parent: CloneName | None = None
    prevalence: Share | None = Field(default=None, description="Share of all cells, descendants included.")
    events: list[Event] = Field(default=[], description="In the order in which they happened.")


class Sample(StrictModel):
    name: SampleName
    depth: Fold | None = None
    prevalence: dict[str, Share] | None = Field(default=None, description="By clone; one left out is absent.")


class Depth(StrictModel):
    """Means over the regions, as samtools depth counts."""

    tumour: Fold | None = Field(default=None, description="If left out, the most that the donor allows.")
    normal: Fold | None = Field(default=None, description="If left out, half the tumour's; 0 for no normal.")


class Design(StrictModel):
    """A tumour to simulate."""

    version: int = Field(default=FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    description: str = ""
    seed: int = Field(default=1, ge=0, le=2**63 - 1)
    sex: Annotated[Literal["female", "male"], BeforeValidator(_lower)] | None = None
    depth: Depth = Field(default_factory=Depth)
    normal_contamination: Share = Field(default=0, description="Share of tumour cells in the normal sample.")
    replication_timing_strength: float | None = Field(default=None, ge=-10, le=10)
    clones: list[Clone] = Field(min_length=1, max_length=MAX_CLONES)
    samples: list[Sample] = Field(default=[], max_length=MAX_SAMPLES)

    _source: str = PrivateAttr("the design")
    _line_of: Any = PrivateAttr(None)

    def prevalences(self) -> dict[str, dict[str, float]]:
        """Each tumour sample's prevalence of each clone."""
        shared = {clone.name: clone.prevalence or 0.0 for clone in self.clones}
        return {
            sample.name: shared
            if sample.prevalence is None
            else dict.fromkeys(shared, 0.0) | sample.prevalence
            for sample in self.samples or [Sample(name=TUMOUR)]
        }

    def parent_indexes(self) -> list[int]:
        """Each clone's parent, or -1 for a root."""
        index: dict[str | None, int] = {clone.name: number for number, clone in enumerate(self.clones)}
        return [index.get(clone.parent, -1) for clone in self.clones]

    def event_label(self, clone: int, event: int) -> str:
        owner = self.clones[clone]
        return f"clone {owner.name!r}, event {event + 1} ({owner.events[event].type})"

    def refuse(self, clone: int, event: int, cause: str) -> InputError:
        """An error that names the file, the line, the clone and the event."""
        line = f", line {self._line_of(('clones', clone, 'events', event))}" if self._line_of else ""
        return InputError(f"{self._source}{line}: {self.event_label(clone, event)}: {cause}")

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_tree()
        self._check_samples()
        self._check_nesting()
        self._check_size()
        return self

    def _check_tree(self) -> None:
        names = set()
        for index, clone in enumerate(self.clones):
            if clone.name in names:
                raise DesignFault("another clone has this name; rename one", "clones", index, "name")
            names.add(clone.name)
        for index, clone in enumerate(self.clones):
            if clone.parent is not None and clone.parent not in names:
                raise DesignFault(f"no clone is named {clone.parent!r}", "clones", index, "parent")
        if unreached := set(range(len(self.clones))) - set(Ancestry(self.parent_indexes()).preorder):
            raise DesignFault(
                "the parents form a cycle; leave a root without", "clones", min(unreached), "parent"
            )

    def _check_samples(self) -> None:
        clones, taken = {clone.name for clone in self.clones}, {NORMAL}
        for index, sample in enumerate(self.samples):
            if sample.name.lower() in taken:
                raise DesignFault("this name is taken; choose another", "samples", index, "name")
            taken.add(sample.name.lower())
            if unknown := set(sample.prevalence or ()) - clones:
                raise DesignFault(f"no clone is named {min(unknown)!r}", "samples", index, "prevalence")
            if sample.depth == 0:
                raise DesignFault("must be above 0", "samples", index, "depth")
        if self.depth.tumour == 0:
            raise DesignFault("must be above 0", "depth", TUMOUR)
        if not self.samples or any(sample.prevalence is None for sample in self.samples):
            for index, clone in enumerate(self.clones):
                if clone.prevalence is None:
                    raise DesignFault("give its prevalence, the share of all cells in it", "clones", index)

    def _check_nesting(self) -> None:
        for number, prevalence in enumerate(self.prevalences().values()):
            in_children: dict[str | None, float] = defaultdict(float)
            for index, clone in enumerate(self.clones):
                in_children[clone.parent] += prevalence[clone.name]
                total = in_children[clone.parent]
                if total <= (1 if clone.parent is None else prevalence[clone.parent]) + _ROUNDING:
                    continue
                cause = (
                    f"with {clone.name!r}, the roots add up to {total:g}, more than 1; lower one"
                    if clone.parent is None
                    else f"with {clone.name!r}, the children of {clone.parent!r} add up to {total:g}, more than "
                    f"its {prevalence[clone.parent]:g}; a clone's prevalence includes its descendants"
                )
                own = self.samples and self.samples[number].prevalence is not None
                raise DesignFault(cause, *(("samples", number) if own else ("clones", index)), "prevalence")

    def _check_size(self) -> None:
        small = structural = 0
        for clone in self.clones:
            for event in clone.events:
                if isinstance(event, RandomVariants | Variant):
                    small += getattr(event, "count", 1)
                else:
                    structural += getattr(event, "count", 1)
        if small > MAX_SMALL_VARIANTS or structural > MAX_STRUCTURAL_EVENTS:
            raise DesignFault(
                f"{small:,} small variants and {structural:,} structural events are asked; "
                f"the limits are {MAX_SMALL_VARIANTS:,} and {MAX_STRUCTURAL_EVENTS:,}",
                "clones",
            )
