# A compilation lasts some milliseconds, so most of its code runs cold, and where that code lies matters. BOLT moves the
# blocks that a recorded run took next to each other, those of LLVM's reader too, which the compiler's profile cannot
# reach, and asks for one huge page for them. It matches functions that have changed since as far as it can.
# scripts/record-profile renews the record.
find_program(SWELL_BOLT llvm-bolt-22)
find_library(SWELL_BOLT_RUNTIME bolt_rt_hugify PATHS /usr/lib/llvm-22/lib)
if(NOT SWELL_BOLT OR NOT SWELL_BOLT_RUNTIME OR NOT CMAKE_BUILD_TYPE STREQUAL Release OR SWELL_RECORD_PROFILE
   OR SWELL_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

set(layout ${CMAKE_CURRENT_LIST_DIR}/layout.tar.xz)
target_link_options(swell PRIVATE -Wl,--emit-relocs)
set_property(TARGET swell APPEND PROPERTY LINK_DEPENDS ${layout})
add_custom_command(TARGET swell POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DBOLT=${SWELL_BOLT} -DPROGRAM=$<TARGET_FILE:swell> -DLAYOUT=${layout}
                           -DFOLDER=${PROJECT_BINARY_DIR}/layout -P ${CMAKE_CURRENT_LIST_DIR}/ApplyLayout.cmake)
