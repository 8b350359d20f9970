"""From a design to clone genomes and expected values; never opens a BAM."""
