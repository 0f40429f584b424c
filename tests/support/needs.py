"""Tests that need a browser, a model or a server. `.ci/run` provides all three, so there a skip is a failure."""

import os

import pytest
import requests

from tests.support.server import eventually


def lacking(what):
    (pytest.fail if os.environ.get("ASKBENCH_TEST_NO_SKIPS") else pytest.skip)(f"this needs {what}")


def llama_url():
    """The address of the llama.cpp server, once it has loaded its model."""
    url = os.environ.get("ASKBENCH_TEST_LLAMA_URL") or lacking("a llama.cpp server, which .ci/run starts")

    def is_up():
        try:
            return requests.get(f"{url}/health", timeout=5).ok
        except requests.ConnectionError:
            return False

    eventually(is_up, seconds=60)
    return url
