cmake_minimum_required(VERSION 3.25)

# Swell's users have clang 22 for the front half, and it builds Swell faster than Debian 12's g++.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(SWELL_CLANGXX clang++-22)
  if(SWELL_CLANGXX)
    set(CMAKE_CXX_COMPILER ${SWELL_CLANGXX})
  endif()
endif()
project(Swell VERSION 0.1.0 LANGUAGES C CXX)

option(SWELL_BUILD_TESTS "Build the unit tests" ON)
include(cmake/BuildSettings.cmake)
include(cmake/LlvmReader.cmake)
include(cmake/ReportPage.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/")
add_library(swell_core STATIC ${core_sources} ${SWELL_REPORT_PAGE_SOURCE})
target_include_directories(swell_core PUBLIC src include)
target_link_libraries(swell_core PUBLIC swell_llvm_reader)
file(GLOB import_sources CONFIGURE_DEPENDS src/import/*.cpp)
set_source_files_properties(${import_sources} PROPERTIES COMPILE_OPTIONS "-isystem;${SWELL_LLVM_INCLUDE_DIR};-fno-rtti"
                                                         SKIP_PRECOMPILE_HEADERS ON)
# Parsing these again for each file would be two fifths of the build.
target_precompile_headers(swell_core PRIVATE <algorithm> <array> <bit> <charconv> <cmath> <deque> <memory> <optional>
                          <span> <string> <vector>)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(swell ${cli_sources})
target_link_libraries(swell PRIVATE swell_core)
target_link_options(swell PRIVATE ${SWELL_PROGRAM_LINK_OPTIONS})

if(SWELL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
