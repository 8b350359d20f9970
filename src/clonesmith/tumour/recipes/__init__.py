"""Ways to make a design: presets, random cohorts, a growth model, and tables of frequencies."""
