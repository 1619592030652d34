#include "object/descriptor_directives.h"

#include <algorithm>
#include <array>
#include <bit>

#include "isa/op_info.h"
#include "target/occupancy.h"

namespace swell {
namespace {
using Words = std::array<uint32_t, sizeof(KernelDescriptor) / 4>;
constexpr uint16_t kResources3 = 44 * 8, kResources1 = 48 * 8, kResources2 = 52 * 8, kProperties = 56 * 8,
                   kPreload = 58 * 8;

template <bool Target::* Feature>
bool with(const Target& target) {
  return target.*Feature;
}
template <bool Target::* Feature>
bool without(const Target& target) {
  return !(target.*Feature);
}
template <unsigned Lines>
bool preloading(const Target& target) {
  return target.maxLinesPreloaded == Lines;
}
bool hasHalfOverflowMode(const Target& target) { return hasOp(target, Op::VPkAddF16); }
bool sharesVgprs(const Target& target) { return target.hasWave32 && !target.hasDynamicVgprs; }

constexpr DescriptorField kFields[] = {
    {"group_segment_fixed_size", 0, 32},
    {"private_segment_fixed_size", 32, 32},
    {"kernarg_size", 64, 32},
    {"user_sgpr_count", kResources2 + 1, 5},
    {"user_sgpr_private_segment_buffer", kProperties, 1, without<&Target::hasArchitectedScratch>},
    {"user_sgpr_dispatch_ptr", kProperties + 1, 1},
    {"user_sgpr_queue_ptr", kProperties + 2, 1},
    {"user_sgpr_kernarg_segment_ptr", kProperties + 3, 1},
    {"user_sgpr_dispatch_id", kProperties + 4, 1},
    {"user_sgpr_flat_scratch_init", kProperties + 5, 1, without<&Target::hasArchitectedScratch>},
    {"user_sgpr_kernarg_preload_length", kPreload, 7, with<&Target::hasKernargPreload>},
    {"user_sgpr_kernarg_preload_offset", kPreload + 7, 9, with<&Target::hasKernargPreload>},
    {"user_sgpr_private_segment_size", kProperties + 6, 1},
    {"wavefront_size32", kProperties + 10, 1, with<&Target::hasWave32>},
    {"uses_dynamic_stack", kProperties + 11, 1},
    {"system_sgpr_private_segment_wavefront_offset", kResources2, 1, without<&Target::hasArchitectedScratch>},
    {"enable_private_segment", kResources2, 1, with<&Target::hasArchitectedScratch>},
    {"system_sgpr_workgroup_id_x", kResources2 + 7, 1, nullptr, 1},
    {"system_sgpr_workgroup_id_y", kResources2 + 8, 1},
    {"system_sgpr_workgroup_id_z", kResources2 + 9, 1},
    {"system_sgpr_workgroup_info", kResources2 + 10, 1},
    {"system_vgpr_workitem_id", kResources2 + 11, 2},
    {"float_round_mode_32", kResources1 + 12, 2},
    {"float_round_mode_16_64", kResources1 + 14, 2},
    {"float_denorm_mode_32", kResources1 + 16, 2},
    {"float_denorm_mode_16_64", kResources1 + 18, 2, nullptr, 3},
    {"dx10_clamp", kResources1 + 21, 1, with<&Target::hasIeeeModeBit>, 1},
    {"ieee_mode", kResources1 + 23, 1, with<&Target::hasIeeeModeBit>, 1},
    {"fp16_overflow", kResources1 + 26, 1, hasHalfOverflowMode},
    {"tg_split", kResources3 + 16, 1, with<&Target::hasUnifiedVgprs>},
    {"workgroup_processor_mode", kResources1 + 29, 1, with<&Target::hasWgpMode>, 1},
    {"memory_ordered", kResources1 + 30, 1, with<&Target::hasForwardProgress>, 1},
    {"forward_progress", kResources1 + 31, 1, with<&Target::hasForwardProgress>, 1},
    {"shared_vgpr_count", kResources3, 4, sharesVgprs},
    {"inst_pref_size", kResources3 + 4, 6, preloading<63>},
    {"inst_pref_size", kResources3 + 4, 8, preloading<255>},
    {"round_robin_scheduling", kResources1 + 21, 1, without<&Target::hasIeeeModeBit>},
    {"exception_fp_ieee_invalid_op", kResources2 + 24, 1},
    {"exception_fp_denorm_src", kResources2 + 25, 1},
    {"exception_fp_ieee_div_zero", kResources2 + 26, 1},
    {"exception_fp_ieee_overflow", kResources2 + 27, 1},
    {"exception_fp_ieee_underflow", kResources2 + 28, 1},
    {"exception_fp_ieee_inexact", kResources2 + 29, 1},
    {"exception_int_div_zero", kResources2 + 30, 1},
};

unsigned blocksBeyondFirst(unsigned count, unsigned blockSize) { return (std::max(count, 1U) - 1) / blockSize; }
}  // namespace

void setRegisterCounts(KernelDescriptor& descriptor, const RegisterCounts& counts, const Target& target) {
  descriptor.vgprBlocks = blocksBeyondFirst(counts.vgprs, descriptor.vgprBlockSize(target));
  if (target.hasUnifiedVgprs) descriptor.resources3 |= blocksBeyondFirst(counts.accumulatorOffset, 4);
  if (target.sgprsPerSimd)
    descriptor.sgprBlocks =
        blocksBeyondFirst(totalSgprs(target, counts.sgprs, counts.usesVcc, counts.usesFlatScratch), 8);
}

uint32_t DescriptorField::get(const KernelDescriptor& descriptor) const {
  return std::bit_cast<Words>(descriptor)[firstBit / 32] >> firstBit % 32 & ~0U >> (32 - width);
}

void DescriptorField::set(KernelDescriptor& descriptor, uint32_t value) const {
  auto words = std::bit_cast<Words>(descriptor);
  words[firstBit / 32] ^= (get(descriptor) ^ value) << firstBit % 32;
  descriptor = std::bit_cast<KernelDescriptor>(words);
}

std::span<const DescriptorField> descriptorFields() { return kFields; }
}  // namespace swell
