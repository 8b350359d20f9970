"""A small genome, with reads and genotypes written out by hand."""

import random

import pysam

LENGTH = 60_000
CONTIGS = ("chr1", "chr2")
BASES = "".join(random.Random(1).choices("ACGT", k=LENGTH))
ALT = {"A": "C", "C": "G", "G": "T", "T": "A"}


class Builder:
    """Every site is an SNV at a 1-based position of chr1; allele 1 is ALT."""

    def __init__(self, folder):
        self.folder, self.reference, self.output = folder, folder / "ref.fa", folder / "out/phased.vcf.gz"
        self.reference.write_text("".join(f">{name}\n{BASES}\n" for name in CONTIGS))

    def vcf(self, genotypes, samples=("kid",), name="in.vcf"):
        """`genotypes` maps a position to the samples' fields, parted by spaces."""
        lines = [
            "##fileformat=VCFv4.2",
            "##contig=<ID=chr1>",
            '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
            '##FORMAT=<ID=PS,Number=1,Type=Integer,Description="Phase set">',
            "\t".join(["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]),
        ]
        for position, calls in genotypes.items():
            ref, keys = BASES[position - 1], "GT:PS" if ":" in calls else "GT"
            lines.append(
                "\t".join(["chr1", str(position), ".", ref, ALT[ref], ".", ".", ".", keys, *calls.split()])
            )
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return self.folder / name

    def bam(self, fragments, sample="kid", name=None, contigs=CONTIGS):
        """A fragment maps positions to alleles, and may set `flag`, `mapq` and `quality`.

        One with two sites is a pair with a read on each; any other is one long read.
        """
        header = {
            "SQ": [{"SN": contig, "LN": LENGTH} for contig in contigs],
            "RG": [{"ID": "1", "SM": sample}],
        }
        path, records = self.folder / f"{name or sample}.bam", []
        contig = next(number for number, spelling in enumerate(contigs) if spelling.endswith("1"))
        with pysam.AlignmentFile(str(path), "wb", header=header) as bam:
            for number, fragment in enumerate(fragments):
                sites = sorted(key for key in fragment if isinstance(key, int))
                parts = [sites[:1], sites[1:]] if len(sites) == 2 else [sites]
                for mate, part in enumerate(parts):
                    record, start = pysam.AlignedSegment(bam.header), part[0] - 20
                    bases = list(BASES[start : part[-1] + 20])
                    for site in part:
                        if fragment[site]:
                            bases[site - 1 - start] = ALT[BASES[site - 1]]
                    record.query_name, record.query_sequence = f"f{number}", "".join(bases)
                    record.query_qualities = [fragment.get("quality", 35)] * len(bases)
                    record.reference_id, record.reference_start = contig, start
                    record.cigarstring, record.mapping_quality = f"{len(bases)}M", fragment.get("mapq", 60)
                    record.flag = fragment.get("flag", 0)
                    if len(parts) == 2:
                        record.flag |= 1 | 64 << mate
                        record.next_reference_id, record.next_reference_start = contig, sites[1 - mate] - 20
                    records.append(record)
            for record in sorted(records, key=lambda record: record.reference_start):
                bam.write(record)
        return path

    def ped(self, text="1 kid dad mum 1 0\n"):
        (self.folder / "trio.ped").write_text(text)
        return self.folder / "trio.ped"

    def result(self):
        """By position: the first sample's genotype, PS and STAGE."""
        with pysam.VariantFile(str(self.output)) as vcf:
            calls = ((record.pos, record.samples[0]) for record in vcf)
            return {
                position: ("|".join(map(str, call["GT"])), call["PS"], call["STAGE"])
                for position, call in calls
                if call.phased and len(set(call["GT"])) > 1
            }


def both(fragment, copies=2):
    """Copies of a fragment, and of the one from the other haplotype."""
    other = {key: 1 - value if isinstance(key, int) else value for key, value in fragment.items()}
    return [fragment, other] * copies
