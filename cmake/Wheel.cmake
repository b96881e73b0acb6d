# Links the Python module for a self-contained wheel: against the C library of BAROCLINE_WHEEL_PREFIX, the conda-forge
# environment that scripts/build-wheel creates, and with a private copy of the C++ library.

add_library(barocline_wheel_runtime OBJECT ${PROJECT_SOURCE_DIR}/src/wheel/runtime.cpp)
target_link_libraries(barocline_wheel_runtime PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
target_compile_options(barocline_wheel_runtime PRIVATE -O1)

set(triplet ${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu)
file(GLOB cxx_library_directory ${BAROCLINE_WHEEL_PREFIX}/lib/gcc/${triplet}/*)
target_link_directories(_core PRIVATE ${cxx_library_directory})
target_link_libraries(_core PRIVATE barocline_wheel_runtime pthread)
# Only the module's entry point is exported, so that no other C++ library in the process binds to this one's symbols.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(_core PRIVATE --sysroot=${BAROCLINE_WHEEL_PREFIX}/${triplet}/sysroot -static-libstdc++
                    LINKER:--as-needed,--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
