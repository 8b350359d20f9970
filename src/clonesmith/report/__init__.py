"""Self-contained HTML pages, and the drawings that several reports share."""
