"""Chooses the colour map and the limits of a panel."""

import math
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.colors import Colormap, LogNorm, Normalize, SymLogNorm, TwoSlopeNorm

from barocline.plotting.coordinates import Array
from barocline.plotting.fields import Variable, get_relative_precision
from barocline.plotting.options import PlotOptions

SIGNED_PREFIXES = ("wind", "velocity", "upward", "radial", "southward", "eastward", "northward")
# Values of the other sign below this fraction of the magnitude do not make a field signed. Examples
# are the undershoots of a tracer, and sea water below 0 °C.
MAX_UNDERSHOOT = 0.1
LOG_DECADES, SYMMETRIC_LOG_DECADES = 5, 3


@dataclass(frozen=True)
class ValueRange:
    """Of the values that are not missing. Without any, the minimum exceeds the maximum."""

    minimum: float = math.inf
    maximum: float = -math.inf
    min_positive: float = math.inf

    @property
    def magnitude(self) -> float:
        return max(0, -self.minimum, self.maximum)

    @property
    def span(self) -> float:
        return max(0, self.maximum - self.minimum)

    def extend(self, values: Array) -> "ValueRange":
        finite = values[np.isfinite(values)]
        return ValueRange(
            float(finite.min(initial=self.minimum)),
            float(finite.max(initial=self.maximum)),
            float(finite[finite > 0].min(initial=self.min_positive)),
        )

    def is_uniform(self, variable: Variable) -> bool:
        return self.span <= max(get_relative_precision(variable) * self.magnitude, 1e-280)

    def has_both_signs(self) -> bool:
        return min(-self.minimum, self.maximum) > MAX_UNDERSHOOT * self.magnitude


@dataclass(frozen=True)
class ColourScale:
    lower: float
    upper: float
    norm: Normalize
    cmap: Colormap


def is_signed(variable: Variable, values: ValueRange) -> bool:
    """Whether it has both signs, or is a component or a perturbation that comes near zero."""
    words = str(variable.long_name).removeprefix("mean ").split() or [""]
    can_change_sign = words[-1] == "perturbation" or (
        words[0] in SIGNED_PREFIXES and words[-1] != "energy"
    )
    return values.has_both_signs() or (can_change_sign and values.span > 0.75 * values.magnitude)


def make_colour_scale(variable: Variable, values: ValueRange, options: PlotOptions) -> ColourScale:
    magnitude = values.magnitude
    is_diverging = is_signed(variable, values)
    if options.limits:
        lower, upper = options.limits
        is_diverging = lower < 0 < upper
    elif values.is_uniform(variable):
        centre = values.maximum if magnitude > 1e-280 else 0
        lower, upper = centre - (abs(centre) / 10 or 1), centre + (abs(centre) / 10 or 1)
        is_diverging = centre == 0
    elif is_diverging or (options.log and values.maximum < magnitude):
        lower, upper, is_diverging = -magnitude, magnitude, True
    elif options.log:
        lower, upper = max(values.min_positive, magnitude * 10.0**-LOG_DECADES), magnitude
        lower = lower if lower < upper else upper / 10
    else:
        lower, upper = values.minimum, values.maximum
    name = options.colormap or ("RdBu_r" if is_diverging else "viridis")
    return ColourScale(
        lower, upper, make_norm(lower, upper, options.log), matplotlib.colormaps[name]
    )


def make_norm(lower: float, upper: float, is_logarithmic: bool) -> Normalize:
    if is_logarithmic and lower > 0:
        return LogNorm(lower, upper)
    if is_logarithmic:
        return SymLogNorm(compute_linear_threshold(max(-lower, upper)), vmin=lower, vmax=upper)
    if (
        lower < 0 < upper
        and min(-lower, upper) > MAX_UNDERSHOOT * (upper - lower)
        and lower != -upper
    ):
        return TwoSlopeNorm(0, lower, upper)
    return Normalize(lower, upper)


def compute_linear_threshold(magnitude: float) -> float:
    """A symmetric logarithmic scale is linear below this power of 10."""
    return float(10.0 ** (math.ceil(math.log10(magnitude)) - SYMMETRIC_LOG_DECADES))
