"""Resamples a curvilinear mesh, such as ORCA, to a raster in longitude and latitude.

Cells are located in 3-D Cartesian space, where the date line, the north fold and the pole are not
special cases.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from barocline.plotting.coordinates import Array, Coordinate, IndexArray

BLOCK_CELL_COUNT = 1 << 17
FOLD_ROW_COUNT = 4
# A cell spans the local coordinates -0.5 to 0.5. The excess covers the gaps between curved cells.
MAX_LOCAL_COORDINATE = 0.7


@dataclass(frozen=True)
class Raster:
    rows: IndexArray
    """The row of the mesh cell that contains each pixel; -1 outside the mesh."""
    columns: IndexArray
    angles: Array
    """The angle from east to the mesh's x axis, anticlockwise, in radians."""


@dataclass(frozen=True)
class CurvilinearMesh:
    lon: Array
    lat: Array
    is_wet: NDArray[np.bool_]
    is_spherical: bool

    def rasterise(self, y: Coordinate, x: Coordinate) -> Raster:
        """Finds the cell that contains each point of the evenly spaced coordinates."""
        cells = np.full(len(y) * len(x), -1)
        distances, angles = np.full(cells.shape, MAX_LOCAL_COORDINATE), np.zeros(cells.shape)
        pixel_positions = self._to_cartesian(*np.meshgrid(x.points, y.points)).reshape(3, -1)
        row_count, column_count = self.lon.shape
        is_duplicate = self._find_fold_duplicates()
        block_rows = max(1, BLOCK_CELL_COUNT // column_count)
        for start in range(0, row_count, block_rows):
            block = slice(start, min(start + block_rows, row_count))
            lon, lat = self.lon[block].ravel(), self.lat[block].ravel()
            is_wet = self.is_wet[block].ravel()
            centres, along_y, along_x = self._compute_cell_vectors(block)
            east, north = self._compute_compass_vectors(lon, lat)
            half_width, half_height = (
                MAX_LOCAL_COORDINATE * (np.abs(dot(along_x, unit)) + np.abs(dot(along_y, unit)))
                for unit in (east, north)
            )
            if self.is_spherical:
                half_height = np.degrees(half_height)
                cosine = np.cos(np.radians(np.minimum(np.abs(lat) + half_height, 90)))
                half_width = np.minimum(np.degrees(half_width) / cosine, 180)
            cell, pixel = self._list_candidates(y, x, lat, lon, half_height, half_width)
            offsets = pixel_positions[:, pixel] - centres[:, cell]
            up = np.cross(east, north, axis=0)
            area = dot(np.cross(along_x, along_y, axis=0), up)
            duals = (np.cross(along, up, axis=0) for along in (along_x, along_y))
            distance = np.maximum(*(np.abs(dot(offsets, dual[:, cell])) for dual in duals))
            distance /= np.abs(np.where(area == 0, np.nan, area))[cell]
            # Coordinates on land can be arbitrary, so a land cell never hides a wet one.
            distance = np.where(is_wet[cell], distance, np.maximum(distance, 0.5))
            is_original = ~is_duplicate[block].ravel()[cell]
            nearer = np.nonzero(is_original & (distance < distances[pixel]))[0]
            nearer = nearer[np.argsort(-distance[nearer])]  # the last assignment is the nearest
            cell, pixel = cell[nearer], pixel[nearer]
            distances[pixel], cells[pixel] = distance[nearer], start * column_count + cell
            angles[pixel] = np.arctan2(dot(along_x, north), dot(along_x, east))[cell]
        shape = len(y), len(x)
        rows, columns = np.divmod(cells.reshape(shape), column_count)
        return Raster(rows, columns, angles.reshape(shape))

    def _find_fold_duplicates(self) -> NDArray[np.bool_]:
        """The cells that repeat others across a north fold, where components change sign."""
        is_duplicate = np.zeros(self.lon.shape, bool)
        positions = np.round(self.lon[-FOLD_ROW_COUNT:] + 1j * self.lat[-FOLD_ROW_COUNT:], 4)
        is_repeated = np.ones(positions.size, bool)
        is_repeated[np.unique(positions, return_index=True)[1]] = False
        is_duplicate[-FOLD_ROW_COUNT:] = is_repeated.reshape(positions.shape)
        return is_duplicate

    def _to_cartesian(self, lon: Array, lat: Array) -> Array:
        if not self.is_spherical:
            return np.array([lon, lat, np.zeros_like(lon)])
        lon, lat = np.radians(lon), np.radians(lat)
        return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])

    def _compute_compass_vectors(self, lon: Array, lat: Array) -> tuple[Array, Array]:
        """The unit vectors towards the east and the north."""
        zeros = np.zeros_like(lon)
        if not self.is_spherical:
            return self._to_cartesian(zeros + 1, zeros), self._to_cartesian(zeros, zeros + 1)
        return self._to_cartesian(lon + 90, zeros), self._to_cartesian(lon, lat + 90)

    def _compute_cell_vectors(self, block: slice) -> list[Array]:
        """The centres of the cells in the rows `block`, and their extents along y and x."""
        rows = slice(max(0, block.start - 1), block.stop + 1)
        centres = self._to_cartesian(self.lon[rows], self.lat[rows])
        vectors = [centres]
        for axis in (1, 2):
            steps = np.diff(centres, axis=axis)
            before = np.concatenate([steps.take([0], axis), steps], axis)
            after = np.concatenate([steps, steps.take([-1], axis)], axis)
            # Coordinates jump next to inland seas, and repeat or are masked on land.
            lengths = [np.where(dot(v, v) > 0, dot(v, v), np.inf) for v in (before, after)]
            shorter = np.where(lengths[0] < lengths[1], before, after)
            is_smooth = np.maximum(*lengths) < 4 * np.minimum(*lengths)
            vectors.append(np.where(is_smooth, (before + after) / 2, shorter))
        inner = slice(block.start - rows.start, block.stop - rows.start)
        return [vector[:, inner].reshape(3, -1) for vector in vectors]

    def _list_candidates(
        self,
        y: Coordinate,
        x: Coordinate,
        lat: Array,
        lon: Array,
        half_height: Array,
        half_width: Array,
    ) -> tuple[IndexArray, IndexArray]:
        """The pairs of a cell and a pixel within its bounding box, as flat indices."""
        x_points = x.points
        if self.is_spherical:
            lon = (lon - x.edges[0]) % 360 + x.edges[0]
            x_points = np.concatenate([x.points - 360, x.points, x.points + 360])
        j, j_stop = np.searchsorted(y.points, [lat - half_height, lat + half_height])
        i, i_stop = np.searchsorted(x_points, [lon - half_width, lon + half_width])
        counts = (j_stop - j) * (i_stop - i)
        cell = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(cell)) - (np.cumsum(counts) - counts)[cell]
        row, column = np.divmod(within, (i_stop - i)[cell])
        return cell, (j[cell] + row) * len(x) + (i[cell] + column) % len(x)

    def compute_bounds(self) -> tuple[tuple[float, float], tuple[float, float], float]:
        """The ranges of latitude and longitude that contain the wet cells, and a cell's size."""
        is_wet = self.is_wet if self.is_wet.any() else ~self.is_wet
        lon, lat = self.lon[is_wet], self.lat[is_wet]
        west, east = compute_longitude_range(lon) if self.is_spherical else (lon.min(), lon.max())
        spacing = math.sqrt((east - west) * np.ptp(lat) / self.lon.size) or 1
        south, north = lat.min() - spacing, lat.max() + spacing
        west, east = west - spacing, east + spacing
        if self.is_spherical:
            south, north = max(south, -90), min(north, 90)
            west, east = (-180, 180) if east - west > 350 else (west, east)
        return (south, north), (west, east), spacing


def compute_longitude_range(longitudes: Array) -> tuple[float, float]:
    """The shortest interval that contains `longitudes`. It starts between -180 and 180."""
    ordered = np.unique((longitudes + 180) % 360 - 180)
    gaps = np.diff(ordered, prepend=ordered[-1] - 360)
    west = float(ordered[gaps.argmax()])
    return west, west + 360 - float(gaps.max())


def dot(first: Array, second: Array) -> Array:
    """The scalar products of vectors whose components are along axis 0."""
    return np.asarray(np.einsum("i...,i...->...", first, second))
