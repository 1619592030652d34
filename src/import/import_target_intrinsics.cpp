// llvm.amdgcn.* and llvm.r600.*, but for those that take a buffer or an image.
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

#include "import/body_importer.h"
#include "isa/op_info.h"

namespace swell {
namespace {
namespace Id = llvm::Intrinsic;

/// An intrinsic whose arguments pass through as they are. `op` must exist on the target, and ends a family's sources.
struct Direct {
  Id::ID id;
  Intrinsic intrinsic;
  Op op = Op::None;
  bool endsInClamp = false;
};
constexpr Direct kDirect[] = {
    {Id::amdgcn_s_barrier, Intrinsic::Barrier},
    {Id::r600_group_barrier, Intrinsic::Barrier},
    {Id::amdgcn_mbcnt_lo, Intrinsic::MaskedCountLow},
    {Id::amdgcn_mbcnt_hi, Intrinsic::MaskedCountHigh},
    {Id::amdgcn_ds_bpermute, Intrinsic::DsBpermute},
    {Id::amdgcn_ds_bpermute_fi_b32, Intrinsic::DsBpermuteFromAll, Op::DsBpermuteFiB32},
    {Id::amdgcn_ds_permute, Intrinsic::DsPermute},
    {Id::amdgcn_ds_swizzle, Intrinsic::DsSwizzle},
    {Id::amdgcn_permlane16_var, Intrinsic::Permlane16Var, Op::VPermlane16VarB32},
    {Id::amdgcn_permlanex16_var, Intrinsic::PermlaneX16Var, Op::VPermlanex16VarB32},
    {Id::amdgcn_wqm_vote, Intrinsic::WqmVote},
    {Id::amdgcn_s_barrier_signal, Intrinsic::BarrierSignal, Op::SBarrierWait},
    {Id::amdgcn_s_barrier_signal_isfirst, Intrinsic::BarrierSignalIsFirst, Op::SBarrierWait},
    {Id::amdgcn_s_barrier_wait, Intrinsic::BarrierWait, Op::SBarrierWait},
    {Id::amdgcn_wave_id, Intrinsic::WaveId, Op::SBarrierWait},
    {Id::amdgcn_wave_barrier, Intrinsic::WaveBarrier},
    {Id::amdgcn_sched_barrier, Intrinsic::SchedBarrier},
    {Id::amdgcn_sched_group_barrier, Intrinsic::SchedGroupBarrier},
    {Id::amdgcn_iglp_opt, Intrinsic::IglpOpt},
    {Id::amdgcn_ds_gws_init, Intrinsic::GwsInit, Op::DsGwsInit},
    {Id::amdgcn_ds_gws_barrier, Intrinsic::GwsBarrier, Op::DsGwsBarrier},
    {Id::amdgcn_ds_gws_sema_v, Intrinsic::GwsSemaV, Op::DsGwsSemaV},
    {Id::amdgcn_ds_gws_sema_br, Intrinsic::GwsSemaBr, Op::DsGwsSemaBr},
    {Id::amdgcn_ds_gws_sema_p, Intrinsic::GwsSemaP, Op::DsGwsSemaP},
    {Id::amdgcn_ds_gws_sema_release_all, Intrinsic::GwsSemaReleaseAll, Op::DsGwsSemaReleaseAll},
    {Id::amdgcn_s_sendmsg, Intrinsic::SendMessage},
    {Id::amdgcn_s_sendmsghalt, Intrinsic::SendMessageHalt},
    {Id::amdgcn_s_setreg, Intrinsic::SetRegister},
    {Id::amdgcn_s_sleep_var, Intrinsic::SleepVariable, Op::SSleepVar},
    {Id::amdgcn_s_ttracedata, Intrinsic::TraceData},
    {Id::amdgcn_endpgm, Intrinsic::EndProgram},
    {Id::amdgcn_kill, Intrinsic::Kill},
    {Id::amdgcn_wqm_demote, Intrinsic::Demote},
    {Id::amdgcn_live_mask, Intrinsic::LiveMask},
    {Id::amdgcn_ps_live, Intrinsic::PixelIsLive},
    {Id::amdgcn_exp, Intrinsic::Export, Op::Exp},
    {Id::amdgcn_exp_compr, Intrinsic::ExportCompressed, Op::Exp},
    {Id::amdgcn_exp_row, Intrinsic::ExportRow, Op::Exp},
    {Id::amdgcn_init_exec, Intrinsic::InitExec},
    {Id::amdgcn_init_exec_from_input, Intrinsic::InitExecFromInput},
    {Id::amdgcn_init_whole_wave, Intrinsic::InitWholeWave},
    {Id::r600_dot4, Intrinsic::R600Dot4},
    {Id::r600_cube, Intrinsic::R600Cube},
    {Id::r600_recipsqrt_clamped, Intrinsic::R600RsqClamped},

    {Id::amdgcn_alignbyte, Intrinsic::VectorAlu, Op::VAlignbyteB32},
    {Id::amdgcn_cubeid, Intrinsic::VectorAlu, Op::VCubeidF32},
    {Id::amdgcn_cubema, Intrinsic::VectorAlu, Op::VCubemaF32},
    {Id::amdgcn_cubesc, Intrinsic::VectorAlu, Op::VCubescF32},
    {Id::amdgcn_cubetc, Intrinsic::VectorAlu, Op::VCubetcF32},
    {Id::amdgcn_cvt_off_f32_i4, Intrinsic::VectorAlu, Op::VCvtOffF32I4},
    {Id::amdgcn_cvt_pk_i16, Intrinsic::VectorAlu, Op::VCvtPkI16I32},
    {Id::amdgcn_cvt_pk_u16, Intrinsic::VectorAlu, Op::VCvtPkU16U32},
    {Id::amdgcn_cvt_pk_u8_f32, Intrinsic::VectorAlu, Op::VCvtPkU8F32},
    {Id::amdgcn_cvt_pknorm_i16, Intrinsic::VectorAlu, Op::VCvtPknormI16F32},
    {Id::amdgcn_cvt_pknorm_u16, Intrinsic::VectorAlu, Op::VCvtPknormU16F32},
    {Id::amdgcn_cvt_pkrtz, Intrinsic::VectorAlu, Op::VCvtPkrtzF16F32},
    {Id::amdgcn_fma_legacy, Intrinsic::VectorAlu, Op::VFmaLegacyF32},
    {Id::amdgcn_fmul_legacy, Intrinsic::VectorAlu, Op::VMulLegacyF32},
    {Id::amdgcn_lerp, Intrinsic::VectorAlu, Op::VLerpU8},
    {Id::amdgcn_mqsad_pk_u16_u8, Intrinsic::VectorAlu, Op::VMqsadPkU16U8},
    {Id::amdgcn_mqsad_u32_u8, Intrinsic::VectorAlu, Op::VMqsadU32U8},
    {Id::amdgcn_msad_u8, Intrinsic::VectorAlu, Op::VMsadU8},
    {Id::amdgcn_mulhi_i24, Intrinsic::VectorAlu, Op::VMulHiI32I24},
    {Id::amdgcn_mulhi_u24, Intrinsic::VectorAlu, Op::VMulHiU32U24},
    {Id::amdgcn_qsad_pk_u16_u8, Intrinsic::VectorAlu, Op::VQsadPkU16U8},
    {Id::amdgcn_sad_hi_u8, Intrinsic::VectorAlu, Op::VSadHiU8},
    {Id::amdgcn_sad_u16, Intrinsic::VectorAlu, Op::VSadU16},
    {Id::amdgcn_sad_u8, Intrinsic::VectorAlu, Op::VSadU8},
    {Id::amdgcn_fdot2, Intrinsic::VectorAlu, Op::VDot2F32F16, true},
    {Id::amdgcn_fdot2_f32_bf16, Intrinsic::VectorAlu, Op::VDot2F32Bf16, true},
    {Id::amdgcn_fdot2_f16_f16, Intrinsic::VectorAlu, Op::VDot2F16F16},
    {Id::amdgcn_fdot2_bf16_bf16, Intrinsic::VectorAlu, Op::VDot2Bf16Bf16},
    {Id::amdgcn_sdot2, Intrinsic::VectorAlu, Op::VDot2I32I16, true},
    {Id::amdgcn_udot2, Intrinsic::VectorAlu, Op::VDot2U32U16, true},
    {Id::amdgcn_sdot4, Intrinsic::VectorAlu, Op::VDot4I32I8, true},
    {Id::amdgcn_udot4, Intrinsic::VectorAlu, Op::VDot4U32U8, true},
    {Id::amdgcn_sdot8, Intrinsic::VectorAlu, Op::VDot8I32I4, true},
    {Id::amdgcn_udot8, Intrinsic::VectorAlu, Op::VDot8U32U4, true},
    {Id::amdgcn_dot4_f32_bf8_bf8, Intrinsic::VectorAlu, Op::VDot4F32Bf8Bf8},
    {Id::amdgcn_dot4_f32_bf8_fp8, Intrinsic::VectorAlu, Op::VDot4F32Bf8Fp8},
    {Id::amdgcn_dot4_f32_fp8_bf8, Intrinsic::VectorAlu, Op::VDot4F32Fp8Bf8},
    {Id::amdgcn_dot4_f32_fp8_fp8, Intrinsic::VectorAlu, Op::VDot4F32Fp8Fp8},
    {Id::amdgcn_sudot4, Intrinsic::MixedSignDot, Op::VDot4I32Iu8},
    {Id::amdgcn_sudot8, Intrinsic::MixedSignDot, Op::VDot8I32Iu4},
    {Id::amdgcn_cvt_f32_bf8, Intrinsic::ConvertFromFp8, Op::VCvtF32Bf8},
    {Id::amdgcn_cvt_f32_fp8, Intrinsic::ConvertFromFp8, Op::VCvtF32Fp8},
    {Id::amdgcn_cvt_pk_f32_bf8, Intrinsic::ConvertFromFp8, Op::VCvtPkF32Bf8},
    {Id::amdgcn_cvt_pk_f32_fp8, Intrinsic::ConvertFromFp8, Op::VCvtPkF32Fp8},
    {Id::amdgcn_cvt_pk_bf8_f32, Intrinsic::ConvertToFp8, Op::VCvtPkBf8F32},
    {Id::amdgcn_cvt_pk_fp8_f32, Intrinsic::ConvertToFp8, Op::VCvtPkFp8F32},
    {Id::amdgcn_cvt_sr_bf8_f32, Intrinsic::ConvertToFp8, Op::VCvtSrBf8F32},
    {Id::amdgcn_cvt_sr_fp8_f32, Intrinsic::ConvertToFp8, Op::VCvtSrFp8F32},
    {Id::amdgcn_s_bitreplicate, Intrinsic::ScalarAlu, Op::SBitreplicateB64B32},

    {Id::amdgcn_buffer_wbinvl1, Intrinsic::ScalarControl, Op::BufferWbinvl1},
    {Id::amdgcn_buffer_wbinvl1_vol, Intrinsic::ScalarControl, Op::BufferWbinvl1Vol},
    {Id::amdgcn_s_dcache_inv, Intrinsic::ScalarControl, Op::SDcacheInv},
    {Id::amdgcn_s_dcache_inv_vol, Intrinsic::ScalarControl, Op::SDcacheInvVol},
    {Id::amdgcn_s_dcache_wb, Intrinsic::ScalarControl, Op::SDcacheWb},
    {Id::amdgcn_s_dcache_wb_vol, Intrinsic::ScalarControl, Op::SDcacheWbVol},
    {Id::amdgcn_s_decperflevel, Intrinsic::ScalarControl, Op::SDecperflevel},
    {Id::amdgcn_s_incperflevel, Intrinsic::ScalarControl, Op::SIncperflevel},
    {Id::amdgcn_s_nop, Intrinsic::ScalarControl, Op::SNop},
    {Id::amdgcn_s_sethalt, Intrinsic::ScalarControl, Op::SSethalt},
    {Id::amdgcn_s_setprio, Intrinsic::ScalarControl, Op::SSetprio},
    {Id::amdgcn_s_sleep, Intrinsic::ScalarControl, Op::SSleep},
    {Id::amdgcn_s_ttracedata_imm, Intrinsic::ScalarControl, Op::STtracedataImm},
    {Id::amdgcn_s_wait_bvhcnt, Intrinsic::ScalarControl, Op::SWaitBvhcnt},
    {Id::amdgcn_s_wait_dscnt, Intrinsic::ScalarControl, Op::SWaitDscnt},
    {Id::amdgcn_s_wait_expcnt, Intrinsic::ScalarControl, Op::SWaitExpcnt},
    {Id::amdgcn_s_wait_kmcnt, Intrinsic::ScalarControl, Op::SWaitKmcnt},
    {Id::amdgcn_s_wait_loadcnt, Intrinsic::ScalarControl, Op::SWaitLoadcnt},
    {Id::amdgcn_s_wait_samplecnt, Intrinsic::ScalarControl, Op::SWaitSamplecnt},
    {Id::amdgcn_s_wait_storecnt, Intrinsic::ScalarControl, Op::SWaitStorecnt},
    {Id::amdgcn_s_waitcnt, Intrinsic::ScalarControl, Op::SWaitcnt},
    {Id::amdgcn_s_getpc, Intrinsic::ScalarRead, Op::SGetpcB64},
    {Id::amdgcn_s_getreg, Intrinsic::ScalarRead, Op::SGetregB32},
    {Id::amdgcn_s_memrealtime, Intrinsic::ScalarRead, Op::SMemrealtime},
    {Id::amdgcn_s_memtime, Intrinsic::ScalarRead, Op::SMemtime},
};

/// An intrinsic whose instruction depends on the width of its result.
struct Overloaded {
  Id::ID id;
  Intrinsic family;
  Op for16, for32, for64;
};
constexpr Overloaded kOverloaded[] = {
    {Id::amdgcn_fmed3, Intrinsic::VectorAlu, Op::VMed3F16, Op::VMed3F32, Op::None},
    {Id::amdgcn_fmad_ftz, Intrinsic::VectorAlu, Op::VMadF16, Op::VMadF32, Op::None},
    {Id::amdgcn_sffbh, Intrinsic::VectorAlu, Op::None, Op::VFfbhI32, Op::None},
    {Id::amdgcn_trig_preop, Intrinsic::VectorAlu, Op::None, Op::None, Op::VTrigPreopF64},
    {Id::amdgcn_s_quadmask, Intrinsic::ScalarAlu, Op::None, Op::SQuadmaskB32, Op::SQuadmaskB64},
    {Id::amdgcn_s_wqm, Intrinsic::ScalarAlu, Op::None, Op::SWqmB32, Op::SWqmB64},
    {Id::amdgcn_s_sendmsg_rtn, Intrinsic::ScalarRead, Op::None, Op::SSendmsgRtnB32, Op::SSendmsgRtnB64},
};

/// An intrinsic that moves data of any type between lanes. `dataArguments` has a bit for each argument of that type.
struct LaneMove {
  Id::ID id;
  Intrinsic intrinsic;
  uint8_t dataArguments;
  Op op = Op::None;
};
constexpr LaneMove kLaneMoves[] = {
    {Id::amdgcn_update_dpp, Intrinsic::UpdateDpp, 3},
    {Id::amdgcn_readfirstlane, Intrinsic::ReadFirstLane, 1},
    {Id::amdgcn_readlane, Intrinsic::ReadLane, 1},
    {Id::amdgcn_writelane, Intrinsic::WriteLane, 5},
    {Id::amdgcn_mov_dpp8, Intrinsic::MoveDpp8, 1, Op::VPermlane16B32},
    {Id::amdgcn_permlane16, Intrinsic::Permlane16, 3, Op::VPermlane16B32},
    {Id::amdgcn_permlanex16, Intrinsic::PermlaneX16, 3, Op::VPermlanex16B32},
    {Id::amdgcn_permlane64, Intrinsic::Permlane64, 1, Op::VPermlane64B32},
    {Id::amdgcn_set_inactive, Intrinsic::SetInactive, 3},
    {Id::amdgcn_set_inactive_chain_arg, Intrinsic::SetInactiveChainArg, 3},
    {Id::amdgcn_strict_wwm, Intrinsic::StrictWwm, 1},
    {Id::amdgcn_wwm, Intrinsic::StrictWwm, 1},
    {Id::amdgcn_strict_wqm, Intrinsic::StrictWqm, 1},
    {Id::amdgcn_wqm, Intrinsic::Wqm, 1},
    {Id::amdgcn_softwqm, Intrinsic::SoftWqm, 1},
};

constexpr std::pair<Id::ID, KernelInput> kInputs[] = {
    {Id::amdgcn_workitem_id_x, KernelInput::WorkItemIdX},    {Id::amdgcn_workitem_id_y, KernelInput::WorkItemIdY},
    {Id::amdgcn_workitem_id_z, KernelInput::WorkItemIdZ},    {Id::amdgcn_workgroup_id_x, KernelInput::WorkgroupIdX},
    {Id::amdgcn_workgroup_id_y, KernelInput::WorkgroupIdY},  {Id::amdgcn_workgroup_id_z, KernelInput::WorkgroupIdZ},
    {Id::r600_read_tidig_x, KernelInput::WorkItemIdX},       {Id::r600_read_tidig_y, KernelInput::WorkItemIdY},
    {Id::r600_read_tidig_z, KernelInput::WorkItemIdZ},       {Id::r600_read_tgid_x, KernelInput::WorkgroupIdX},
    {Id::r600_read_tgid_y, KernelInput::WorkgroupIdY},       {Id::r600_read_tgid_z, KernelInput::WorkgroupIdZ},
    {Id::amdgcn_dispatch_ptr, KernelInput::DispatchPointer}, {Id::amdgcn_queue_ptr, KernelInput::QueuePointer},
    {Id::amdgcn_dispatch_id, KernelInput::DispatchId}};

/// The dwords that come before an R600 kernel's arguments.
constexpr Id::ID kGridHeader[] = {Id::r600_read_ngroups_x,     Id::r600_read_ngroups_y,     Id::r600_read_ngroups_z,
                                  Id::r600_read_global_size_x, Id::r600_read_global_size_y, Id::r600_read_global_size_z,
                                  Id::r600_read_local_size_x,  Id::r600_read_local_size_y,  Id::r600_read_local_size_z};

constexpr std::pair<Id::ID, Generic> kApproximations[] = {{Id::amdgcn_rcp, Generic::Rcp},
                                                          {Id::amdgcn_rsq, Generic::Rsq},
                                                          {Id::r600_recipsqrt_ieee, Generic::Rsq},
                                                          {Id::amdgcn_sqrt, Generic::SqrtApprox},
                                                          {Id::amdgcn_exp2, Generic::Exp2},
                                                          {Id::amdgcn_log, Generic::Log2},
                                                          {Id::amdgcn_sin, Generic::Sin},
                                                          {Id::amdgcn_cos, Generic::Cos},
                                                          {Id::amdgcn_fract, Generic::Fract},
                                                          {Id::amdgcn_frexp_mant, Generic::FrexpMantissa},
                                                          {Id::amdgcn_div_fixup, Generic::DivFixup},
                                                          {Id::amdgcn_div_fmas, Generic::DivFmas}};

constexpr std::pair<Id::ID, Generic> kWaveReductions[] = {
    {Id::amdgcn_wave_reduce_add, Generic::Add},   {Id::amdgcn_wave_reduce_sub, Generic::Sub},
    {Id::amdgcn_wave_reduce_and, Generic::And},   {Id::amdgcn_wave_reduce_or, Generic::Or},
    {Id::amdgcn_wave_reduce_xor, Generic::Xor},   {Id::amdgcn_wave_reduce_min, Generic::SMin},
    {Id::amdgcn_wave_reduce_max, Generic::SMax},  {Id::amdgcn_wave_reduce_umin, Generic::UMin},
    {Id::amdgcn_wave_reduce_umax, Generic::UMax}, {Id::amdgcn_wave_reduce_fadd, Generic::FAdd},
    {Id::amdgcn_wave_reduce_fsub, Generic::FSub}, {Id::amdgcn_wave_reduce_fmin, Generic::FMin},
    {Id::amdgcn_wave_reduce_fmax, Generic::FMax}};

Type elementTypeOf(Shape shape) {
  if (shape.floatType != Type::None) return shape.floatType;
  return shape.bits == 1    ? Type::I1
         : shape.bits <= 8  ? Type::I8
         : shape.bits <= 16 ? Type::I16
         : shape.bits <= 32 ? Type::I32
                            : Type::I64;
}
}  // namespace

void BodyImporter::require(Call call, bool isAvailable) const {
  if (!isAvailable)
    fail("the intrinsic '{}' is not available on {}", call.getCalledOperand()->getName().str(), target_.name);
}

/// The instruction whose MIR name is `name`, which is spelt as in intrinsics.
Op BodyImporter::opNamed(Call call, llvm::StringRef name) const {
  std::string upper = name.upper();
  std::replace(upper.begin(), upper.end(), '.', '_');
  const Op op = findOpByMirName(upper);
  require(call, op != Op::None && target_.has(op));
  return op;
}

/// The intrinsic is then the last instruction so far, unless its result is a vector of booleans.
Imported BodyImporter::passOn(Call call, Intrinsic which, unsigned argumentCount, std::optional<Op> op) {
  OperandList sources;
  for (unsigned at = 0; at < argumentCount; ++at) sources.push_back(tupleOf(call.getArgOperand(at)));
  if (op) sources.push_back(Operand::c32(unsigned(*op)));
  if (call.getType()->isVoidTy()) {
    const Type type = argumentCount ? elementTypeOf(shapeOf(call.getArgOperand(0)->getType())) : Type::None;
    b_.appendEffect(Generic::Intrinsic, type, sources)->setVariant(which);
    return {};
  }
  const Shape shape = shapeOf(call.getType());
  if (shape.packedDwords() > 32) require(call, false);
  Inst* const inst = b_.append(Generic::Intrinsic, elementTypeOf(shape),
                               shape.bits * shape.count == 1 ? 0 : shape.packedDwords(), sources);
  inst->setVariant(which);
  return keepTuple(call.getType(), inst->result());
}

Imported BodyImporter::passEachDword(Call call, Intrinsic which, unsigned dataArguments, bool addsUndefFirst) {
  OperandList parts;
  unsigned firstPart = 0;
  forEachLeaf(call.getType(), [&](Shape shape, uint32_t) {
    OperandList data[3], results;
    for (unsigned at = 0; at < 3; ++at)
      if (dataArguments >> at & 1)
        joinBits(b_, shape, partsOf(call.getArgOperand(at)).subspan(firstPart, shape.parts()), data[at]);
    for (unsigned dword = 0; dword < shape.packedDwords(); ++dword) {
      OperandList sources(addsUndefFirst, Operand::undef(1));
      for (unsigned at = 0; at < call.arg_size(); ++at)
        sources.push_back(dataArguments >> at & 1 ? data[at][dword] : scalarOf(call.getArgOperand(at)));
      Inst* const inst = b_.append(Generic::Intrinsic, Type::I32, 1, sources);
      inst->setVariant(which);
      results.push_back(inst->result());
    }
    splitBits(b_, shape, results, parts);
    firstPart += shape.parts();
  });
  return keep(parts);
}

Imported BodyImporter::keepBallot(Call call, Operand condition) {
  const Operand lanes = b_.intrinsic(Intrinsic::Ballot, Type::None, target_.maskDwords(), {condition});
  return keepInteger(integers_.resize({target_.waveSize, {lanes}}, shapeOf(call.getType()).bits));
}

Imported BodyImporter::importMatrix(Call call, llvm::StringRef name) {
  name.consume_back(".tied");
  // MIR joins the shape and the type of some inputs, where the intrinsic has a dot between them.
  std::string spelling = "v_" + name.str();
  if (name.starts_with("mfma") && (name.ends_with(".i8") || name.ends_with(".xf32")))
    spelling.erase(spelling.rfind('.'), 1);
  const Op op = opNamed(call, spelling);
  if (info(op).format != Format::Mfma) {
    const auto fits = [&](const llvm::Value* value, const OperandInfo& place) {
      return shapeOf(value->getType()).packedDwords() == dwordsOf(place, target_);
    };
    // An integer factor follows the flag that says whether it is signed.
    const unsigned firstFactor = call.getArgOperand(0)->getType()->isIntegerTy(1);
    require(call, fits(&call, info(op).results[0]) && fits(call.getArgOperand(firstFactor), info(op).sources[0]) &&
                      fits(call.getArgOperand(2 * firstFactor + 1), info(op).sources[1]));
    return passOn(call, Intrinsic::Wmma, call.arg_size(), op);
  }
  const bool isSparse = info(op).has(Trait::Sparse);
  const unsigned count = isSparse ? 4 : 3;
  const Imported result = passOn(call, Intrinsic::Mfma, count, op);
  b_.output->back()->mods.matrix = {uint8_t(immediate(call, count) & 7), uint8_t(immediate(call, count + 1) & 15),
                                    uint8_t(isSparse ? 0 : immediate(call, count + 2) & 7)};
  return result;
}

Imported BodyImporter::importClock(Call call, bool isSteady) {
  const auto read = [&](Op op, unsigned dwords, std::initializer_list<Operand> immediates) {
    OperandList sources = immediates;
    sources.push_back(Operand::c32(unsigned(op)));
    Inst* const inst = b_.append(Generic::Intrinsic, Type::None, dwords, sources);
    inst->setVariant(Intrinsic::ScalarRead);
    return inst->result();
  };
  require(call, !target_.isR600());
  if (target_.has(Op::SMemtime)) return keep(read(isSteady ? Op::SMemrealtime : Op::SMemtime, 2, {}));
  constexpr unsigned kGetRealTime = 131, kShaderCycles = 29, kShaderCyclesHigh = 30;
  if (isSteady) return keep(read(Op::SSendmsgRtnB64, 2, {Operand::c32(kGetRealTime)}));
  const auto readRegister = [&](unsigned number, unsigned bits) {
    return read(Op::SGetregB32, 1, {Operand::c32(number | (bits - 1) << 11)});
  };
  if (target_.generation == Generation::Gfx11) return keep(b_.widen(readRegister(kShaderCycles, 20)));
  // If the upper half moves on between the reads, the lower one has just been zero.
  const Operand before = readRegister(kShaderCyclesHigh, 32), lower = readRegister(kShaderCycles, 32),
                upper = readRegister(kShaderCyclesHigh, 32);
  return keep(b_.pack(b_.select(b_.compare(IntPredicate::Eq, before, upper), lower, Operand::c32(0)), upper));
}

Imported BodyImporter::importBitField(Call call, bool isSigned) {
  const unsigned bits = shapeOf(call.getType()).bits;
  require(call, bits == 32 || bits == 64);
  const Operand x = scalarOf(call.getArgOperand(0)), first = scalarOf(call.getArgOperand(1)),
                width = scalarOf(call.getArgOperand(2));
  if (bits == 32 && !(first.isConstant() && width.isConstant()))
    return passOn(call, Intrinsic::VectorAlu, 3, isSigned ? Op::VBfeI32 : Op::VBfeU32);
  const Generic down = isSigned ? Generic::AShr : Generic::LShr;
  const Operand spare = b_.negate(width), isEmpty = b_.compare(IntPredicate::Eq, b_.bitAnd(width, bits - 1), 0);
  return keep(b_.select(isEmpty, constantLike(x, 0),
                        b_.binary(down, b_.binary(Generic::Shl, b_.binary(down, x, first), spare), spare)));
}

std::optional<Imported> BodyImporter::importDispatchValue(Call call, Id::ID id) {
  for (const auto& [theirs, which] : kInputs) {
    if (theirs != id) continue;
    const unsigned dimension = unsigned(which) - unsigned(KernelInput::WorkItemIdX);
    const bool isZero = dimension < 3 && (function_.kernel.requiredWorkgroupSize[dimension] == 1 ||
                                          function_.attributes.maxWorkgroupSize == 1);
    return keep(isZero ? Operand::c32(0) : input(which));
  }
  if (const auto* const field = llvm::find(kGridHeader, id); field != std::end(kGridHeader))
    return loadValue(call.getType(), kernargAt(4 * uint32_t(field - kGridHeader)));
  switch (id) {
    case Id::amdgcn_implicitarg_ptr:
    case Id::r600_implicitarg_ptr: return keep(implicitArguments());
    case Id::amdgcn_kernarg_segment_ptr: return keep(function_.isKernel() ? kernargAt(0).base : Operand::c64(0));
    case Id::amdgcn_wavefrontsize: return keep(Operand::c32(target_.waveSize));
    case Id::amdgcn_groupstaticsize: return keep(Operand::c32(function_.kernel.ldsBytes));
    case Id::amdgcn_is_shared:
    case Id::amdgcn_is_private: {
      const AddressSpace asked = id == Id::amdgcn_is_shared ? AddressSpace::Local : AddressSpace::Private;
      const Imported pointer = rawValueOf(call.getArgOperand(0));
      if (pointer.origin.space != AddressSpace::Flat && pointer.origin.space != asked)
        return keep(Operand::boolean(false));
      const Operand high = b_.high(scalarOf(call.getArgOperand(0)));
      return keep(b_.compare(IntPredicate::Eq, high, aperture(asked)));
    }
    case Id::amdgcn_addrspacecast_nonnull: return importAddressCast(call, false);
    case Id::amdgcn_dead: return keep(partsOf(llvm::PoisonValue::get(call.getType())));
    case Id::amdgcn_s_prefetch_data:
    case Id::amdgcn_s_buffer_prefetch_data:
    case Id::amdgcn_unreachable: return Imported{};
    default: return {};
  }
}

std::optional<Imported> BodyImporter::importTargetArithmetic(Call call, Id::ID id) {
  const auto argument = [&](unsigned at) { return scalarOf(call.getArgOperand(at)); };
  const auto floatType = [&] {
    const Shape shape = shapeOf(call.getArgOperand(0)->getType());
    require(call, shape.count == 1 && shape.floatType != Type::Bf16);
    return shape.floatType;
  };
  b_.floatFlags = floatFlagsOf(call);
  for (const auto& [theirs, ours] : kApproximations) {
    if (theirs != id) continue;
    require(call, floatType() != Type::F64 || !hasTrait(ours, GenericTrait::LacksDouble));
    return importFloat(call, ours, call.arg_size());
  }
  switch (id) {
    case Id::amdgcn_frexp_exp:
      return keepInteger(integers_.resize({32, {b_.emit(Generic::FrexpExponent, floatType(), {argument(0)})}},
                                          shapeOf(call.getType()).bits, true));
    case Id::amdgcn_class: return keep(b_.emit(Generic::FClass, floatType(), {argument(0), argument(1)}));
    case Id::amdgcn_div_scale: {
      const Operand numerator = argument(0), denominator = argument(1);
      const Operand results[] = {function_.addValue(numerator.dwords), function_.addValue(0)};
      Inst* const inst = b_.output->emplace_back(function_.create(
          Generic::DivScale, results, {{immediate(call, 2) ? numerator : denominator, denominator, numerator}}));
      inst->type = floatType();
      inst->location = b_.location;
      return keep(results);
    }
    case Id::amdgcn_rsq_clamp: {
      const Type type = floatType();
      const double most = type == Type::F64 ? 0x1.fffffffffffffp1023 : type == Type::F32 ? 0x1.fffffep127 : 65504;
      const Operand capped =
          b_.floatOp(Generic::FMin, type, {b_.floatOp(Generic::Rsq, type, {argument(0)}), floatConstant(type, most)});
      return keep(b_.floatOp(Generic::FMax, type, {capped, floatConstant(type, -most)}));
    }
    case Id::amdgcn_fdiv_fast:
      return keep(b_.emit(Generic::FDiv, Type::F32, {argument(0), argument(1)}, 0, /*halves of an ulp=*/5));
    case Id::amdgcn_fmed3: {
      if (floatType() != Type::F16 || target_.has(Op::VMed3F16)) return {};
      const auto widened = [&](unsigned at) {
        return b_.convert(Generic::FConvert, Type::F32, Type::F16, argument(at));
      };
      const Operand median = b_.intrinsic(Intrinsic::VectorAlu, Type::F32, 1,
                                          {widened(0), widened(1), widened(2), Operand::c32(unsigned(Op::VMed3F32))});
      return keep(b_.convert(Generic::FConvert, Type::F16, Type::F32, median));
    }
    case Id::amdgcn_sdot4:
    case Id::amdgcn_sdot8: {
      if (!target_.has(Op::VDot4I32Iu8)) return {};
      const Operand yes = Operand::boolean(true),
                    op = Operand::c32(unsigned(id == Id::amdgcn_sdot4 ? Op::VDot4I32Iu8 : Op::VDot8I32Iu4));
      return keep(b_.intrinsic(Intrinsic::MixedSignDot, Type::I32, 1,
                               {yes, argument(0), yes, argument(1), argument(2), argument(3), op}));
    }
    case Id::amdgcn_perm: return keep(b_.emit(Generic::Permute, Type::I32, {argument(0), argument(1), argument(2)}));
    case Id::amdgcn_ubfe:
    case Id::amdgcn_sbfe: return importBitField(call, id == Id::amdgcn_sbfe);
    case Id::amdgcn_mul_i24:
    case Id::amdgcn_mul_u24: {
      const bool isSigned = id == Id::amdgcn_mul_i24;
      const unsigned bits = shapeOf(call.getType()).bits;
      if (bits == 32) return passOn(call, Intrinsic::VectorAlu, 2, isSigned ? Op::VMulI32I24 : Op::VMulU32U24);
      require(call, bits == 64);
      return keep(b_.emit(isSigned ? Generic::MulWideS : Generic::MulWideU, Type::I64,
                          {b_.extendInPlace(argument(0), 24, isSigned), b_.extendInPlace(argument(1), 24, isSigned)}));
    }
    default: return {};
  }
}

Imported BodyImporter::importWaveReduction(Call call, Generic opcode) {
  const Shape shape = shapeOf(call.getType());
  require(call, shape.count == 1 && (shape.bits == 32 || shape.bits == 64) &&
                    (shape.floatType != Type::None) == isFloatArithmetic(opcode));
  const Type type = elementTypeOf(shape);
  const Generic step = opcode == Generic::Sub ? Generic::Add : opcode == Generic::FSub ? Generic::FAdd : opcode;
  const Operand total = b_.intrinsic(Intrinsic::WaveReduce, type, shape.packedDwords(),
                                     {scalarOf(call.getArgOperand(0)), Operand::c32(unsigned(step))});
  if (opcode == Generic::FSub) return keep(b_.emit(opcode, type, {floatConstant(type, 0), total}));
  return keep(opcode == Generic::Sub ? b_.negate(total) : total);
}

Imported BodyImporter::importWaveShuffle(Call call) {
  const auto across = [&](Intrinsic which, std::initializer_list<Operand> sources) {
    return b_.intrinsic(which, Type::I32, 1, sources);
  };
  const Operand lane = scalarOf(call.getArgOperand(1)), address = b_.shl(lane, 2), all = Operand::c32(~0U);
  const auto shuffled = [&](Operand dword) {
    const Operand near = across(Intrinsic::DsBpermute, {address, dword});
    if (target_.generation != Generation::Gfx11 || target_.waveSize == 32) return near;
    // There a permute stays within its half of the wave, and the lane that relays the other half may be inactive.
    const auto everywhere = [&](Operand x) { return across(Intrinsic::SetInactive, {x, Operand::undef(1)}); };
    const Operand relayed = across(Intrinsic::Permlane64, {everywhere(dword)});
    const Operand far = across(Intrinsic::StrictWwm, {across(Intrinsic::DsBpermute, {everywhere(address), relayed})});
    const Operand own =
        across(Intrinsic::MaskedCountHigh, {all, across(Intrinsic::MaskedCountLow, {all, Operand::c32(0)})});
    return b_.select(b_.compare(IntPredicate::Eq, b_.bitAnd(b_.bitXor(own, lane), 32), 0), near, far);
  };
  const Operand value = tupleOf(call.getArgOperand(0));
  require(call, value.dwords > 0);
  OperandList dwords;
  for (unsigned at = 0; at < value.dwords; ++at) dwords.push_back(shuffled(b_.part(value, at)));
  return keepTuple(call.getType(), b_.pack(dwords));
}

std::optional<Imported> BodyImporter::importLaneOperation(Call call, Id::ID id) {
  for (const LaneMove& row : kLaneMoves) {
    if (row.id != id) continue;
    require(call, row.op == Op::None || target_.has(row.op));
    return passEachDword(call, row.intrinsic, row.dataArguments);
  }
  for (const auto& [theirs, ours] : kWaveReductions)
    if (theirs == id) return importWaveReduction(call, ours);
  switch (id) {
    case Id::amdgcn_wave_shuffle: return importWaveShuffle(call);
    case Id::amdgcn_mov_dpp: return passEachDword(call, Intrinsic::UpdateDpp, 1, true);
    case Id::amdgcn_ballot: return keepBallot(call, scalarOf(call.getArgOperand(0)));
    case Id::amdgcn_inverse_ballot: {
      const Operand mask = integers_.resize(integerOf(call.getArgOperand(0)), target_.waveSize).limbs[0];
      return keep(b_.intrinsic(Intrinsic::InverseBallot, Type::I1, 0, {mask}));
    }
    case Id::amdgcn_icmp:
    case Id::amdgcn_fcmp: {
      const auto predicate =
          llvm::CmpInst::Predicate(std::min<uint64_t>(immediate(call, 2), llvm::CmpInst::BAD_ICMP_PREDICATE));
      const bool isValid =
          id == Id::amdgcn_icmp ? llvm::CmpInst::isIntPredicate(predicate) : llvm::CmpInst::isFPPredicate(predicate);
      return keepBallot(call, isValid ? importCompare(call, predicate).first[0] : Operand::boolean(false));
    }
    case Id::amdgcn_ds_append:
    case Id::amdgcn_ds_consume:
      require(call, spaceOf(call.getArgOperand(0)->getType()) == AddressSpace::Local);
      return passOn(call, id == Id::amdgcn_ds_append ? Intrinsic::DsAppend : Intrinsic::DsConsume, 1);
    default: return {};
  }
}

std::optional<Imported> BodyImporter::importTargetIntrinsic(Call call, Id::ID id) {
  llvm::StringRef name = Id::getBaseName(id);
  const bool isForGcn = name.consume_front("llvm.amdgcn.");
  // libclc uses this one on both families.
  require(call,
          isForGcn ? !target_.isR600() || id == Id::amdgcn_exp2 : target_.isR600() && name.starts_with("llvm.r600."));
  if (name.starts_with("mfma.") || name.starts_with("smfmac.") || name.starts_with("wmma.") ||
      name.starts_with("swmmac."))
    return importMatrix(call, name);
  if (name.starts_with("raw.") || name.starts_with("struct.") || id == Id::amdgcn_s_buffer_load)
    return importBufferAccess(call, name);
  if (name.starts_with("image.")) return importImageAccess(call, name);
  if (id == Id::amdgcn_global_load_tr_b64 || id == Id::amdgcn_global_load_tr_b128)
    return importTransposingLoad(call,
                                 id == Id::amdgcn_global_load_tr_b64 ? Op::GlobalLoadTrB64 : Op::GlobalLoadTrB128);
  if (name.ends_with(".atomic.fmin.num") || name.ends_with(".atomic.fmax.num"))
    return importAtomicExtreme(call, name.ends_with("fmin.num"));
  if (id == Id::amdgcn_make_buffer_rsrc) return makeDescriptor(call);
  if (id == Id::amdgcn_global_load_lds || id == Id::amdgcn_load_to_lds) return importLoadToLds(call);
  if (id == Id::amdgcn_cs_chain) return importChainCall(call), Imported{};
  if (const auto result = importDispatchValue(call, id)) return result;
  if (const auto result = importLaneOperation(call, id)) return result;
  if (const auto result = importTargetArithmetic(call, id)) return result;
  for (const Direct& row : kDirect) {
    if (row.id != id) continue;
    require(call, row.op == Op::None || target_.has(row.op));
    const Imported result = passOn(call, row.intrinsic, call.arg_size() - row.endsInClamp,
                                   isFamily(row.intrinsic) ? std::optional(row.op) : std::nullopt);
    if (row.endsInClamp) b_.output->back()->mods.clamp = immediate(call, call.arg_size() - 1);
    return result;
  }
  for (const Overloaded& row : kOverloaded) {
    if (row.id != id) continue;
    const Shape shape = shapeOf(call.getType());
    const Op op = shape.bits == 16 ? row.for16 : shape.bits == 32 ? row.for32 : shape.bits == 64 ? row.for64 : Op::None;
    require(call, op != Op::None && target_.has(op) && shape.count == 1 && shape.floatType != Type::Bf16);
    return passOn(call, row.family, call.arg_size(), op);
  }
  return {};
}
}  // namespace swell
