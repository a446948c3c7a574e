"""Skipping a test for want of a browser, client or model, which CI does not allow."""

import os

import pytest


def need(found, what):
    """Return `found`; if there is none, skip the test by name, or in CI fail it."""
    if not found:
        stop = pytest.fail if os.environ.get("OMNI_MEMORY_TEST_ALL") else pytest.skip
        stop(f"{what} is not installed")
    return found
