"""Against the reference values of ISO 532-1 and DIN 45692, and the published roughness curves."""

import numpy as np
import pytest

from support import standards

MOSQITO_MEAN_ERROR_ASPER = {"zwicker_fastl_1990_fig11.2": 0.045, "daniel_weber_1997": 0.064}


@pytest.fixture
def folder(data):
    return data / "psychoacoustics"


def test_stationary_loudness_and_its_pattern_are_within_iso_tolerance(folder):
    cases = list(standards.stationary_cases(folder))
    assert len(cases) == 5
    for case in cases:
        assert case.measured == pytest.approx(case.expected, rel=0.01), case
        assert case.outside == 0, case


def test_loudness_over_time_is_within_iso_tolerance_at_every_point(folder):
    cases = list(standards.time_varying_cases(folder))
    assert len(cases) == 8
    for case in cases:
        assert case.measured == pytest.approx(case.expected, rel=0.01), case
        assert case.measured_n5 == pytest.approx(case.expected_n5, rel=0.01), case
        assert case.outside == 0, case


def test_sharpness_is_within_din_tolerance(folder):
    errors = standards.sharpness_errors(folder)
    assert len(errors) == 41
    assert {file: error for file, error in errors.items() if abs(error) > 1} == {}


def test_roughness_follows_the_published_curves_more_closely_than_mosqito(folder):
    errors = standards.roughness_errors(folder)
    for reference, limit in MOSQITO_MEAN_ERROR_ASPER.items():
        assert np.abs(errors[reference]).mean() < limit
