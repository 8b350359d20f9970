{% set version = "0.1.0" %}

package:
  name: clonesmith
  version: {{ version }}

source:
  path: ../..

build:
  number: 0
  skip: true  # [py < 314]
  script:
    - {{ PYTHON }} -m pip install . --no-deps --no-build-isolation -vv
    - install -m 755 bin/*.py "$PREFIX/bin"
  entry_points:
    - clonesmith = clonesmith.cli.main:main
  run_exports:
    - {{ pin_subpackage("clonesmith", max_pin="x.x") }}

requirements:
  build:
    - {{ compiler("c") }}
  host:
    - python
    - pip
    - setuptools >=84
    - cython >=3.3
  run:
    - python
    - gzip
    - sed
    - tar
    - biopython >=1.89
    - deflate >=0.9
    - python-isal >=1.9
    - jinja2 >=3.1
    - mappy >=2.31
    - matplotlib-base >=3.11
    - numpy >=2.6
    - pandas >=3.1
    - pybigtools >=0.3
    - pybwa >=2.3
    - pydantic >=2.14
    - pysam >=0.24
    - pyyaml >=6.0
    - rich >=15.0
    - scipy >=1.18
    - statsmodels >=0.15
    - typer >=0.37
    - xopen >=2.1

test:
  commands:
    - simulate_tumour.py --version
    - clonesmith demo --outdir demo

about:
  license: MIT
  license_file: LICENSE
  summary: Turn a real normal BAM into a subclonal tumour whose truth is known
