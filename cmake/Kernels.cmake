# Kernels are compiled once for each of BAROCLINE_TARGETS. Installed packages have these functions too.

# barocline_add_kernels(<set> TYPE <library type> GROUP <unity group> SOURCES <source>...) compiles files of
# BAROCLINE_KERNEL lines into the libraries <set>_<target>.
function(barocline_add_kernels set)
  cmake_parse_arguments(PARSE_ARGV 1 kernels "" "TYPE;GROUP" "SOURCES")
  set(flags_avx2 -march=x86-64-v3)
  set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
  foreach(target IN LISTS BAROCLINE_TARGETS)
    set(library ${set}_${target})
    if(NOT TARGET ${library})
      add_library(${library} ${kernels_TYPE})
      set_target_properties(${library} PROPERTIES UNITY_BUILD_MODE GROUP)
      if(target STREQUAL "cuda")
        # Its sources are in the build directory. With relative includes, ccache shares their objects between builds.
        set_target_properties(${library} PROPERTIES UNITY_BUILD_RELOCATABLE ON)
      endif()
      target_link_libraries(${library} PRIVATE barocline::options)
      target_compile_definitions(${library} PRIVATE BAROCLINE_TARGET=${target})
      target_compile_options(${library} PRIVATE ${flags_${target}})
    endif()
    foreach(source IN LISTS kernels_SOURCES)
      get_filename_component(source ${source} ABSOLUTE)
      if(target STREQUAL "cuda")
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
        file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/cuda/${name}.cu CONTENT "#include \"${source}\"\n")
        set(source ${PROJECT_BINARY_DIR}/cuda/${name}.cu)
      endif()
      target_sources(${library} PRIVATE ${source})
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${kernels_GROUP})
    endforeach()
  endforeach()
endfunction()

# barocline_add_program(<name> SOURCES <source>... KERNELS <source>...) is for a program with kernels of its own.
function(barocline_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;KERNELS")
  add_executable(${name} ${program_SOURCES})
  # Where targets share an inline function, the linker keeps the first copy. The lowest target comes
  # first, because every supported processor can run its code.
  target_link_libraries(${name} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,barocline::archive>)
  if(program_KERNELS)
    barocline_add_kernels(${name} TYPE STATIC GROUP kernels SOURCES ${program_KERNELS})
    list(TRANSFORM BAROCLINE_TARGETS PREPEND ${name}_ OUTPUT_VARIABLE kernel_libraries)
    target_link_libraries(${name} PRIVATE ${kernel_libraries})
  endif()
endfunction()
