cmake_minimum_required(VERSION 3.25)

# Swell's users have clang 22 for the front half. Debian 12's g++ rejects Swell's initialisers of bit-fields.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT "$ENV{CXX}" MATCHES clang)
  find_program(SWELL_CLANGXX clang++-22)
  if(SWELL_CLANGXX)
    set(CMAKE_CXX_COMPILER ${SWELL_CLANGXX})
  endif()
endif()
project(Swell VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A fast compiler back end and a strict simulator for AMD GPUs")
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "Swell is built with clang, not ${CMAKE_CXX_COMPILER}. On Debian 12: apt install clang-22")
endif()

option(SWELL_BUILD_TESTS "Build the unit tests" ON)
include(cmake/BuildSettings.cmake)
include(cmake/LlvmReader.cmake)
include(cmake/ReportPage.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/src/(api|cli)/")
add_library(swell_core STATIC ${core_sources} ${SWELL_REPORT_PAGE_SOURCE})
target_include_directories(swell_core PUBLIC src include)
target_link_libraries(swell_core PUBLIC swell_llvm_reader)
file(GLOB import_sources CONFIGURE_DEPENDS src/import/*.cpp)
set_source_files_properties(${import_sources} PROPERTIES COMPILE_OPTIONS "-isystem;${SWELL_LLVM_INCLUDE_DIR};-fno-rtti"
                                                         SKIP_PRECOMPILE_HEADERS ON)
if(SWELL_SANITIZE MATCHES address)
  # The readers report their coverage, so that this build serves the fuzz targets too.
  set(SWELL_BUILD_FUZZERS ON)
  file(GLOB_RECURSE reader_sources src/ir/mir/*.cpp src/ir/verify*.cpp src/isa/*.cpp src/object/*.cpp src/sim/files/*.cpp)
  set_source_files_properties(${reader_sources} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link
                                                           SKIP_PRECOMPILE_HEADERS ON)
endif()
# Parsing these again for each file would be two fifths of the build.
target_precompile_headers(swell_core PRIVATE <algorithm> <array> <bit> <charconv> <cmath> <deque> <memory> <optional>
                          <span> <string> <vector>)

file(GLOB api_sources CONFIGURE_DEPENDS src/api/*.cpp)
add_library(swell_api OBJECT ${api_sources})
target_link_libraries(swell_api PUBLIC swell_core)
target_compile_definitions(swell_api PRIVATE SWELL_VERSION="${PROJECT_VERSION}")

# The library binds to its own LLVM and C++ runtime and hides both, so that it can share a process with others.
add_library(swell_shared SHARED)
target_link_libraries(swell_shared PRIVATE swell_api)
target_include_directories(swell_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(swell_shared PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map -Wl,-z,nodelete
                    ${SWELL_LIBRARY_LINK_OPTIONS})
set_target_properties(swell_shared PROPERTIES OUTPUT_NAME swell EXPORT_NAME swell VERSION ${PROJECT_VERSION} SOVERSION 0
                                              LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(swell ${cli_sources})
target_link_libraries(swell PRIVATE swell_api)
target_link_options(swell PRIVATE ${SWELL_PROGRAM_LINK_OPTIONS})

include(cmake/Packages.cmake)
if(SWELL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
