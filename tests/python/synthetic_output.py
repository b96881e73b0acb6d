"""Writes output files with analytic fields, and reads the data of drawn panels."""

import netCDF4
import numpy as np

UNITS = {"lat": "degrees_north", "lon": "degrees_east", "r": "1"}


def write_stream(path, model, coordinates, fields, times=(0,), positions=None):
    """`fields` maps a name to its dimensions and a function of the time and those coordinates.

    `positions` are the 2-D longitudes and latitudes of an ocean mesh.
    """
    with netCDF4.Dataset(path, "w") as data:
        data.model = model
        for name, values in ({"time": times} | coordinates).items():
            data.createDimension(name, len(values))
            data.createVariable(name, "f8", name)[:] = values
            data[name].units = UNITS.get(name, "m")
        data["time"].setncatts(
            {"units": "seconds since 2000-01-01", "calendar": "standard", "long_name": "time"}
        )
        for name, values in zip(("lon", "lat"), positions or (), strict=False):
            data.createVariable(name, "f8", ("y", "x"))[:] = values
            data[name].units = UNITS[name]
        for name, (dimensions, function) in fields.items():
            variable = data.createVariable(name, "f8", ("time", *dimensions.split()))
            variable.setncatts({"units": "m s-1", "long_name": name})
            points = np.meshgrid(*(data[d][:].data for d in variable.dimensions), indexing="ij")
            variable[:] = function(*points) + np.zeros(variable.shape)


def list_panels(figure):
    return [axes for axes in figure.axes if axes.get_title("left")]


def list_titles(figure):
    titles = (axes.get_title("left").replace("\n", " ") for axes in list_panels(figure))
    return [title[4:] if title.startswith("(") else title for title in titles]


def get_image(axes):
    """The artist with the panel's values. The image of obstacles has four channels."""
    artists = [*axes.images, *axes.collections]
    return next(a for a in artists if a.get_array() is not None and a.get_array().ndim == 2)


def get_values(axes):
    return np.ma.filled(get_image(axes).get_array(), np.nan)


def get_pixel_positions(axes):
    """The x and y of each value of an evenly spaced image."""
    left, right, bottom, top = get_image(axes).get_extent()
    y, x = ((np.arange(count) + 0.5) / count for count in get_values(axes).shape)
    return np.meshgrid(left + x * (right - left), bottom + y * (top - bottom))


def get_arrows(axes):
    """The x, y and the two components of each arrow."""
    (quiver,) = (artist for artist in axes.collections if hasattr(artist, "U"))
    return quiver.X, quiver.Y, quiver.U, quiver.V
