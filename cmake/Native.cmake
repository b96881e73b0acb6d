# Detects this machine's processor and GPUs, for BAROCLINE_NATIVE.

# Sets <variable> to the highest CPU target that this processor supports.
function(barocline_detect_cpu_target variable)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -dM -E -x c++ /dev/null OUTPUT_VARIABLE macros
                  COMMAND_ERROR_IS_FATAL ANY)
  if(macros MATCHES "__AVX512VL__" AND macros MATCHES "__AVX512DQ__" AND macros MATCHES "__AVX512BW__")
    set(${variable} avx512 PARENT_SCOPE)
  elseif(macros MATCHES "__AVX2__" AND macros MATCHES "__FMA__" AND macros MATCHES "__BMI2__")
    set(${variable} avx2 PARENT_SCOPE)
  else()
    set(${variable} plain PARENT_SCOPE)
  endif()
endfunction()

# Sets <variable> to the compute capabilities of the GPUs, such as 90, or to an empty list if there is none.
function(barocline_detect_gpus variable)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE output ERROR_QUIET
                  RESULT_VARIABLE status)
  set(capabilities "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${output}")
    string(REPLACE "." "" capabilities "${capabilities}")
    list(REMOVE_DUPLICATES capabilities)
  endif()
  set(${variable} "${capabilities}" PARENT_SCOPE)
endfunction()
