# The libraries that `swell exec` puts under a program, and the one that Triton loads. They have a folder of their
# own, so that no other program takes one for AMD's, and they reach Swell through libswell alone.
include(GNUInstallDirs)
set(SWELL_RUNTIME_BUILD_FOLDER runtimes)
set(SWELL_RUNTIME_INSTALL_FOLDER ${CMAKE_INSTALL_LIBDIR}/swell)
file(RELATIVE_PATH runtimes_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/swell)
set_source_files_properties(src/cli/exec/environment.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "SWELL_BUILT_RUNTIMES=\"${SWELL_RUNTIME_BUILD_FOLDER}\";SWELL_INSTALLED_RUNTIMES=\"${runtimes_from_program}\"")

# runtime_library(hsa libhsa-runtime64.so.1) makes the target swell_hsa of src/runtime/hsa, which has an exports.map.
function(runtime_library folder file)
  set(exports ${PROJECT_SOURCE_DIR}/src/runtime/${folder}/exports.map)
  add_library(swell_${folder} SHARED)
  target_link_libraries(swell_${folder} PRIVATE swell_runtime_${folder} swell_shared Threads::Threads)
  target_link_options(swell_${folder} PRIVATE -Wl,--version-script=${exports} -Wl,-z,nodelete
                      ${SWELL_LIBRARY_LINK_OPTIONS})
  set_target_properties(swell_${folder} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX "" LINK_DEPENDS ${exports}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${SWELL_RUNTIME_BUILD_FOLDER}
                        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/..)
  install(TARGETS swell_${folder} DESTINATION ${SWELL_RUNTIME_INSTALL_FOLDER})
endfunction()

runtime_library(hsa libhsa-runtime64.so.1)
runtime_library(opencl libswell-opencl.so)
runtime_library(triton libswell-triton.so)
