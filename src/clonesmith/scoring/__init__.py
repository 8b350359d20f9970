"""Scores of reconstructions and of variant calls against a known truth; needs no reads."""
