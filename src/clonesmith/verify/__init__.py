"""Recounts a simulated tumour from its reads, and compares the counts with its truth."""
