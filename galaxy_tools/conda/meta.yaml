{% set version = "0.1.0" %}

package:
  name: clonesmith
  version: {{ version }}

source:
  path: ../..

build:
  number: 0
  skip: true  # [py < 311]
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
    - setuptools >=77
    - cython >=3.1
  run:
    - python
    - gzip
    - sed
    - tar
    - biopython >=1.83
    - deflate >=0.8
    - python-isal >=1.6
    - jinja2 >=3.1
    - mappy >=2.28
    - matplotlib-base >=3.8
    - numpy >=2.0
    - pandas >=2.2
    - pybigtools >=0.2
    - pybwa >=2.2
    - pydantic >=2.7
    - pysam >=0.23
    - pyyaml >=6.0
    - rich >=13.7
    - scipy >=1.13
    - statsmodels >=0.14.2
    - typer >=0.15
    - xopen >=2.0

test:
  commands:
    - simulate_tumour.py --version
    - clonesmith demo --outdir demo

about:
  license: MIT
  license_file: LICENSE
  summary: Turn a real normal BAM into a subclonal tumour whose truth is known
