"""The spellings of one contig."""

_SYNONYMS = {"23": "X", "24": "Y", "M": "MT"}


def contig_key(name: str) -> str:
    """One key for `chr20` and `20`, for `23` and `chrX`, and for `chrM` and `MT`."""
    # No contig may hold an apostrophe, but a table has one before a name that would run as a formula.
    bare = name.removeprefix("'").upper().removeprefix("CHR")
    return _SYNONYMS.get(bare, bare)
