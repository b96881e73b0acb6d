# Builds and installs Barocline without root; run this in the root of the source tree:
#   conda env create --file environment.yml && conda activate barocline && pip install --no-build-isolation .
name: barocline
channels: [conda-forge, nodefaults]
dependencies:
  - python>=3.11
  - pip
  # Tools. For the GPU back end, load a CUDA module; docs/installation.md says which suit this compiler.
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - nanobind>=2.12
  - scikit-build-core>=1.1
  # Libraries. To use a cluster's own MPI, leave out openmpi, libpnetcdf and mpi4py, and load its modules.
  - cli11
  - eigen
  - fftw
  - fmt
  - libnetcdf
  - libpnetcdf
  - mpi4py
  - nlohmann_json
  - openmpi
  - tomlplusplus
  - udunits2
  # For the Python package and the plots.
  - cftime
  - matplotlib-base
  - netcdf4
  - numpy
  - xarray
