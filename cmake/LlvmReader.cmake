# The parts of LLVM that read IR, linked statically. Its code generator, assembler and linker stay out.
find_program(SWELL_LLVM_CONFIG llvm-config-22 REQUIRED)
execute_process(COMMAND ${SWELL_LLVM_CONFIG} --includedir OUTPUT_VARIABLE SWELL_LLVM_INCLUDE_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${SWELL_LLVM_CONFIG} --link-static --libfiles irreader OUTPUT_VARIABLE llvm_archives
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
find_library(SWELL_ZLIB NAMES libz.a z REQUIRED)
find_library(SWELL_ZSTD NAMES libzstd.a zstd REQUIRED)
find_package(Threads REQUIRED)

add_library(swell_llvm_reader INTERFACE)
target_link_libraries(swell_llvm_reader INTERFACE ${llvm_archives} ${SWELL_ZLIB} ${SWELL_ZSTD} Threads::Threads)
