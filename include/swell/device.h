/* A simulated GPU that lasts: memory, loaded modules and dispatches, for those who write a runtime or a test harness.
 *
 * The device shares this process's address space, so a device pointer is a plain pointer, which the host may read and
 * write directly. Kernels reach only what has been allocated or mapped here.
 *
 * Any number of threads may call these functions at once, on one device too: allocate while a kernel runs, or run
 * several kernels side by side. Only destroying a device or unloading a module must wait for the calls that use it.
 * swell.h's promises hold here as well.
 */
#ifndef SWELL_DEVICE_H
#define SWELL_DEVICE_H

#include "swell.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct swell_device swell_device;
typedef struct swell_module swell_module;

/* Options of swell_device_create, to be added together. */
enum {
  /* Kernels' clocks show the host's steady time. Otherwise they count the work done, the same on every run. */
  SWELL_HOST_CLOCK = 1,
  /* For a runtime under a whole program: the flags of `swell exec` are added, and it hears of each dispatch. */
  SWELL_UNDER_EXEC = 2
};

/* `flags` are those of `swell run` that choose the chip and govern the simulation, such as "-mcpu=gfx1100" and
 * "--shuffle=1". The chip is gfx942 unless they name another, and cannot be cypress. `*device` is NULL on failure. */
SWELL_API swell_result* swell_device_create(const char* const* flags, uint32_t options, swell_device** device);
/* Its memory goes once its last module is unloaded too. Takes NULL. */
SWELL_API void swell_device_destroy(swell_device* device);

typedef struct swell_device_info {
  size_t struct_size;
  const char* chip;      /* "gfx942" */
  const char* target_id; /* "gfx942:xnack-", with the settings that -mcpu gave */
  uint32_t wave_size;
  uint32_t max_lds_bytes;
  uint32_t max_workgroup_size;
  uint32_t max_scratch_bytes; /* of each work-item */
  uint32_t simds_per_unit;    /* of a compute unit */
  uint32_t max_waves_per_simd;
  uint32_t has_images;  /* 1 or 0, like the next two */
  uint32_t has_xnack;   /* whether the chip has the setting at all */
  uint32_t has_sramecc; /* likewise */
  uint64_t clock_hertz; /* the counted clock takes a modelled cycle for a nanosecond */
  /* The flat addresses at which a workgroup's LDS and a work-item's scratch appear. */
  uint64_t lds_aperture, scratch_aperture;
  uint32_t sanitizes; /* 1 if its flags have "--sanitize", which code for it should be compiled with too */
} swell_device_info;

/* It lives as long as the device. */
SWELL_API const swell_device_info* swell_device_describe(const swell_device* device);
/* The time, in ticks of clock_hertz. The counted clock moves on with each dispatch, by its modelled cycles or its
 * instructions, whichever are more. */
SWELL_API uint64_t swell_device_clock(const swell_device* device);

/* Zeroed memory, aligned to 4096 bytes or to `alignment`, which is 0 or a power of two. `name` is what a fault calls
 * it, such as "the buffer 'weights'", or NULL. Gives NULL if there is no room, or for a bad alignment. */
SWELL_API void* swell_device_allocate(swell_device* device, size_t size, size_t alignment, const char* name);
/* The same, for memory that a program asks for itself, and must write before it reads. If the device sanitizes, the
 * memory is not zeroed, reading it first is reported, and so is never freeing it under `swell exec`. */
SWELL_API void* swell_device_allocate_uninitialised(swell_device* device, size_t size, size_t alignment,
                                                    const char* name);
/* 1, or 0 if swell_device_allocate did not give this pointer, or it is free already. */
SWELL_API int swell_device_free(swell_device* device, void* data);

enum { SWELL_READ_WRITE = 0, SWELL_READ_ONLY = 1 };

/* Lets kernels reach memory of the host's, which must stay valid until it is unmapped and they have ended. Ranges may
 * overlap and repeat. 1, or 0 for a range that cannot be. */
SWELL_API int swell_device_map(swell_device* device, void* data, size_t size, uint32_t access, const char* name);
/* Undoes one swell_device_map of the same range. 1, or 0 if there was none. */
SWELL_API int swell_device_unmap(swell_device* device, void* data, size_t size);
/* 1 if kernels reach all `size` bytes at `data`. Then `*whole`, unless NULL, is the allocation, mapping or segment of a
 * module that holds them. */
SWELL_API int swell_device_find(swell_device* device, const void* data, size_t size, swell_memory* whole);

/* Options of swell_module_load. */
enum {
  /* For a runtime that dispatches the module's constructors and destructors itself. */
  SWELL_SKIP_CONSTRUCTORS = 1,
  /* Kernels may write the module's constants, as those of a runtime do when they copy to a symbol. */
  SWELL_WRITABLE_CONSTANTS = 2
};

/* Loads what swell_run takes, for the device's chip, and runs its constructors. `flags` are for compiling. Each load
 * has variables of its own. `*module` is NULL on failure. */
SWELL_API swell_result* swell_module_load(swell_device* device, const void* input, size_t size, const char* name,
                                          const char* const* flags, uint32_t options, swell_module** module);
/* Runs the destructors, and unloads the module whatever becomes of them. Takes NULL. */
SWELL_API swell_result* swell_module_unload(swell_module* module);

/* The texts are those of the code object's metadata, and "" where it has none. */
typedef struct swell_parameter {
  size_t struct_size;
  const char* name;
  const char* type_name;      /* "float4*" */
  const char* kind;           /* "by_value", "global_buffer", "dynamic_shared_pointer", "image", "sampler"... */
  const char* address_space;  /* of a pointer: "global", "constant", "local", "generic" */
  const char* access;         /* of an image or a pipe: "read_only", "write_only", "read_write" */
  uint32_t offset, size;      /* in the block of arguments */
  uint32_t pointee_alignment; /* of a local pointer */
  uint32_t is_const, is_restrict, is_volatile, is_pipe;
} swell_parameter;

typedef struct swell_kernel {
  size_t struct_size;
  const char* name;
  const char* symbol; /* of its descriptor */
  uint64_t descriptor_address;
  const swell_parameter* const* parameters; /* the explicit ones, in order */
  size_t parameter_count;
  uint32_t explicit_bytes;                     /* where the last of those ends */
  uint32_t argument_bytes, argument_alignment; /* with the hidden ones */
  uint32_t lds_bytes, scratch_bytes;           /* the fixed part, of a workgroup and of a work-item */
  uint32_t sgprs, vgprs;
  uint32_t wave_size, max_workgroup_size;
  uint32_t required_workgroup_size[3], workgroup_size_hint[3]; /* 0 where there is none */
  const char* vector_type_hint;
  uint32_t has_dynamic_stack;
  uint32_t needs_full_workgroups;
  uint32_t is_constructor, is_destructor;
} swell_kernel;

typedef struct swell_variable {
  size_t struct_size;
  const char* name;
  void* data; /* the host may write a constant too */
  size_t size;
  uint32_t is_constant;
} swell_variable;

/* From index 0, and NULL after the last; or by name, and NULL if there is none. They live as long as the module. */
SWELL_API const swell_kernel* swell_module_kernel(const swell_module* module, size_t index);
SWELL_API const swell_kernel* swell_module_find_kernel(const swell_module* module, const char* name);
SWELL_API const swell_variable* swell_module_variable(const swell_module* module, size_t index);
SWELL_API const swell_variable* swell_module_find_variable(const swell_module* module, const char* name);
/* Where the module is loaded. */
SWELL_API swell_memory swell_module_image(const swell_module* module);

/* Options of a packet. */
enum {
  SWELL_MODEL_TIME = 1,  /* as if the device had the flag "--cycles" */
  SWELL_MAKE_REPORT = 2, /* likewise "--report" */
  SWELL_RUN_SAMPLE = 4   /* likewise "--sample" */
};

typedef struct swell_packet {
  size_t struct_size; /* sizeof(swell_packet) */
  const char* kernel;
  uint32_t options;
  uint32_t dimensions; /* 1 to 3: how many entries of work_items, block and offset count */
  /* In the whole grid. Where `block` does not divide them, the last workgroup is smaller. */
  uint32_t work_items[3];
  uint32_t block[3];
  uint64_t offset[3]; /* OpenCL's global offset */
  /* Dynamic LDS, which follows the kernel's lds_bytes. An OpenCL local pointer is an offset from the start of both. */
  uint32_t lds_bytes;
  uint32_t stack_bytes; /* of a work-item, where the kernel has a dynamic stack; 0 is 16384 */
  /* The explicit arguments, each at its parameter's offset. The device adds the hidden ones, and serves printf and the
   * heap. */
  const void* arguments;
  size_t argument_bytes;

  /* The rest is for a runtime that does those things itself, and otherwise 0. The addresses are in device memory. */
  uint64_t kernarg_address; /* of all the arguments, in place of `arguments` */
  uint64_t packet_address;  /* of HSA's dispatch packet */
  uint64_t queue_address;   /* of AMD's queue object */
  uint64_t dispatch_id;
  uint32_t max_resident_waves; /* how many run at once where workgroups wait for each other; 0 is 8192 */
} swell_packet;

/* How a dispatch ended. */
enum {
  SWELL_COMPLETED = 0,
  SWELL_REFUSED = 1,      /* the packet does not fit the kernel, or the listener ended the run */
  SWELL_MEMORY_FAULT = 2, /* an access outside the device's memory, or a write to a constant */
  SWELL_TRAP = 3,         /* as after a failed assertion */
  SWELL_HANG = 4,
  SWELL_OTHER_FAULT = 5
};

typedef struct swell_outcome {
  size_t struct_size; /* the caller sets it to sizeof(swell_outcome) */
  uint32_t status;
  uint64_t start_time, end_time; /* on the device's clock */
  uint64_t instructions, waves;
  uint64_t cycles; /* modelled, on one compute unit; 0 if that was not asked for */
  /* Of a fault. */
  uint64_t code_address;   /* in the code object */
  uint64_t memory_address; /* for SWELL_MEMORY_FAULT */
  uint32_t workgroup[3], work_item[3];
} swell_outcome;

/* Runs a kernel to its end, on this thread and maybe on others. The result has the parts of swell_run's, and a fault's
 * message. The device stays usable after a fault. `listener` and `outcome` may be NULL. */
SWELL_API swell_result* swell_dispatch(swell_module* module, const swell_packet* packet, const swell_listener* listener,
                                       swell_outcome* outcome);

#ifdef __cplusplus
}
#endif

#endif
