# The engine, the models and the command are one library. Its sources are grouped by how they are compiled, not by
# directory: most of the compile time goes to templates, which each unity file instantiates again.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS barocline/*.hpp barocline/*.cuh)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS barocline/*.cpp barocline/*.cu)
list(FILTER headers EXCLUDE REGEX "/src/barocline/python/[^/]+$")

# barocline_extract_sources(<variable> <regex>...) moves the matching paths, below barocline/, out of `sources`.
function(barocline_extract_sources variable)
  list(JOIN ARGN "|" alternatives)
  set(matches ${sources})
  list(FILTER matches INCLUDE REGEX "/src/barocline/(${alternatives})\\.(cpp|cu)$")
  list(REMOVE_ITEM sources ${matches})
  set(${variable} ${matches})
  return(PROPAGATE sources ${variable})
endfunction()

# barocline_add_objects(<name> <source>...) compiles host sources into the object library barocline_<name>.
function(barocline_add_objects name)
  add_library(barocline_${name} OBJECT ${ARGN})
  if(BAROCLINE_NATIVE)
    set_target_properties(barocline_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  endif()
  target_link_libraries(barocline_${name} PRIVATE barocline_headers tomlplusplus::tomlplusplus CLI11::CLI11)
  target_include_directories(barocline_${name} SYSTEM PRIVATE ${NETCDF_INCLUDE_DIR} ${UDUNITS_INCLUDE_DIR}
                                                              ${FFTW_INCLUDE_DIR})
  target_compile_definitions(
    barocline_${name} PRIVATE "BAROCLINE_BUILD=\"$<CONFIG>, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
  target_compile_options(barocline_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:--embed-dir=${UDUNITS_XML_DIR}>)
endfunction()

add_library(barocline_headers INTERFACE)
target_sources(barocline_headers INTERFACE FILE_SET HEADERS FILES ${headers})
target_link_libraries(barocline_headers INTERFACE barocline_options fmt::fmt Threads::Threads
                      $<BUILD_INTERFACE:Eigen3::Eigen> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(barocline_headers INTERFACE BAROCLINE_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)

# scripts/demo builds in two stages. The second adds unity files for the other models, and keeps those of the first.
if(BAROCLINE_NATIVE)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP first)
  barocline_extract_sources(first_stage_sources "models/weather/.+")
  barocline_extract_sources(second_stage_sources "(models|physics)/.+")
  set_source_files_properties(${second_stage_sources} PROPERTIES UNITY_GROUP second)
  barocline_extract_sources(registry_source cli/model_registry)
  list(APPEND sources ${first_stage_sources})
  if(NOT BAROCLINE_WEATHER_ONLY)
    list(APPEND sources ${second_stage_sources})
  endif()
endif()

barocline_extract_sources(other_targets_sources cli/main python/[a-z_]+)
barocline_extract_sources(cuda_sources exec/cuda/[a-z_]+)
barocline_extract_sources(mpi_sources parallel/backends/mpi[a-z_]* io/netcdf/pnetcdf_file)
barocline_extract_sources(no_mpi_sources parallel/backends/no_mpi)

# Kernels, with one unity file for each model, one for the physics and one for the rest.
foreach(group IN LISTS BAROCLINE_MODELS ITEMS physics [a-z]+)
  barocline_extract_sources(kernel_sources "(models/)?${group}/(.+/)?kernels(/[a-z_]+)?")
  string(REPLACE "[a-z]+" engine group ${group})
  barocline_add_kernels(barocline TYPE OBJECT GROUP ${group} SOURCES ${kernel_sources})
endforeach()

# Host code whose cost grows with the grid: loops over cells, and dense or sparse linear algebra.
barocline_extract_sources(
  loop_sources
  "config/expression/(expression|functions)"
  "diagnostics/(field_sampler|stream_sampler|time_mean)"
  "exec/cpu/(cpu|fourier[a-z_/]*|parallel_for)"
  "grid/(local_mask|solid_mask)"
  "io/(active_cells|checkpoint/checksum|field_source|netcdf/(cf_encoding|cf_variable|serial_file))"
  "models/ocean/barotropic/[a-z_]+"
  "models/ocean/circulation/(circulation_reader|stability_limit|transport_calculator|vertical_diffusivity)"
  "models/ocean/inputs/(expression_mean|mesh_input|tracked_input)"
  "models/ocean/mesh/(cell_subset|face_average|geometry|nemo_columns|roms_levels|wet_cell_layout)"
  "models/ocean/regridding/[a-z_]+"
  "io/netcdf/value_block"
  "models/shell/(radial/[a-z_]+|sphere_sampler)"
  "models/weather/initial_state"
  "numerics/poisson/(interface_system|operator)"
  "numerics/spherical/legendre[a-z_]*")
barocline_add_objects(loops ${loop_sources})
target_compile_options(barocline_loops PRIVATE $<$<CONFIG:Release>:-O2 $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>>)

# What depends on MPI or on the Python installation is separate, so that a wheel reuses all other objects from ccache.
barocline_extract_sources(environment_sources cli/plot io/netcdf/shared_file)
barocline_add_objects(environment ${environment_sources} ${registry_source})
if(BAROCLINE_WEATHER_ONLY)
  target_compile_definitions(barocline_environment PRIVATE BAROCLINE_WEATHER_ONLY)
endif()
barocline_embed_files(barocline_environment cases/*/*.toml cases/*/*.nc bench/benchmarks.toml
                      python/barocline/errors.py python/barocline/plotting/*.py)
target_compile_definitions(barocline_environment PRIVATE BAROCLINE_PYTHON="${BAROCLINE_PYTHON}")
target_link_libraries(barocline_environment PRIVATE barocline_mpi)
add_library(barocline_mpi INTERFACE)
if(BAROCLINE_HAS_MPI)
  target_sources(barocline_environment PRIVATE ${mpi_sources})
  target_include_directories(barocline_environment SYSTEM PRIVATE ${PNETCDF_INCLUDE_DIR})
  target_link_libraries(
    barocline_mpi
    INTERFACE $<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>,${PNETCDF_LIBRARY},${PNETCDF_SHARED_LIBRARY}>
              MPI::MPI_C)
  target_compile_definitions(barocline_mpi INTERFACE BAROCLINE_HAS_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
else()
  target_sources(barocline_environment PRIVATE ${no_mpi_sources})
endif()

# All other host code parses, configures and launches kernels.
if(BAROCLINE_HAS_CUDA)
  list(FILTER cuda_sources INCLUDE REGEX "\\.cu$")
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  set_source_files_properties(${cuda_sources} PROPERTIES COMPILE_DEFINITIONS
                                                         BAROCLINE_CUDA_ARCHITECTURES="${architectures}")
else()
  list(FILTER cuda_sources INCLUDE REGEX "\\.cpp$")
endif()
barocline_add_objects(control ${sources} ${cuda_sources})
foreach(objects IN ITEMS barocline_control barocline_environment)
  target_compile_options(${objects} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:${BAROCLINE_CONTROL_FLAGS}>)
endforeach()

# The linker keeps the first copy of an inline function. The whole archive is linked, in this order, so that copy is
# optimised where it matters, and has no instructions of a higher target than its callers.
set(objects loops control environment ${BAROCLINE_TARGETS})
list(TRANSFORM objects REPLACE ".+" "$<TARGET_OBJECTS:barocline_\\0>")
add_library(barocline_archive STATIC ${objects})
set_target_properties(barocline_archive PROPERTIES OUTPUT_NAME barocline)
target_link_libraries(
  barocline_archive
  PUBLIC barocline_headers barocline_mpi
  PRIVATE tomlplusplus::tomlplusplus ${NETCDF_LIBRARY} ${UDUNITS_LIBRARY} ${FFTW_LIBRARY} ${FFTWF_LIBRARY}
          ${CMAKE_DL_LIBS})
if(BAROCLINE_HAS_CUDA)
  target_link_options(barocline_archive INTERFACE LINKER:-rpath,${CUFFT_DIRECTORY})
endif()
add_library(barocline::archive ALIAS barocline_archive)

add_library(barocline_library INTERFACE)
add_library(barocline::barocline ALIAS barocline_library)
target_link_libraries(barocline_library INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,barocline::archive>)

add_executable(barocline barocline/cli/main.cpp)
target_link_libraries(barocline PRIVATE barocline::barocline)
