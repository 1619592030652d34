find_package(GTest REQUIRED)
find_program(SWELL_TEST_PYTHON python3 HINTS /usr/bin NO_CACHE REQUIRED)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(swell_unit_tests ${unit_sources})
target_link_libraries(swell_unit_tests PRIVATE swell_core GTest::gtest_main)
target_compile_options(swell_unit_tests PRIVATE -O0)
add_test(NAME unit COMMAND swell_unit_tests)

# Each Python file test_*.py is one test, and so is each folder of files with RUN lines.
set(environment "SWELL=$<TARGET_FILE:swell>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};PYTHONDONTWRITEBYTECODE=1")
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(script ${scripts})
  add_test(NAME ${script} COMMAND ${SWELL_TEST_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${script} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} passes/*)
foreach(folder ${folders})
  add_test(NAME ${folder} COMMAND ${SWELL_TEST_PYTHON} run_text_tests.py ${folder}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
