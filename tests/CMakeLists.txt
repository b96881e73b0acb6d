find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS support/*.cpp *_test.cpp)
file(GLOB kernels CONFIGURE_DEPENDS exec/kernels.cpp exec/kernels/*.cpp ../examples/radon/kernels.cpp)
barocline_add_program(barocline_tests KERNELS ${kernels} SOURCES ${sources})
# This level compiles as quickly as -O0, and the tests' reference solutions run several times faster.
target_compile_options(barocline_tests PRIVATE -Og)
# RapidCheck uses std::aligned_storage, which C++23 deprecates.
target_compile_options(barocline_tests PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
target_include_directories(barocline_tests PRIVATE .)
target_link_libraries(barocline_tests PRIVATE GTest::gmock rapidcheck)
add_dependencies(barocline_tests barocline)
gtest_discover_tests(barocline_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 600)

set(environment BAROCLINE=$<TARGET_FILE:barocline>)
file(GLOB topics CONFIGURE_DEPENDS python/test_*.py)
list(TRANSFORM topics REPLACE ".*/test_(.*)\\.py$" "\\1")
if(BAROCLINE_MODULE)
  list(APPEND environment PYTHONPATH=${PROJECT_BINARY_DIR}/python)
else()
  list(FILTER topics EXCLUDE REGEX "^(examples|generated_reference|manual|module.*|transform)$")
endif()
if(BAROCLINE_HAS_MPI)
  list(APPEND environment BAROCLINE_MPIRUN=${MPIEXEC_EXECUTABLE})
endif()
foreach(topic IN LISTS topics)
  add_test(NAME Program.${topic} COMMAND ${BAROCLINE_PYTHON} -m pytest -q -rs tests/python/test_${topic}.py
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Program.${topic} PROPERTIES ENVIRONMENT "${environment}" COST 100 TIMEOUT 1800
                                                   DISABLED $<NOT:$<BOOL:${BAROCLINE_PYTHON}>>)
endforeach()
# The subset that scripts/test-sanitizers runs.
set_tests_properties(Program.built_in_cases Program.expressions PROPERTIES LABELS quick)
