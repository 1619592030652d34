# The compiler's time is spread over hundreds of small functions, so the release build optimises it across files and
# by a recorded profile. A function that has changed since is built as if it had none. scripts/record-profile renews it.
# The simulator is left out, or it would count as cold.
option(SWELL_RECORD_PROFILE "Build a program that records the profile" OFF)

get_directory_property(profiled BUILDSYSTEM_TARGETS)
list(FILTER profiled INCLUDE REGEX
     "^swell_(support|target|isa|ir|analysis|object|import|opt|lower|gcn_.*|r600|driver|cli)$")
# Private functions are known by their file's name, without the path of the checkout.
set(profile_options "SHELL:-mllvm -static-func-full-module-prefix=false")

if(SWELL_RECORD_PROFILE)
  list(APPEND profile_options -fprofile-generate)
  add_link_options(-fprofile-generate -fuse-ld=lld)  # mold fails on the counters' sections
elseif(CMAKE_BUILD_TYPE STREQUAL Release)
  set(profile ${CMAKE_CURRENT_LIST_DIR}/compiler.profdata)
  list(APPEND profile_options -fprofile-use=${profile} -Wno-backend-plugin -flto=thin)
  add_link_options(-flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto
                   -Wl,-z,keep-text-section-prefix)
  # The system's own cannot read this LLVM's bitcode.
  set(CMAKE_AR ${CMAKE_CXX_COMPILER_AR})
  set(CMAKE_RANLIB ${CMAKE_CXX_COMPILER_RANLIB})
else()
  return()
endif()
foreach(library ${profiled})
  target_compile_options(${library} PRIVATE ${profile_options})
  get_target_property(sources ${library} SOURCES)
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${profile})
endforeach()
