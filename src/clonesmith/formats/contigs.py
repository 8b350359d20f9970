"""The spellings of one contig."""

_SYNONYMS = {"23": "X", "24": "Y", "M": "MT"}


def contig_key(name: str) -> str:
    """One key for `chr20` and `20`, for `23` and `chrX`, and for `chrM` and `MT`."""
    bare = name.upper().removeprefix("CHR")
    return _SYNONYMS.get(bare, bare)
