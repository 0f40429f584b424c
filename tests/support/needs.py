"""Tests that need a browser, a model or a server. `.ci/run` provides all three, so there a skip is a failure."""

import os

import pytest


def lacking(what):
    (pytest.fail if os.environ.get("ASKBENCH_TEST_NO_SKIPS") else pytest.skip)(f"this needs {what}")
