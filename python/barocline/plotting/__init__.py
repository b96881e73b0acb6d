"""Plots of a run directory. They need Matplotlib and netCDF4, but not the compiled engine."""
