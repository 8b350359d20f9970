"""The steps that the Nextflow pipeline runs, each in a folder of its own."""
