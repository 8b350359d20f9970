"""The spellings of one contig."""

import re
from collections.abc import Callable, Iterable
from functools import cache

ContigKey = Callable[[str], str]  # gives the spellings of one contig the same key
_HUMAN_NUMBERS = {"23": "X", "24": "Y"}
_LAST_HUMAN_NUMBER = 26  # PLINK's for the mitochondrion


@cache
def plain_key(name: str) -> str:
    """One key for `chr20`, `20` and a spreadsheet's `20.0`, and for `chrM` and `MT`."""
    bare = re.sub(r"^(\d+)\.0$", r"\1", name.upper().removeprefix("CHR"))
    return "MT" if bare == "M" else bare


@cache
def human_key(name: str) -> str:
    """As `plain_key`, and one key for `23` and `chrX` too."""
    key = plain_key(name)
    return _HUMAN_NUMBERS.get(key, key)


def key_for(*sources: Iterable[str]) -> ContigKey:
    """`human_key`, unless the sources' contig names show a genome whose 23 and 24 are autosomes.

    A source spells each contig in one way: it is a genome, a BED file, or one sample's calls.
    """
    lettered = has_25 = False
    for source in sources:
        keys = set(map(plain_key, source))
        # A longer number is a scaffold's.
        last = max((int(key) for key in keys if key.isdecimal() and len(key) == 2), default=0)
        letters = not keys.isdisjoint(_HUMAN_NUMBERS.values())
        both = any({number, letter} <= keys for number, letter in _HUMAN_NUMBERS.items())
        if both or last > _LAST_HUMAN_NUMBER or (letters and last >= 25):
            return plain_key
        lettered, has_25 = lettered or letters, has_25 or last >= 25
    return plain_key if has_25 and not lettered else human_key


def is_autosome(key: str) -> bool:
    return key not in ("X", "Y", "MT")
