"""A BAM's header."""

import struct
from dataclasses import dataclass

from clonesmith import __version__
from clonesmith.formats.genome import Contigs


def _fields(line: str) -> dict[str, str]:
    """A command line may hold tabs, as in bwa's -R: it goes on if the next field repeats a key or has none."""
    fields: dict[str, str] = {}
    parts = line.split("\t")[1:]
    for number, part in enumerate(parts):
        if part[2:3] == ":" and part[:2] not in fields:
            fields[part[:2]] = part[3:]
        elif part and next(reversed(fields), None) == "CL":
            fields["CL"] = "\\t".join([fields["CL"], *parts[number:]])
            break
    return fields


@dataclass(frozen=True)
class Header:
    text: str
    contigs: Contigs

    def entries(self, kind: str) -> list[dict[str, str]]:
        """The fields of each line of one kind, such as `@RG`."""
        return [_fields(line) for line in self._lines(kind)]

    def _lines(self, kind: str) -> list[str]:
        # `splitlines` would also break at Unicode's separators, which a description may hold.
        return [line.rstrip("\r") for line in self.text.split("\n") if line.startswith(kind)]

    def samples(self) -> list[str]:
        return sorted({group["SM"] for group in self.entries("@RG") if "SM" in group})

    def derived(self, sample: str | None = None) -> Header:
        """The header of a file made from this one: declared sorted, and renamed if `sample` is given.

        The program line has no command in it, since that would give away the design.
        """
        first = {"VN": "1.6", **next(iter(self.entries("@HD")), {}), "SO": "coordinate"}
        first.pop("SS", None)  # the order within a position is not kept
        groups = self.entries("@RG")
        if sample is not None:
            groups = [group | {"SM": sample} for group in groups or [{"ID": sample}]]
        sequences = self.entries("@SQ") or [
            {"SN": name, "LN": str(length)}
            for name, length in zip(self.contigs.names, self.contigs.lengths, strict=True)
        ]
        programs = self.entries("@PG")
        taken = [program.get("ID", "") for program in programs]
        program = {"ID": "clonesmith", "PN": "clonesmith", "VN": __version__}
        if "clonesmith" in taken:
            program["ID"] += f".{len(taken)}"
        if taken:
            program["PP"] = taken[-1]
        kinds = {"@HD": [first], "@SQ": sequences, "@RG": groups, "@PG": [*programs, program]}
        lines = [
            "\t".join([kind, *(f"{key}:{value}" for key, value in entry.items())])
            for kind, entries in kinds.items()
            for entry in entries
        ]
        lines += self._lines("@CO")
        return Header("\n".join(lines) + "\n", self.contigs)

    def encode(self) -> bytes:
        text = self.text.encode(errors="surrogateescape")
        parts = [b"BAM\1", struct.pack("<i", len(text)), text, struct.pack("<i", len(self.contigs))]
        for name, length in zip(self.contigs.names, self.contigs.lengths, strict=True):
            encoded = name.encode() + b"\0"
            parts += [struct.pack("<i", len(encoded)), encoded, struct.pack("<i", length)]
        return b"".join(parts)
