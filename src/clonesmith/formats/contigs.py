"""The spellings of one contig."""

_HUMAN_NUMBERS = {"23": "X", "24": "Y"}


def plain_key(name: str) -> str:
    """One key for `chr20` and `20`, and for `chrM` and `MT`."""
    bare = name.upper().removeprefix("CHR")
    return "MT" if bare == "M" else bare


def contig_key(name: str) -> str:
    """As `plain_key`, and one key for `23` and `chrX` too."""
    key = plain_key(name)
    return _HUMAN_NUMBERS.get(key, key)
