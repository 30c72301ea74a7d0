import numpy as np
from scipy.special import stdtr

from core.stats import t_tail


def test_the_t_tail_is_scipys_to_eight_digits_however_far_out():
    t = np.array([-40, -2, 0, 1e-9, 0.3, 1, 1.96, 3, 8, 30, 1e3, 1e12, np.inf])[:, None]
    degrees = np.array([1, 2, 3.5, 9, 30, 359, 3_000, 300_000])
    assert np.allclose(t_tail(t, degrees), stdtr(degrees, -t), rtol=1e-8, atol=1e-100)
    assert np.isclose(t_tail(2.228139, 10), 0.025) and np.isnan(t_tail(np.nan, 5))
