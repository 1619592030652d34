// What AMD's HIP runtime links against, but the simulator does not offer. The runtime is told so by its queries, where
// there is one, and gets an error if it calls all the same. HSA's headers stay out, since no argument is looked at.
namespace {
constexpr int kStatusError = 0x1000;
}

#define SWELL_REFUSE(name) \
  extern "C" __attribute__((visibility("default"))) int name() { return kStatusError; }

// Extensions' tables, and variables that the program defines for a code object.
SWELL_REFUSE(hsa_system_get_major_extension_table)
SWELL_REFUSE(hsa_executable_agent_global_variable_define)

// Images and samplers.
SWELL_REFUSE(hsa_amd_image_create)
SWELL_REFUSE(hsa_ext_image_create)
SWELL_REFUSE(hsa_ext_image_create_with_layout)
SWELL_REFUSE(hsa_ext_image_data_get_info)
SWELL_REFUSE(hsa_ext_image_destroy)
SWELL_REFUSE(hsa_ext_image_export)
SWELL_REFUSE(hsa_ext_image_import)
SWELL_REFUSE(hsa_ext_sampler_create)
SWELL_REFUSE(hsa_ext_sampler_destroy)

// Memory shared with graphics, or with another process.
SWELL_REFUSE(hsa_amd_interop_map_buffer)
SWELL_REFUSE(hsa_amd_interop_unmap_buffer)
SWELL_REFUSE(hsa_amd_ipc_memory_attach)
SWELL_REFUSE(hsa_amd_ipc_memory_create)
SWELL_REFUSE(hsa_amd_ipc_memory_detach)

// Address ranges that the program maps itself.
SWELL_REFUSE(hsa_amd_vmem_address_free)
SWELL_REFUSE(hsa_amd_vmem_address_reserve)
SWELL_REFUSE(hsa_amd_vmem_export_shareable_handle)
SWELL_REFUSE(hsa_amd_vmem_get_access)
SWELL_REFUSE(hsa_amd_vmem_handle_create)
SWELL_REFUSE(hsa_amd_vmem_handle_release)
SWELL_REFUSE(hsa_amd_vmem_import_shareable_handle)
SWELL_REFUSE(hsa_amd_vmem_map)
SWELL_REFUSE(hsa_amd_vmem_set_access)
SWELL_REFUSE(hsa_amd_vmem_unmap)
