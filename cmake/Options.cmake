# barocline::options carries the compile options for all code that includes the engine's headers.

add_library(barocline_options INTERFACE)
add_library(barocline::options ALIAS barocline_options)
target_compile_features(barocline_options INTERFACE cxx_std_23 cuda_std_20)
target_include_directories(barocline_options INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(barocline_options INTERFACE OpenMP::OpenMP_CXX)
# Without contraction, results are bitwise identical in every loop. Without errno and traps, sqrt and selects vectorise.
target_compile_options(
  barocline_options
  INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off -fno-math-errno -fno-trapping-math>
            $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>
            $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr -fmad=false -ftz=true>)

# The Python module is a shared library, but nothing may replace the engine's functions in it.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

set(BAROCLINE_TARGETS plain)
if(BAROCLINE_X86_LEVELS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  if(BAROCLINE_NATIVE)
    barocline_detect_cpu_target(BAROCLINE_TARGETS)
    target_compile_definitions(barocline_options INTERFACE BAROCLINE_NATIVE_TARGET=${BAROCLINE_TARGETS})
    message(STATUS "Barocline: CPU kernels for ${BAROCLINE_TARGETS} only")
  else()
    list(APPEND BAROCLINE_TARGETS avx2 avx512)
    target_compile_definitions(barocline_options INTERFACE BAROCLINE_HAS_X86_LEVELS)
  endif()
endif()
if(BAROCLINE_HAS_CUDA)
  list(APPEND BAROCLINE_TARGETS cuda)
  target_compile_definitions(barocline_options INTERFACE BAROCLINE_HAS_CUDA)
endif()
