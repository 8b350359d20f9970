"""The parts of benchmarks/commands.py: the inputs, the jobs, and a timer for each interface."""
