/* Swell's C API: compile LLVM IR for AMD GPUs, look into code objects, and run them on the simulator.
 *
 * Any number of threads may call these functions at once. None prints, exits or keeps a pointer that it was given.
 * Later releases only add functions, flags, enumerators, and fields at the end of a struct that starts with its size.
 */
#ifndef SWELL_SWELL_H
#define SWELL_SWELL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SWELL_API __attribute__((visibility("default")))

/* "MAJOR.MINOR.PATCH". */
SWELL_API const char* swell_version(void);

/* A chip, with its default features. */
typedef struct swell_chip {
  size_t struct_size;
  const char* name;
  uint32_t wave_size;
  uint32_t max_lds_bytes;
} swell_chip;

/* The chips that -mcpu takes, from index 0; NULL after the last. */
SWELL_API const swell_chip* swell_target(size_t index);

/* What a call made, and what it has to say. It is never NULL, even without memory, and the caller frees it. */
typedef struct swell_result swell_result;

/* The parts of a result. */
enum {
  SWELL_OUTPUT = 0,   /* a code object, assembly, MIR or JSON */
  SWELL_MESSAGES = 1, /* the diagnostics, as the commands print them */
  SWELL_LOG = 2,      /* dumps, remarks, timings, and what a kernel printed to standard error */
  SWELL_PRINTED = 3,  /* what a kernel printed to standard output, and the trace */
  SWELL_REPORT = 4,   /* the page of a run with "--report" */
  SWELL_SUMMARY = 5,  /* a line for each launch of a run */
  SWELL_ASSEMBLY = 6, /* the text of the code object, from a compilation with "--assembly" */
  SWELL_FINDINGS = 7  /* what a run with "--sanitize" has found, as JSON; each is an error too */
};

enum { SWELL_ERROR = 0, SWELL_WARNING = 1, SWELL_NOTE = 2 };

/* A note belongs to the error or warning before it. What is unknown is "" or 0. */
typedef struct swell_diagnostic {
  size_t struct_size;
  const char* message;
  const char* file;
  const char* function; /* such as "kernel 'blur'" */
  uint32_t severity;
  uint32_t line, column; /* from 1 */
} swell_diagnostic;

/* 1 if there was no error, else 0. */
SWELL_API int swell_result_ok(const swell_result* result);
/* The part's bytes, which a zero follows; "" if there are none. `size` may be NULL. */
SWELL_API const char* swell_result_part(const swell_result* result, uint32_t part, size_t* size);
/* From index 0; NULL after the last. Like the parts, it lives as long as the result. */
SWELL_API const swell_diagnostic* swell_result_diagnostic(const swell_result* result, size_t index);
/* Takes NULL too. */
SWELL_API void swell_result_free(swell_result* result);

/* Each of these does what the command of its name does, from `size` bytes at `input` to SWELL_OUTPUT.
 * `name` is what messages call the input, or NULL; its ending, .cl or .hip, makes swell_compile take it as source.
 * `flags` is NULL, or the command's flags, a word each, followed by NULL: {"-mcpu=gfx942", "-O3", NULL}.
 * A flag that names an output file stands without the name, since its result is a part. */
SWELL_API swell_result* swell_compile(const void* input, size_t size, const char* name, const char* const* flags);
SWELL_API swell_result* swell_opt(const void* input, size_t size, const char* name, const char* const* flags);
SWELL_API swell_result* swell_assemble(const void* input, size_t size, const char* name, const char* const* flags);
SWELL_API swell_result* swell_disassemble(const void* input, size_t size, const char* name, const char* const* flags);
/* A table; with "--json", JSON; with "--launch", a launch file to start from. */
SWELL_API swell_result* swell_info(const void* input, size_t size, const char* name, const char* const* flags);

typedef struct swell_input {
  const void* data;
  size_t size;
  const char* name;
} swell_input;

/* As swell_compile, for several inputs that are linked into one code object. */
SWELL_API swell_result* swell_compile_together(const swell_input* inputs, size_t count, const char* const* flags);

/* SWELL_OUTPUT is the device library that swell_compile would link with an input of this name: the folder of ROCm's,
 * the file of libclc's, or "". */
SWELL_API swell_result* swell_find_device_library(const char* name, const char* const* flags);

/* Fills memory with a pattern that "--sanitize" takes for uninitialised, until something else is written there. */
SWELL_API void swell_mark_uninitialised(void* data, size_t size);

/* The kinds of argument. */
enum {
  SWELL_NULL = 0,   /* a null pointer */
  SWELL_VALUE = 1,  /* `size` bytes at `data`, by value */
  SWELL_BUFFER = 2, /* a pointer to `size` bytes at `data`, which the kernel changes in place */
  SWELL_LOCAL = 3   /* an OpenCL local pointer to `size` bytes of LDS */
};

typedef struct swell_argument {
  uint32_t kind;
  uint32_t element_size; /* of a value that is a vector, for cypress, whose objects do not say; else 0 */
  void* data;
  size_t size;
  size_t offset; /* of the pointer into its buffer; arguments with the same `data` and `size` share one */
} swell_argument;

typedef struct swell_memory {
  void* data;
  size_t size;
} swell_memory;

typedef struct swell_launch {
  size_t struct_size; /* sizeof(swell_launch) */
  const char* kernel;
  const swell_argument* arguments; /* the explicit ones, in order */
  size_t argument_count;
  uint32_t dimensions; /* 1 to 3: how many entries of grid, block and offset count */
  uint32_t grid[3];    /* workgroups */
  uint32_t block[3];   /* work-items in a workgroup */
  uint32_t lds_bytes;  /* dynamic LDS */
  uint64_t offset[3];  /* OpenCL's global offset */
  /* Memory that the kernel sees at its host address, so that buffers can hold pointers to it. */
  const swell_memory* host_memory;
  size_t host_memory_count;
} swell_launch;

/* Hears from a run, on the thread that started it. Any function may be NULL. */
typedef struct swell_listener {
  size_t struct_size; /* sizeof(swell_listener) */
  void* context;
  /* Takes text as it comes, in place of the result's part: SWELL_PRINTED or SWELL_LOG. */
  void (*print)(void* context, uint32_t part, const char* text, size_t size);
  /* Called now and then. Returning 0 ends the run with an error. */
  int (*progress)(void* context, uint64_t workgroups_done, uint64_t workgroups);
  /* A wave has called for the host, as it does after it has changed a signal of a runtime's. */
  void (*interrupt)(void* context);
} swell_listener;

/* Runs one launch on the simulator. The input is a code object, or anything that swell_compile takes; the flags are
 * those of `swell run`. SWELL_OUTPUT is the statistics: a JSON list with an object for each launch, which has
 * modelled cycles if the flags have "--cycles". `listener` may be NULL. */
SWELL_API swell_result* swell_run(const void* input, size_t size, const char* name, const char* const* flags,
                                  const swell_launch* launch, const swell_listener* listener);
/* The same for the launches of the launch file at `path`. It reads the arrays that the file names, saves those that
 * ask for it in the folder of "--out", and has an error for each expectation that is not met. */
SWELL_API swell_result* swell_run_launch_file(const void* input, size_t size, const char* name,
                                              const char* const* flags, const char* path,
                                              const swell_listener* listener);

#ifdef __cplusplus
}
#endif

#endif
