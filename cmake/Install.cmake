# The command, and the libraries for find_package(barocline).
include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/barocline)
set(libraries options headers mpi archive)
foreach(library IN LISTS libraries)
  set_target_properties(barocline_${library} PROPERTIES EXPORT_NAME ${library})
endforeach()
set_target_properties(barocline_library PROPERTIES EXPORT_NAME barocline)
list(TRANSFORM libraries PREPEND barocline_)
install(TARGETS barocline)
install(TARGETS ${libraries} barocline_library EXPORT libraries FILE_SET HEADERS)
install(EXPORT libraries NAMESPACE barocline:: DESTINATION ${package_directory})

configure_file(cmake/barocline-config.cmake.in barocline-config.cmake @ONLY)
write_basic_package_version_file(barocline-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/barocline-config.cmake ${PROJECT_BINARY_DIR}/barocline-config-version.cmake
              cmake/Cuda.cmake cmake/Kernels.cmake DESTINATION ${package_directory})
