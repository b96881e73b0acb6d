"""Write city_static.nc, the invented district of les/city, as a PALM static driver."""

from pathlib import Path

import netCDF4
import numpy as np

SPACING = 2.0
BLOCK = 64  # m, with its streets
STREET = 20
FILL = -99


def main() -> None:
    x, y = (np.arange(SPACING / 2, length, SPACING) for length in (384, 256))
    east, north = np.meshgrid(x, y)
    column, row = (east // BLOCK).astype(int), (north // BLOCK).astype(int)
    centre_distance = np.maximum(abs(east % BLOCK - BLOCK / 2), abs(north % BLOCK - BLOCK / 2))
    block_index = 6 * row + column

    is_square = (column == 3) & (row == 1)
    is_courtyard = (block_index % 3 == 0) & (centre_distance < 10)
    is_built = (centre_distance < (BLOCK - STREET) / 2) & ~is_square & ~is_courtyard
    height = np.where((column == 2) & (row == 2), 44, 12 + 4 * (block_index * 7 % 5))
    hill = 8 * np.exp(-((east - 290) ** 2 + (north - 170) ** 2) / 50**2)

    path = Path(__file__).with_suffix(".nc")
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as driver:
        driver.title = "An invented district"
        for name, points in (("x", x), ("y", y)):
            driver.createDimension(name, len(points))
            driver.createVariable(name, "f4", (name,))[:] = points
        for name, values in (
            ("zt", np.round(hill)),
            ("buildings_2d", np.where(is_built, height, FILL)),
            ("building_id", np.where(is_built, block_index + 1, FILL)),
        ):
            driver.createVariable(name, "i1", ("y", "x"), fill_value=FILL)[:] = values


if __name__ == "__main__":
    main()
