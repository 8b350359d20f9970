"""The segment model against plain lists of bases, and against values worked out by hand."""

import random
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest

from clonesmith.errors import InputError
from clonesmith.formats.reference import Reference
from clonesmith.simulate.template import Template
from clonesmith.tumour.design import Design
from clonesmith.tumour.evolution import grow_tumour
from clonesmith.tumour.expected import expected_junctions, expected_variants
from clonesmith.tumour.host import Host

LENGTH = 120
OTHER = dict(zip("ACGT", "TGCA", strict=True))


@pytest.fixture(scope="module")
def sequences():
    rng = random.Random(0)
    return {name: "".join(rng.choices("ACGT", k=LENGTH)) for name in ("a", "b")}


@pytest.fixture(scope="module")
def host(sequences, tmp_path_factory):
    folder = tmp_path_factory.mktemp("genome")
    (folder / "ref.fa").write_text("".join(f">{name}\n{bases}\n" for name, bases in sequences.items()))
    reference = Reference(folder / "ref.fa", folder / "index")
    return Host(
        reference.contigs,
        np.array([reference.contigs.span(0), reference.contigs.span(1)]),
        reference=reference,
    )


@dataclass(frozen=True)
class Base:
    contig: str
    position: int  # 1-based
    haplotype: int
    letter: str  # on the reference's strand
    homologue: tuple  # these two sort by age
    age: tuple
    forward: bool = True


def turned(bases):
    return [base and replace(base, forward=not base.forward) for base in reversed(bases)]


class Strings:
    """Chromosomes as lists of bases, with None where a loss left a gap. Each event says whether it could be made."""

    def __init__(self, sequences):
        self.clock = 0
        self.chromosomes = [
            [Base(name, at, side, letter, (0, side), (0,)) for at, letter in enumerate(bases, 1)]
            for name, bases in sequences.items()
            for side in (1, 2)
        ]

    def copied(self, base, *, new_homologue=True):
        homologue = (self.clock, *base.homologue) if new_homologue else base.homologue
        return replace(base, homologue=homologue, age=(self.clock, *base.age))

    def find(self, test):
        return [
            (number, index, base)
            for number, bases in enumerate(self.chromosomes)
            for index, base in enumerate(bases)
            if base and test(base)
        ]

    def copy_at(self, contig, position, side, nth):
        found = self.find(
            lambda base: (base.contig, base.position, base.haplotype) == (contig, position, side)
        )
        return next(iter(sorted(found, key=lambda each: each[2].age)[nth - 1 :]), None)

    def wgd(self):
        self.chromosomes += [[base and self.copied(base) for base in bases] for bases in self.chromosomes]
        return True

    def snv(self, site, alt):
        if found := self.copy_at(*site):
            self.chromosomes[found[0]][found[1]] = replace(found[2], letter=alt)
        return bool(found)

    def translocation(self, sites, reciprocal, inverted):
        found = [self.copy_at(*site) for site in sites]
        if None in found or found[0][0] == found[1][0]:
            return False
        halves = []
        for number, index, base in found:
            bases = self.chromosomes[number] if base.forward else turned(self.chromosomes[number])
            after = index + 1 if base.forward else len(bases) - index
            halves += [bases[:after], bases[after:]]
        one, two, three, four = halves
        made = [one + turned(three), turned(four) + two] if inverted else [one + four, three + two]
        kept = [
            bases for number, bases in enumerate(self.chromosomes) if number not in (found[0][0], found[1][0])
        ]
        self.chromosomes = kept + made[: 1 + reciprocal]
        return True

    def regional(self, kind, contig, start, end, side, nth):
        here = self.find(
            lambda base: (base.contig, base.haplotype) == (contig, side) and start <= base.position <= end
        )
        homologues = sorted({base.homologue for *_, base in here})
        if len(homologues) < nth:
            return False
        chosen = [each for each in here if each[2].homologue == homologues[nth - 1]]
        if kind == "loss":
            for number, index, _ in chosen:
                self.chromosomes[number][index] = None
        elif kind == "gain":
            extra = {number: [None] * len(self.chromosomes[number]) for number, *_ in chosen}
            for number, index, base in chosen:
                extra[number][index] = self.copied(base)
            self.chromosomes += extra.values()
        else:
            return self.rearranged(kind, chosen)
        return True

    def rearranged(self, kind, chosen):
        positions = [base.position for *_, base in chosen]
        firsts, lasts = (
            [each for each in chosen if each[2].position == at] for at in (min(positions), max(positions))
        )
        if len(firsts) > 1 or len(lasts) > 1 or firsts[0][0] != lasts[0][0]:
            return (
                False  # the choice among repeated ends, and ends on two chromosomes, have tests of their own
            )
        (number, one, first), (_, two, last) = firsts[0], lasts[0]
        low, high = sorted((one + (not first.forward), two + last.forward))
        bases = self.chromosomes[number]
        span = bases[low:high]
        if not any(span):
            return False
        twin = [base and self.copied(base, new_homologue=False) for base in span]
        bases[low:high] = {"deletion": [], "inversion": turned(span), "duplication": span + twin}[kind]
        return True

    def molecules(self):
        text = " ".join(
            "".join(
                " " if not base else base.letter if base.forward else OTHER[base.letter] for base in bases
            )
            for bases in self.chromosomes
        )
        return Counter(map(either_strand, text.split()))


def either_strand(text):
    return min(text, "".join(OTHER[letter] for letter in reversed(text)))


def random_events(rng, strings, sequences, used):
    def site():
        return rng.choice("ab"), rng.randint(1, LENGTH), rng.randint(1, 2), rng.choice([1, 1, 2])

    for _ in range(rng.randint(3, 9)):
        strings.clock += 1
        kind = rng.choice(
            ["snv"] * 4
            + ["gain", "loss", "deletion", "duplication", "inversion", "translocation"] * 2
            + ["wgd"]
        )
        contig, position, side, nth = first = site()
        if kind == "wgd" and strings.wgd():
            yield {"type": "wgd"}
        elif kind == "snv":
            ref = sequences[contig][position - 1]
            if (contig, position) not in used and strings.snv(first, OTHER[ref]):
                used.add((contig, position))
                where = {"position": f"{contig}:{position}", "haplotype": side, "copy": nth}
                yield {"type": "variant", "ref": ref, "alt": OTHER[ref], **where}
        elif kind == "translocation":
            second, options = site(), {"reciprocal": rng.random() < 0.7, "inverted": rng.random() < 0.3}
            if strings.translocation([first, second], **options):
                contigs, positions, sides, copies = zip(first, second, strict=True)
                texts = [f"{name}:{at}" for name, at in zip(contigs, positions, strict=True)]
                yield {"type": kind, "positions": texts, "haplotypes": sides, "copies": copies, **options}
        else:
            end = min(LENGTH, position + rng.randint(0, 70))
            if strings.regional(kind, contig, position, end, side, nth):
                yield {"type": kind, "region": f"{contig}:{position}-{end}", "haplotype": side, "copy": nth}


def model_molecules(tumour, population):
    """Read off as fragments read them: from a first segment, on through every junction."""
    table, found = tumour.segments, Counter()
    for row in np.flatnonzero(table.karyotype == tumour.karyotype_of[population]):
        chromosome = tumour.genomes[population].chromosomes[table.chromosome[row]]
        position = table.position[row]
        if position == 0 or chromosome[position - 1].haplotype < 0:
            template = Template(tumour, population, row)
            own = template.haplotype_strand(template.low, template.high, template.haplotype)
            own = template.with_variants(own, template.variants(template.low, template.high))
            left, right = (template.beyond(side, 5_000) for side in (0, 1))
            parts = (
                left.strand.part(slice(left.free_end)).mirrored(),
                own,
                right.strand.part(slice(right.free_end)),
            )
            found[either_strand("".join(part.bases.tobytes().decode() for part in parts))] += 1
    return found


@pytest.mark.parametrize("seed", range(150))
def test_random_events_give_the_same_molecules_as_on_plain_strings(seed, host, sequences):
    rng, strings, used = random.Random(seed), Strings(sequences), set()
    clones, molecules, bases = [], [], []
    for name, parent, prevalence in (("trunk", None, 0.8), ("child", "trunk", 0.3)):
        events = list(random_events(rng, strings, sequences, used))
        clones.append({"name": name, "parent": parent, "prevalence": prevalence, "events": events})
        molecules.append(strings.molecules())
        bases.append([base for *_, base in strings.find(bool)])
    tumour = grow_tumour(Design.model_validate({"clones": clones}), host)

    assert [model_molecules(tumour, population) for population in (0, 1)] == molecules
    for variant, vaf in zip(tumour.variants, expected_variants(tumour).fraction[0], strict=True):
        site = host.contigs.locate(variant.place)
        letters = [[base.letter for base in own if (base.contig, base.position) == site] for own in bases]
        alt = 0.5 * letters[0].count(variant.alt.decode()) + 0.3 * letters[1].count(variant.alt.decode())
        assert vaf == pytest.approx(alt / (0.2 * 2 + 0.5 * len(letters[0]) + 0.3 * len(letters[1])))


def grown(host, *clones):
    return grow_tumour(Design.model_validate({"clones": clones}), host)


def snv(sequences, position, **fields):
    ref = sequences["a"][position - 1]
    return {
        "type": "variant",
        "position": f"a:{position}",
        "ref": ref,
        "alt": OTHER[ref],
        "haplotype": 1,
        **fields,
    }


def test_order_decides_how_many_copies_carry_a_variant(host, sequences):
    gain, loss = ({"type": kind, "region": "a", "haplotype": 1, "copy": 1} for kind in ("gain", "loss"))
    trunk = {"name": "t", "prevalence": 0.8, "events": [snv(sequences, 10), gain, snv(sequences, 20, copy=1)]}
    expected = expected_variants(
        grown(host, trunk, {"name": "c", "parent": "t", "prevalence": 0.3, "events": [loss]})
    )
    # Copies a cell: 0.2 x 2 + 0.5 x 3 + 0.3 x 2 = 2.5. The child lost the copy with the later SNV.
    assert expected.fraction[0] == pytest.approx([(0.5 * 2 + 0.3) / 2.5, 0.5 / 2.5])
    assert expected.cells[0] == pytest.approx([0.8, 0.5])


def test_two_roots_share_nothing(host, sequences):
    clones = [
        {"name": name, "prevalence": share, "events": [snv(sequences, at)]}
        for name, share, at in (("x", 0.5, 10), ("y", 0.2, 20))
    ]
    assert expected_variants(grown(host, *clones)).fraction[0] == pytest.approx([0.25, 0.1])


def test_a_junction_is_doubled_by_a_later_wgd(host):
    events = [{"type": "translocation", "positions": ["a:50", "b:70"], "haplotypes": [1, 2]}, {"type": "wgd"}]
    tumour = grown(host, {"name": "t", "prevalence": 0.5, "events": events})
    ends = [
        [(host.contigs.position_text(end.place), end.keeps_left) for end in each.ends]
        for each in tumour.junctions
    ]
    assert ends == [[("a:50", True), ("b:71", False)], [("a:51", False), ("b:70", True)]]
    assert expected_junctions(tumour).fraction[0] == pytest.approx(
        [1 / 3, 1 / 3]
    )  # 0.5 x 2 of 0.5 x 4 + 0.5 x 2


def test_a_deletion_over_a_translocation_joins_its_flanks(host, sequences):
    events = [
        {"type": "translocation", "positions": ["a:50", "b:70"], "haplotypes": [1, 1]},
        {"type": "deletion", "region": "a:41-60", "haplotype": 1},
    ]
    a, b = sequences["a"], sequences["b"]
    molecules = model_molecules(grown(host, {"name": "t", "prevalence": 1, "events": events}), 0)
    assert molecules == Counter(map(either_strand, [a, b, a[:40] + a[60:], b[:70], b[70:]]))


def test_a_deletion_inside_a_duplication_takes_one_of_its_copies(host, sequences):
    events = [
        {"type": kind, "region": region, "haplotype": 1}
        for kind, region in (("duplication", "a:21-60"), ("deletion", "a:31-40"))
    ]
    a = sequences["a"]
    assert either_strand(a[:30] + a[40:60] + a[20:]) in model_molecules(
        grown(host, {"name": "t", "prevalence": 1, "events": events}), 0
    )


def test_an_insertion_is_copied_and_turned_with_its_flanks(host, sequences):
    events = [
        {"type": "insertion", "position": "a:50", "sequence": "aacc ggta", "haplotype": 1},
        {"type": "duplication", "region": "a:41-60", "haplotype": 1},
        {"type": "inversion", "region": "a:11-100", "haplotype": 1},
    ]
    a = sequences["a"]
    inside = a[10:40] + 2 * (a[40:50] + "AACCGGTA" + a[50:60]) + a[60:100]
    wanted = a[:10] + "".join(OTHER[letter] for letter in reversed(inside)) + a[100:]
    assert either_strand(wanted) in model_molecules(
        grown(host, {"name": "t", "prevalence": 1, "events": events}), 0
    )


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([{"type": "loss", "region": "a", "haplotype": 1}] * 2, r"event 2 \(loss\): no copy of haplotype 1"),
        (
            [{"type": "gain", "region": "a", "haplotype": 1, "copy": 2}],
            "copy 2 is asked, but haplotype 1 has only 1",
        ),
        ([{"type": "gain", "region": "a:100-200"}], "off the contig"),
        ([{"type": "gain", "region": "z"}], "no contig 'z'"),
        ([{"type": "snvs", "count": 1_000}], "no room for so many"),
        ([{"type": "wgd"}] * 10, "limit of 1,000 copies"),
        (
            [{"type": "translocation", "positions": ["a:5", "a:50"], "haplotypes": [1, 1]}],
            "on one chromosome",
        ),
    ],
)
def test_an_event_that_cannot_be_made_is_refused(host, events, message):
    with pytest.raises(InputError, match=message):
        grown(host, {"name": "t", "prevalence": 1, "events": events})
