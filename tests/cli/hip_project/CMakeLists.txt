# A HIP project that knows nothing of Swell. test_launcher.py supplies the flags, and a runtime that does nothing.
cmake_minimum_required(VERSION 3.25)
project(Shapes LANGUAGES CXX)

option(SEPARATE "Link device code across files" OFF)
set(CHIPS gfx942 CACHE STRING "The chips to build for")
list(TRANSFORM CHIPS PREPEND --offload-arch=)
set_source_files_properties(main.hip squares.hip area.hip PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xhip)
add_compile_options(${CHIPS} -Werror)
if(SEPARATE)
  add_compile_options(-fgpu-rdc -DSEPARATE)
  add_link_options(-fgpu-rdc --hip-link ${CHIPS})
endif()

add_library(geometry STATIC area.hip)
add_executable(shapes main.hip squares.hip)
target_link_libraries(shapes geometry)
