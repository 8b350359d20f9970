"""Joining heterozygous sites into phase sets: by reads, by parent of origin and by population phase."""
