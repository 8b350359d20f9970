"""The truth folder."""
