"""Streaming of alignments; knows nothing of tumours."""
