"""A design from what callers report of a real tumour."""
