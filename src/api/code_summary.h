#pragma once

#include "driver/parse_options.h"
#include "object/code_object.h"

namespace swell {
/// The waves on a SIMD that one resource leaves room for.
struct OccupancyLimit {
  std::string_view resource;  ///< "vgprs", "sgprs", "lds" or "workgroup_size"
  unsigned waves = 0;
};

struct Occupancy {
  unsigned waves = 0, workgroupSize = 0;
  std::vector<OccupancyLimit> limits;
  std::string_view limitedBy;  ///< empty where the chip's most is reached
  unsigned vgprsForMore = 0;   ///< where VGPRs are the limit: how few would let another wave in
};

/// A kernel, or a shader in a kernel's terms.
struct EntrySummary {
  LoadedKernel facts;
  bool isShader = false, listsArguments = true;
  std::optional<unsigned> stackEntries;  ///< only on R600
  std::optional<Occupancy> occupancy;    ///< not on R600
};

struct CodeSummary {
  Target target;
  unsigned version = 0;
  std::vector<EntrySummary> entries;  ///< with only their explicit arguments
};

/// Throws an Error if the options name a kernel that is not there, or a launch that one cannot have.
CodeSummary summarise(std::string_view code, const InfoOptions& options);
}  // namespace swell
