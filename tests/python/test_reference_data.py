"""BAROCLINE_REFERENCE_DIR, if set, must be complete: a test that globs could pass without it."""

import os
from pathlib import Path

import pytest

MIN_FILE_COUNTS = {
    "weather/*_100x50_*steps.nc": 5,
    "les/palm/*/*_p3d": 16,
    "ocean/agrif_nordic/*": 5,
    "ocean/basin_nemo4.0/*": 6,
    "ocean/bfm/*.nc": 2,
    "ocean/bfm/*/RESTARTS/*": 153,
    "ocean/bfm/namelists/*/*.nml": 20,
    "ocean/copernicus/*": 3,
    "ocean/glo12_subset/*": 12,
    "ocean/gyre_nemo3.6/*": 5,
    "ocean/gyre_nemo4.2.0/*": 6,
    "ocean/ogstm_*.nc": 4,
    "ocean/orca2_mesh/*": 1,
    "shell/*.csv": 5,
    "shell/*_input": 8,
    "shell/*_minimal": 4,
    "shell/runs/*/main_input*": 16,
    "shell/runs/*/tolerances.csv": 8,
}


def test_reference_directory_is_complete():
    if "BAROCLINE_REFERENCE_DIR" not in os.environ:
        pytest.skip("BAROCLINE_REFERENCE_DIR is not set")
    directory = Path(os.environ["BAROCLINE_REFERENCE_DIR"])
    errors = [
        f"{directory / pattern}: expected at least {expected} files, got {actual}"
        for pattern, expected in MIN_FILE_COUNTS.items()
        if (actual := len(list(directory.glob(pattern)))) < expected
    ]
    assert not errors, "\n".join(errors)
