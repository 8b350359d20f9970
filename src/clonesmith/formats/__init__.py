"""Other programs' files, to and from typed records."""
