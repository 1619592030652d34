find_package(GTest REQUIRED)
find_program(SWELL_TEST_PYTHON python3 HINTS /usr/bin NO_CACHE REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(swell_unit_tests ${unit_sources})
target_link_libraries(swell_unit_tests PRIVATE swell_driver swell_launch GTest::gtest_main)
target_compile_options(swell_unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND swell_unit_tests)

add_executable(swell_api_tests api/api_test.cpp api/device_test.cpp api/hsa_test.cpp)
target_link_libraries(swell_api_tests PRIVATE swell_hsa swell_shared GTest::gtest_main)
target_compile_options(swell_api_tests PRIVATE -O0)
add_test(NAME api COMMAND swell_api_tests)

find_package(OpenCL REQUIRED)
add_executable(swell_opencl_tests api/opencl_test.cpp)
target_link_libraries(swell_opencl_tests PRIVATE OpenCL::OpenCL GTest::gtest_main)
target_compile_options(swell_opencl_tests PRIVATE -O0)
add_dependencies(swell_opencl_tests swell_opencl)
add_test(NAME opencl COMMAND swell_opencl_tests)
set_tests_properties(opencl PROPERTIES ENVIRONMENT
                     "OCL_ICD_VENDORS=$<TARGET_FILE:swell_opencl>")

if(SWELL_BUILD_FUZZERS)
  foreach(reader assembly elf ir launch mir)
    add_executable(fuzz_${reader} fuzz/fuzz_${reader}.cpp)
    target_link_libraries(fuzz_${reader} PRIVATE swell_driver swell_launch)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  endforeach()
  execute_process(COMMAND ${SWELL_LLVM_CONFIG} --link-static --libfiles fuzzmutate OUTPUT_VARIABLE mutator_archives
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(mutator_archives UNIX_COMMAND "${mutator_archives}")
  target_sources(fuzz_ir PRIVATE fuzz/mutate_ir.cpp)
  # LLVM's libraries are built without the sanitizers, and this file only calls them.
  set_source_files_properties(fuzz/mutate_ir.cpp PROPERTIES COMPILE_OPTIONS "-fno-rtti;-fno-sanitize=all")
  target_include_directories(fuzz_ir SYSTEM PRIVATE ${SWELL_LLVM_INCLUDE_DIR})
  target_link_libraries(fuzz_ir PRIVATE ${mutator_archives})
endif()

# Each Python file test_*.py is one test, and so is each folder of files with RUN lines.
set(environment SWELL=$<TARGET_FILE:swell> SWELL_LIBRARY=$<TARGET_FILE:swell_shared> PYTHONDONTWRITEBYTECODE=1
                PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/python)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
if(SWELL_SANITIZE)
  # These load the library into programs that were built without the sanitizer.
  list(FILTER scripts EXCLUDE REGEX "^(python|packages|docs)/")
endif()
foreach(script ${scripts})
  set(python ${SWELL_TEST_PYTHON})
  if(script MATCHES "test_triton|^docs/")
    set(python ${PROJECT_SOURCE_DIR}/scripts/triton-python)
  elseif(script MATCHES test_torch)
    set(python ${PROJECT_SOURCE_DIR}/scripts/torch-python)
  endif()
  add_test(NAME ${script} COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${script} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
  if(script MATCHES "^packages/")  # it configures the build folder again
    set_tests_properties(${script} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
if(SWELL_BUILD_FUZZERS)
  add_test(NAME sample/corner-kernels COMMAND ${SWELL_TEST_PYTHON} run/test_corner_kernels.py -k test_sample
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_test(NAME sample/fuzz-ir COMMAND ${SWELL_TEST_PYTHON} fuzz/sample_ir.py $<TARGET_FILE:fuzz_ir>
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(sample/corner-kernels sample/fuzz-ir PROPERTIES ENVIRONMENT "${environment}")
endif()
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} passes/*)
foreach(folder ${folders})
  add_test(NAME ${folder} COMMAND ${SWELL_TEST_PYTHON} run_text_tests.py ${folder}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
