find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# Many installations of NetCDF come without a CMake package.
find_path(NETCDF_INCLUDE_DIR netcdf.h REQUIRED)
find_library(NETCDF_LIBRARY netcdf REQUIRED)

# The program embeds UDUNITS' database. Debian has it in share/xml/udunits, and conda in share/udunits.
find_path(UDUNITS_INCLUDE_DIR udunits2.h PATH_SUFFIXES udunits2 REQUIRED)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)
find_path(UDUNITS_XML_DIR udunits2-common.xml HINTS ${UDUNITS_INCLUDE_DIR}/.. ${UDUNITS_INCLUDE_DIR}/../..
          PATH_SUFFIXES share/udunits share/xml/udunits REQUIRED)

find_path(FFTW_INCLUDE_DIR fftw3.h HINTS ENV FFTW_ROOT PATH_SUFFIXES include REQUIRED)
find_library(FFTW_LIBRARY fftw3 HINTS ENV FFTW_ROOT PATH_SUFFIXES lib REQUIRED)
find_library(FFTWF_LIBRARY fftw3f HINTS ENV FFTW_ROOT PATH_SUFFIXES lib REQUIRED)

if(BAROCLINE_MPI)
  find_package(MPI COMPONENTS C)
  find_path(PNETCDF_INCLUDE_DIR pnetcdf.h HINTS ENV PNETCDF_DIR PATH_SUFFIXES include)
  # The shared library can drag in the C++ bindings of Open MPI 4, and then fails under Open MPI 5.
  # So programs take the static one, which the Python module cannot.
  find_library(PNETCDF_LIBRARY NAMES libpnetcdf.a pnetcdf HINTS ENV PNETCDF_DIR PATH_SUFFIXES lib)
  find_library(PNETCDF_SHARED_LIBRARY pnetcdf HINTS ENV PNETCDF_DIR PATH_SUFFIXES lib)
endif()
set(BAROCLINE_HAS_MPI OFF)
if(BAROCLINE_MPI AND MPI_FOUND AND PNETCDF_INCLUDE_DIR AND PNETCDF_LIBRARY)
  set(BAROCLINE_HAS_MPI ON)
elseif(BAROCLINE_MPI AND NOT BAROCLINE_MPI STREQUAL "AUTO")
  message(FATAL_ERROR "BAROCLINE_MPI is ON, but MPI or PnetCDF was not found")
else()
  message(STATUS "Barocline: one rank only, without MPI and PnetCDF")
endif()

function(barocline_can_plot result python)
  execute_process(COMMAND ${python} -c "import matplotlib, netCDF4" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(BAROCLINE_PYTHON python3 VALIDATOR barocline_can_plot DOC "The Python that `barocline plot` runs")

if(BAROCLINE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
endif()
set(BAROCLINE_HAS_CUDA OFF)
if(BAROCLINE_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "[0-9]+\\.[0-9]+," nvcc_version "${nvcc_banner}")
  if(nvcc_version VERSION_LESS 12.0)
    message(FATAL_ERROR "Barocline needs CUDA 12.0 or later, and ${CMAKE_CUDA_COMPILER} is older. "
                        "Name another with -DCMAKE_CUDA_COMPILER, or do without: -DBAROCLINE_CUDA=OFF")
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Machine code for 8.x and 9.0. For any other GPU the driver compiles the newest PTX that it can run, so GPUs
    # after Hopper get the code paths of 9.0.
    set(oldest 75)
    if(nvcc_version VERSION_LESS 13.0)
      set(oldest 70)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${oldest}-virtual;80-real;90" CACHE STRING "GPUs to compile for")
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/Cuda.cmake)
  # NVIDIA's packages on PyPI have only the versioned name.
  find_library(CUFFT_LIBRARY NAMES cufft libcufft.so.12 HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} NAMES_PER_DIR REQUIRED)
  set(BAROCLINE_HAS_CUDA ON)
  message(STATUS "Barocline: GPU back end for architectures ${CMAKE_CUDA_ARCHITECTURES}")
elseif(BAROCLINE_CUDA AND NOT BAROCLINE_CUDA STREQUAL "AUTO")
  message(FATAL_ERROR "BAROCLINE_CUDA is ON, but nvcc was not found")
else()
  message(STATUS "Barocline: CPU-only build")
endif()
