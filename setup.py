"""Lets older tools build the package; pyproject.toml holds every setting."""

from setuptools import setup

setup()
