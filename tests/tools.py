"""What a test needs beside hexlos. Without it a user's run skips the test, and CI fails it."""

import importlib
import os
import shutil

import pytest


def missing(what):
    stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    stop(f"this test needs {what}, which is not installed")


def tool(*names):
    """The path of the first of these programs that is on PATH."""
    return next(filter(None, map(shutil.which, names)), None) or missing(" or ".join(names))


def library(name):
    """An optional Python module."""
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(name)
