find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources do not compile in a unity build.
set(CMAKE_UNITY_BUILD OFF)
file(GLOB bindings CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${bindings})
set_target_properties(_core PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/barocline)
target_link_libraries(_core PRIVATE barocline::barocline)
if(BAROCLINE_WHEEL_PREFIX)
  include(${PROJECT_SOURCE_DIR}/cmake/Wheel.cmake)
endif()
install(TARGETS _core LIBRARY DESTINATION barocline COMPONENT python EXCLUDE_FROM_ALL)

# With links to the Python sources beside the module, the build directory's python/ can go on PYTHONPATH.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/python/barocline/[a-z]*
     ${PROJECT_SOURCE_DIR}/python/barocline/_*.py*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/python/barocline)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
