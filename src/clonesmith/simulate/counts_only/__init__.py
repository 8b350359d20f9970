"""A tumour as read counts alone, with no donor."""
