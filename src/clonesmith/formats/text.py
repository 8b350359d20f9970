"""Opening the text files that people save, compressed or not."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from isal.igzip_lib import IsalError
from xopen import xopen

from clonesmith.errors import InputError


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Read UTF-8 text with any line ending; a file that is not such text raises InputError."""
    # Given a nameless handle, xopen goes by the content.
    with open(path, "rb") as named, open(named.fileno(), "rb", closefd=False) as raw:
        try:
            with xopen(raw, "rt", encoding="utf-8-sig", threads=0) as text:
                yield text
        except UnicodeDecodeError as error:
            if error.object.startswith(b"BCF\2"):
                raise InputError(f"{path} is BCF; convert it to VCF with `bcftools view -Oz`") from error
            raise InputError(f"{path} is not UTF-8 text; save it as plain text or 'CSV UTF-8'") from error
        except (EOFError, gzip.BadGzipFile, zlib.error, IsalError) as error:  # type: ignore[misc]
            raise InputError(f"{path} is a damaged or truncated gzip file; copy it again") from error
