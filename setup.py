"""Compiles the record loops; everything else about the build is in pyproject.toml."""

from pathlib import Path

from Cython.Build import cythonize
from setuptools import setup

COMPILED = sorted(str(path) for path in Path("src").rglob("_[a-z]*.py"))
DIRECTIVES = {"boundscheck": False, "wraparound": False, "cdivision": True, "initializedcheck": False}

setup(ext_modules=cythonize(COMPILED, build_dir="build/cython", compiler_directives=DIRECTIVES))
