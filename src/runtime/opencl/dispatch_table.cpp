// The table through which the loader calls the driver. It calls an entry without looking, so each must be filled.
#include <string_view>
#include <tuple>

#include "runtime/opencl/gpu.h"

namespace swell::opencl {
namespace {
/// A function of any signature that only fails.
template <cl_int kCode, class Returned, class... Parameters>
Returned failing([[maybe_unused]] Parameters... arguments) {
  if constexpr (std::is_pointer_v<Returned>) {
    cl_int* const status = std::get<sizeof...(Parameters) - 1>(std::tie(arguments...));
    if (status) *status = kCode;
    return nullptr;
  } else {
    return kCode;
  }
}

template <cl_int kCode, class... Entries>
void refuse(Entries&... entries) {
  ((entries = failing<kCode>), ...);
}

/// Each has the error that the specification gives to a device without the feature.
void addWhatIsNotOffered(cl_icd_dispatch& table) {
  refuse<CL_INVALID_OPERATION>(table.clCreatePipe, table.clSetDefaultDeviceCommandQueue, table.clEnqueueNativeKernel,
                               table.clCreateProgramWithIL, table.clSetProgramSpecializationConstant,
                               table.clSetProgramReleaseCallback, table.clGetHostTimer, table.clGetDeviceAndHostTimer,
                               table.clSetCommandQueueProperty);
  refuse<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
  refuse<CL_INVALID_VALUE>(table.clCreateSubDevices, table.clCreateSubDevicesEXT,
                           table.clCreateProgramWithBuiltInKernels);
  // No context shares with OpenGL or EGL.
  refuse<CL_INVALID_CONTEXT>(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
                             table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer,
                             table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects,
                             table.clCreateEventFromGLsyncKHR);
  refuse<CL_INVALID_GL_OBJECT>(table.clGetGLObjectInfo, table.clGetGLTextureInfo);
  refuse<CL_INVALID_OPERATION>(table.clGetGLContextInfoKHR, table.clCreateFromEGLImageKHR,
                               table.clEnqueueAcquireEGLObjectsKHR, table.clEnqueueReleaseEGLObjectsKHR,
                               table.clCreateEventFromEGLSyncKHR);
}

cl_icd_dispatch makeTable() {
  cl_icd_dispatch table{};
#define SWELL_OFFER(name) table.name = name
  SWELL_OFFER(clGetPlatformIDs);
  SWELL_OFFER(clGetPlatformInfo);
  SWELL_OFFER(clGetDeviceIDs);
  SWELL_OFFER(clGetDeviceInfo);
  SWELL_OFFER(clRetainDevice);
  SWELL_OFFER(clReleaseDevice);
  SWELL_OFFER(clUnloadCompiler);
  SWELL_OFFER(clUnloadPlatformCompiler);
  SWELL_OFFER(clGetExtensionFunctionAddressForPlatform);

  SWELL_OFFER(clCreateContext);
  SWELL_OFFER(clCreateContextFromType);
  SWELL_OFFER(clRetainContext);
  SWELL_OFFER(clReleaseContext);
  SWELL_OFFER(clGetContextInfo);
  SWELL_OFFER(clSetContextDestructorCallback);

  SWELL_OFFER(clCreateCommandQueue);
  SWELL_OFFER(clCreateCommandQueueWithProperties);
  SWELL_OFFER(clRetainCommandQueue);
  SWELL_OFFER(clReleaseCommandQueue);
  SWELL_OFFER(clGetCommandQueueInfo);
  SWELL_OFFER(clFlush);
  SWELL_OFFER(clFinish);
  SWELL_OFFER(clEnqueueMarker);
  SWELL_OFFER(clEnqueueMarkerWithWaitList);
  SWELL_OFFER(clEnqueueBarrier);
  SWELL_OFFER(clEnqueueBarrierWithWaitList);
  SWELL_OFFER(clEnqueueWaitForEvents);

  SWELL_OFFER(clCreateUserEvent);
  SWELL_OFFER(clSetUserEventStatus);
  SWELL_OFFER(clRetainEvent);
  SWELL_OFFER(clReleaseEvent);
  SWELL_OFFER(clWaitForEvents);
  SWELL_OFFER(clSetEventCallback);
  SWELL_OFFER(clGetEventInfo);
  SWELL_OFFER(clGetEventProfilingInfo);

  SWELL_OFFER(clRetainMemObject);
  SWELL_OFFER(clReleaseMemObject);
  SWELL_OFFER(clGetMemObjectInfo);
  SWELL_OFFER(clSetMemObjectDestructorCallback);
  SWELL_OFFER(clEnqueueUnmapMemObject);
  SWELL_OFFER(clEnqueueMigrateMemObjects);
  SWELL_OFFER(clCreateBuffer);
  SWELL_OFFER(clCreateBufferWithProperties);
  SWELL_OFFER(clCreateSubBuffer);
  SWELL_OFFER(clEnqueueReadBuffer);
  SWELL_OFFER(clEnqueueWriteBuffer);
  SWELL_OFFER(clEnqueueCopyBuffer);
  SWELL_OFFER(clEnqueueReadBufferRect);
  SWELL_OFFER(clEnqueueWriteBufferRect);
  SWELL_OFFER(clEnqueueCopyBufferRect);
  SWELL_OFFER(clEnqueueFillBuffer);
  SWELL_OFFER(clEnqueueMapBuffer);

  SWELL_OFFER(clSVMAlloc);
  SWELL_OFFER(clSVMFree);
  SWELL_OFFER(clEnqueueSVMFree);
  SWELL_OFFER(clEnqueueSVMMemcpy);
  SWELL_OFFER(clEnqueueSVMMemFill);
  SWELL_OFFER(clEnqueueSVMMap);
  SWELL_OFFER(clEnqueueSVMUnmap);
  SWELL_OFFER(clEnqueueSVMMigrateMem);

  SWELL_OFFER(clCreateImage);
  SWELL_OFFER(clCreateImageWithProperties);
  SWELL_OFFER(clCreateImage2D);
  SWELL_OFFER(clCreateImage3D);
  SWELL_OFFER(clGetSupportedImageFormats);
  SWELL_OFFER(clGetImageInfo);
  SWELL_OFFER(clEnqueueReadImage);
  SWELL_OFFER(clEnqueueWriteImage);
  SWELL_OFFER(clEnqueueCopyImage);
  SWELL_OFFER(clEnqueueCopyImageToBuffer);
  SWELL_OFFER(clEnqueueCopyBufferToImage);
  SWELL_OFFER(clEnqueueFillImage);
  SWELL_OFFER(clEnqueueMapImage);
  SWELL_OFFER(clCreateSampler);
  SWELL_OFFER(clCreateSamplerWithProperties);
  SWELL_OFFER(clRetainSampler);
  SWELL_OFFER(clReleaseSampler);
  SWELL_OFFER(clGetSamplerInfo);

  SWELL_OFFER(clCreateProgramWithSource);
  SWELL_OFFER(clCreateProgramWithBinary);
  SWELL_OFFER(clRetainProgram);
  SWELL_OFFER(clReleaseProgram);
  SWELL_OFFER(clBuildProgram);
  SWELL_OFFER(clCompileProgram);
  SWELL_OFFER(clLinkProgram);
  SWELL_OFFER(clGetProgramInfo);
  SWELL_OFFER(clGetProgramBuildInfo);

  SWELL_OFFER(clCreateKernel);
  SWELL_OFFER(clCreateKernelsInProgram);
  SWELL_OFFER(clCloneKernel);
  SWELL_OFFER(clRetainKernel);
  SWELL_OFFER(clReleaseKernel);
  SWELL_OFFER(clSetKernelArg);
  SWELL_OFFER(clSetKernelArgSVMPointer);
  SWELL_OFFER(clSetKernelExecInfo);
  SWELL_OFFER(clGetKernelInfo);
  SWELL_OFFER(clGetKernelArgInfo);
  SWELL_OFFER(clGetKernelWorkGroupInfo);
  SWELL_OFFER(clGetKernelSubGroupInfo);
  SWELL_OFFER(clEnqueueNDRangeKernel);
  SWELL_OFFER(clEnqueueTask);
#undef SWELL_OFFER

  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
  addWhatIsNotOffered(table);
  return table;
}

void* findExtensionFunction(const char* text) {
  const std::string_view name = text ? text : "";
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(clGetPlatformIDs);
  if (name == "clGetPlatformInfo") return reinterpret_cast<void*>(clGetPlatformInfo);  // The loader asks for it.
  if (name == "clGetKernelSubGroupInfoKHR") return reinterpret_cast<void*>(clGetKernelSubGroupInfo);
  return nullptr;
}
}  // namespace

const cl_icd_dispatch& dispatchTable() {
  static const cl_icd_dispatch table = makeTable();
  return table;
}

extern "C" {
void* clGetExtensionFunctionAddress(const char* name) { return findExtensionFunction(name); }

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == platformHandle() ? findExtensionFunction(name) : nullptr;
}
}
}  // namespace swell::opencl
