"""The messages that a rank of each model's large benchmark sends in one time step."""

import math
from dataclasses import dataclass

WORD_BYTES = 8


@dataclass
class Traffic:
    bytes: float
    overlapped_bytes: float  # those that are in flight while the rank computes
    message_count: float
    reduction_count: int  # global reductions for which the step waits


def count_weather_traffic(grid: tuple[int, ...], layout: tuple[int, ...]) -> Traffic:
    """`grid` and `layout` are along x and z. Steps alternate between the axes."""
    halo_width, field_count = 12, 4
    (nx, nz), (x_ranks, z_ranks) = grid, layout
    x_neighbours, z_neighbours = 2 * (x_ranks > 1), min(z_ranks - 1, 2)  # z ends at walls
    edge_cells = (x_neighbours * nz / z_ranks + z_neighbours * nx / x_ranks) / 2
    sent_bytes = edge_cells * halo_width * field_count * WORD_BYTES
    return Traffic(sent_bytes, sent_bytes, (x_neighbours + z_neighbours) / 2, 0)


def list_interface_bytes(grid: tuple[int, ...], slab_count: int) -> list[int]:
    """The size of a message in each round of the pressure solver's scan over the slabs.

    A round omits the modes that decay to rounding over its distance. The cells are those of
    `les-large`, whose height is 3/4 of their width.
    """
    nx, ny, nz = grid
    sizes = []
    for digit in range((slab_count - 1).bit_length(), 0, -1):
        distance = ny // slab_count * ((slab_count - 1) >> digit)
        max_rate = math.log(8 * 2**52) / distance if distance else math.inf
        wavenumber_count, mode_count = (
            sum(
                2 * math.asinh(ratio * math.sin(math.pi * n / period)) <= max_rate
                for n in range(count)
            )
            for ratio, period, count in ((1, nx, nx // 2 + 1), (4 / 3, 2 * nz, nz))
        )
        sizes.append(2 * WORD_BYTES * (2 + wavenumber_count * mode_count))
    return sizes


def count_les_traffic(grid: tuple[int, ...], layout: tuple[int, ...]) -> Traffic:
    """`layout` is the number of slabs along y. An exchange has 2 messages in each stage."""
    (nx, ny, nz), (slab_count,) = grid, layout
    row_bytes = (nx + 6) * nz * WORD_BYTES
    # One row of the four unknowns; then their other two rows with one of the viscosity; then v.
    first_rows, deferred_rows, v_row = 4 * row_bytes, 9 * row_bytes, nx * nz * WORD_BYTES
    sizes = [first_rows, deferred_rows, v_row, *list_interface_bytes(grid, slab_count)]
    overlapped_bytes = v_row + deferred_rows * (ny // slab_count >= 32)
    return Traffic(6 * sum(sizes), 6 * overlapped_bytes, 6 * len(sizes), 1)


def count_ocean_traffic(grid: tuple[int, ...], layout: tuple[int, ...]) -> Traffic:
    """For an interior rank whose part of `grid` is all wet, with 51 tracers."""
    halo_width, field_count = 2, 52
    (nx, ny, nz), (x_ranks, y_ranks) = grid, layout
    x_neighbours, y_neighbours = min(x_ranks - 1, 2), min(y_ranks - 1, 2)
    edge_cells = (x_neighbours * ny / y_ranks + y_neighbours * nx / x_ranks) * nz
    sent_bytes = edge_cells * halo_width * field_count * WORD_BYTES
    return Traffic(sent_bytes, sent_bytes, x_neighbours + y_neighbours, 0)


def count_shell_traffic(grid: tuple[int, ...], layout: tuple[int, ...]) -> Traffic:
    """`grid` is `nr` and `lmax` of a dynamo, and `layout` is along the latitudes and the radii."""
    profile_count, series_count = 19, 23
    # The polar Fourier coefficients that are negligible are not sent. This is the fraction at
    # degree 511; it falls with the degree.
    series_fraction = 0.735
    (nr, lmax), (y_ranks, z_ranks) = grid, layout
    rank_count, level_count = y_ranks * z_ranks, math.ceil(nr / z_ranks)
    latitude_count = 2 * (((3 * lmax + 2) // 2 | 1) // 2 + 1)
    series_size = (lmax + 1) * latitude_count
    levels_in_memory = 8e9 / (28 * 16 * series_size) * (y_ranks / 6 if y_ranks > 1 else 1)
    pipelined_levels = level_count if level_count < 8 else min(math.ceil(level_count / 2), 32)
    batch_count = math.ceil(level_count / max(1, int(min(levels_in_memory, pipelined_levels))))
    profile_terms = profile_count * (lmax + 1) * (lmax + 2) / 2 * (1 - 1 / rank_count)
    series_terms = series_count * series_fraction * series_size * (1 - 1 / y_ranks)
    sent_bytes = 2 * WORD_BYTES * nr * (profile_terms + series_terms) / rank_count
    message_count = 2 * batch_count * (rank_count + y_ranks - 2)
    return Traffic(sent_bytes, sent_bytes * (1 - 1 / batch_count), message_count, 1)
