"""The spherical transform, from Python."""

import numpy as np
import pytest
from program import has_gpu

import barocline


def test_low_degree_harmonics_match_closed_forms(device):
    sphere = barocline.SphericalTransform(5, device=device[1])
    theta, phi = sphere.colatitudes[:, None], sphere.longitudes
    coefficients = np.zeros(len(sphere.degrees), complex)
    coefficients[sphere.mode(2, 1)] = 2 - 3j
    amplitude = -np.sqrt(15 / (8 * np.pi)) * (2 - 3j) * np.exp(1j * phi)
    values = (amplitude * np.sin(theta) * np.cos(theta)).real
    theta_derivative, phi_derivative = (
        (amplitude * np.cos(2 * theta)).real,
        (1j * amplitude * np.cos(theta)).real,
    )
    assert np.abs(sphere.synthesise(coefficients) - values).max() < 1e-14
    assert np.abs(sphere.analyse(values) - coefficients).max() < 1e-14
    assert np.allclose(
        sphere.synthesise_vector(coefficients, 0), (theta_derivative, phi_derivative), 0, 1e-14
    )
    assert np.allclose(
        sphere.synthesise_vector(0, coefficients), (phi_derivative, -theta_derivative), 0, 1e-14
    )
    assert sphere.weights.sum() == pytest.approx(2, abs=1e-15)


@pytest.mark.parametrize("seed", range(12))
def test_random_batches_round_trip(device, seed):
    random = np.random.default_rng(seed)
    lmax = int(random.integers(3, 60))
    grid = {"latitudes": lmax + 1, "longitudes": 128} if seed % 2 else {}
    sphere = barocline.SphericalTransform(lmax, symmetry=1 + seed % 3, device=device[1], **grid)
    for batch in ((), tuple(random.integers(1, 6, 2)), (0,)):
        real, imaginary = random.normal(size=(2, 2, *batch, len(sphere.degrees)))
        s, t = (real + 1j * imaginary * (sphere.orders > 0)) * (sphere.degrees > 0)
        values = sphere.synthesise(s)
        assert values.shape == (*batch, *sphere.shape)
        assert np.allclose(sphere.analyse(values), s, 0, 1e-12)
        assert np.allclose(sphere.analyse_vector(*sphere.synthesise_vector(s, t)), (s, t), 0, 1e-12)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_arrays_can_stay_on_the_gpu(library):
    if not has_gpu():
        pytest.skip("there is no usable GPU")
    gpu_library = pytest.importorskip(library)
    sphere = barocline.SphericalTransform(20, device="gpu")
    host = np.random.default_rng(1).normal(size=(2, 3, *sphere.shape))
    device_values = gpu_library.asarray(host, **({"device": "cuda"} if library == "torch" else {}))
    expected = sphere.analyse_vector(*host)
    s, t = (0j * device_values.reshape(2, 3, -1)[n, :, : len(sphere.degrees)] for n in range(2))
    sphere.analyse_vector(device_values[0], device_values[1], out=(s, t))
    assert np.array_equal([s.tolist(), t.tolist()], expected)
    sphere.synthesise(s, out=device_values[1])
    assert np.array_equal(device_values[1].tolist(), sphere.synthesise(expected[0]))


def test_non_contiguous_output_is_rejected():
    sphere = barocline.SphericalTransform(7)
    with pytest.raises(TypeError):
        sphere.synthesise(np.ones(36), np.zeros(sphere.shape[::-1]).T)


def test_invalid_input_is_rejected():
    sphere = barocline.SphericalTransform(7)
    for message, invalid_call in {
        "lmax: expected": lambda: barocline.SphericalTransform(10**6),
        "expected at least 8 latitudes": lambda: barocline.SphericalTransform(7, latitudes=7),
        "such as 24, got 22": lambda: barocline.SphericalTransform(7, longitudes=22),
        "of shape": lambda: sphere.synthesise(np.ones(3)),
        "complex128": lambda: sphere.analyse(np.ones(sphere.shape), np.ones(36)),
        "expected real": lambda: sphere.analyse(np.ones(sphere.shape, complex)),
        "expected a mode": lambda: sphere.mode(2, 3),
    }.items():
        with pytest.raises(barocline.InputError, match=message):
            invalid_call()
