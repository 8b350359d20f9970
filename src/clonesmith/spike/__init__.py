"""A list of variants with their VAFs, made into an ordinary design and simulated."""
