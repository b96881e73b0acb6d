foreach(objects IN ITEMS loops control environment)
  target_compile_options(barocline_${objects} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endforeach()
target_link_options(barocline_archive INTERFACE -fsanitize=fuzzer-no-link)

add_executable(barocline_fuzz fuzz.cpp)
target_link_libraries(barocline_fuzz PRIVATE barocline::barocline)
target_link_options(barocline_fuzz PRIVATE -fsanitize=fuzzer)
