# barocline_embed_files(<target> <pattern>...) adds the source file that embeds the matching files with #embed.
function(barocline_embed_files target)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM paths REPLACE ".+" "EMBED_BEGIN(\"\\0\")\n#embed \"${PROJECT_SOURCE_DIR}/\\0\"\nEMBED_END")
  list(JOIN paths "\n" entries)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_files.cpp.in embedded_files.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
endfunction()
