"""The variables that a figure shows by default, if a file has more than it can hold."""

from collections.abc import Sequence

from barocline.plotting.fields import Variable

FEATURED_NAMES = (
    "theta",
    # BFM: production, the nutrients, the carbonate system, and one pool of each other kind.
    *("Chla", "ruPPYc", "N3n", "N1p", "N5s", "O2o", "pH", "O3c", "P1c", "B1c", "Z4c", "R6c"),
    "N4n",
)


def sort_featured_first(variables: Sequence[Variable]) -> list[Variable]:
    ranks = {name: rank for rank, name in enumerate(FEATURED_NAMES)}
    return sorted(variables, key=lambda variable: ranks.get(variable.name, len(ranks)))


def select_summary_series(names: Sequence[str]) -> set[str]:
    """Of the time series of many tracers, the totals of the elements, and the contents and ranges
    of the featured tracers, or else of all.
    """
    tracers = [name.removesuffix("_total") for name in names if name.endswith("_total")]
    featured = [name for name in tracers if name in FEATURED_NAMES] or tracers
    elements = {name for name in names if name.startswith("total_")}
    return elements | {f"{name}_{kind}" for name in featured for kind in ("total", "min", "max")}
