# Parsing these again for each file would be two fifths of the build.
set(SWELL_COMMON_HEADERS <algorithm> <array> <bit> <charconv> <cmath> <deque> <memory> <optional> <span> <string> <vector>
                         <fmt/core.h>)

# folder_library(gcn/emit [OBJECT] USES analysis object) makes swell_gcn_emit of src/gcn/emit.
function(folder_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg OBJECT "" USES)
  string(REPLACE / _ name swell_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  if(arg_OBJECT)
    add_library(${name} OBJECT ${sources})
  else()
    add_library(${name} STATIC ${sources})
  endif()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  foreach(used ${arg_USES})
    string(REPLACE / _ used_name swell_${used})
    target_link_libraries(${name} PUBLIC ${used_name})
  endforeach()

  if(folder STREQUAL support)
    target_precompile_headers(${name} PRIVATE ${SWELL_COMMON_HEADERS})
  elseif(NOT folder STREQUAL import)  # which has flags of its own, for LLVM's headers
    target_precompile_headers(${name} REUSE_FROM swell_support)
  endif()
endfunction()
