"""A synthetic normal sample: a genome, its germline variants and aligned reads."""
