# The name holds the version, because Nextflow reuses an environment for as long as this file is unchanged.
name: clonesmith-0.1.0
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - c-compiler # for the record loop and mappy
  - rust # for pybigtools
  - zlib
  - procps-ng # Nextflow measures tasks with ps
  - pip:
      - .
      - -r bigwig-requirements.txt
