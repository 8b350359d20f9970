"""Digests of files."""

import hashlib
import os
from pathlib import Path


def sha256(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sampled_sha256(path: Path) -> str:
    """Of the size and 64 evenly spaced stretches of 64 KiB: it tells one genome from another without reading it."""
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha256(str(size).encode())
        for offset in range(0, size, max(size // 64 + 1, 1 << 16)):
            digest.update(os.pread(file.fileno(), 1 << 16, offset))
    return digest.hexdigest()
