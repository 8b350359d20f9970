"""Options, messages and exit status; no science."""
