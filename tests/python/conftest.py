import pytest

pytest.register_assert_rewrite("program")


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    import program

    if request.param == "gpu" and not program.has_gpu():
        pytest.skip("there is no usable GPU")
    return ["--device", request.param]
