import pytest
from scipy.stats import beta

from f2seal.report.intervals import exact_interval


@pytest.mark.parametrize("trials", [1, 2, 18, 54, 1000, 10**6, 10**9])
def test_intervals_are_those_of_scipy(trials):
    for errors in {0, 1, trials // 3, trials - 1, trials}:
        low = beta.ppf(0.025, errors, trials - errors + 1) if errors else 0
        high = beta.ppf(0.975, errors + 1, trials - errors) if errors < trials else 1
        assert exact_interval(errors, trials) == pytest.approx((low, high), abs=1e-8)


def test_no_trials_show_nothing():
    assert exact_interval(0, 0) == (0, 1)
