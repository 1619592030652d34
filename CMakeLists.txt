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
option(SWELL_ALWAYS_VERIFY "Compile all IR as with -verify-machineinstrs" OFF)
include(cmake/BuildSettings.cmake)
include(cmake/LlvmReader.cmake)
include(cmake/ReportPage.cmake)

include(cmake/Libraries.cmake)
# Only its headers: src/support/text.cpp compiles it in.
find_path(SWELL_FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
target_include_directories(swell_support SYSTEM PUBLIC ${SWELL_FMT_INCLUDE_DIR})
set_source_files_properties(src/support/text.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(swell_support PUBLIC Threads::Threads)
target_link_libraries(swell_object PRIVATE ${SWELL_ZLIB} ${SWELL_ZSTD})
target_link_libraries(swell_import PRIVATE swell_llvm_reader)
target_include_directories(swell_import SYSTEM PRIVATE ${SWELL_LLVM_INCLUDE_DIR})
target_compile_options(swell_import PRIVATE -fno-rtti)
target_precompile_headers(swell_import PRIVATE ${SWELL_COMMON_HEADERS} <llvm/IR/Constants.h> <llvm/IR/IntrinsicInst.h>
                          <llvm/IR/Module.h>)
target_sources(swell_report PRIVATE ${SWELL_REPORT_PAGE_SOURCE})
set_source_files_properties(src/api/entry_points.cpp PROPERTIES COMPILE_DEFINITIONS SWELL_VERSION="${PROJECT_VERSION}")
if(SWELL_ALWAYS_VERIFY)
  set_source_files_properties(src/driver/compile.cpp PROPERTIES COMPILE_DEFINITIONS SWELL_ALWAYS_VERIFY)
endif()
if(SWELL_SANITIZE MATCHES address)
  # The code reports its coverage, and the readers their comparisons too, so that this build serves the fuzz targets.
  set(SWELL_BUILD_FUZZERS ON)
  file(GLOB_RECURSE covered_sources src/import/*.cpp src/opt/*.cpp src/lower/*.cpp src/gcn/*.cpp src/r600/*.cpp)
  set_source_files_properties(${covered_sources} PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=inline-8bit-counters)
  file(GLOB_RECURSE reader_sources src/ir/mir/*.cpp src/*/verify*.cpp src/isa/*.cpp src/object/*.cpp src/launch/*.cpp)
  set_source_files_properties(${reader_sources} PROPERTIES COMPILE_OPTIONS
                                                           -fsanitize-coverage=inline-8bit-counters,trace-cmp)
endif()

include(cmake/Profile.cmake)

# The library binds to its own LLVM and C++ runtime and hides both, so that it can share a process with others.
add_library(swell_shared SHARED)
target_link_libraries(swell_shared PRIVATE swell_api)
target_include_directories(swell_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(swell_shared PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map -Wl,-z,nodelete
                    ${SWELL_LIBRARY_LINK_OPTIONS})
set_target_properties(swell_shared PROPERTIES OUTPUT_NAME swell EXPORT_NAME swell VERSION ${PROJECT_VERSION} SOVERSION 0
                                              LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

add_executable(swell)
target_link_libraries(swell PRIVATE swell_cli swell_api)
target_link_options(swell PRIVATE ${SWELL_PROGRAM_LINK_OPTIONS})

include(cmake/Layout.cmake)
include(cmake/Runtimes.cmake)
include(cmake/Packages.cmake)
if(SWELL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
