"""Tumour mutational burden: counting it, and modelling what a gene panel makes of it."""
