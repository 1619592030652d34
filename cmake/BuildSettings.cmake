# Flags and tools for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# One set of objects serves the program and the shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# The simulator's arithmetic must round as written, so the host compiler may not fuse it.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -ffunction-sections -fdata-sections)
add_link_options(-Wl,--gc-sections)

find_program(SWELL_CCACHE ccache)
if(SWELL_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these two settings ccache passes over every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${SWELL_CCACHE})
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
find_program(SWELL_MOLD mold)
if(SWELL_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

set(SWELL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(SWELL_SANITIZE)
  add_compile_options(-fsanitize=${SWELL_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SWELL_SANITIZE})
else()
  # Loading and relocating shared libraries would take longer than compiling a small kernel.
  set(SWELL_PROGRAM_LINK_OPTIONS -static-libstdc++ -static-libgcc -no-pie)
  set(SWELL_LIBRARY_LINK_OPTIONS -static-libstdc++ -static-libgcc -Wl,--no-undefined)
endif()
