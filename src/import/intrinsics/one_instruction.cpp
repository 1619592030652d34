#include "import/intrinsics/one_instruction.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

#include "import/body/values.h"
#include "import/intrinsics/pass_on.h"
#include "isa/op_info.h"
#include "isa/opcodes.h"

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
    {Id::amdgcn_prng_b32, Intrinsic::VectorAlu, Op::VPrngB32},
    {Id::amdgcn_ashr_pk_i8_i32, Intrinsic::VectorAlu, Op::VAshrPkI8I32},
    {Id::amdgcn_ashr_pk_u8_i32, Intrinsic::VectorAlu, Op::VAshrPkU8I32},
    {Id::amdgcn_qsad_pk_u16_u8, Intrinsic::VectorAlu, Op::VQsadPkU16U8},
    {Id::amdgcn_sad_hi_u8, Intrinsic::VectorAlu, Op::VSadHiU8},
    {Id::amdgcn_sad_u16, Intrinsic::VectorAlu, Op::VSadU16},
    {Id::amdgcn_sad_u8, Intrinsic::VectorAlu, Op::VSadU8},
    {Id::amdgcn_fdot2, Intrinsic::VectorAlu, Op::VDot2F32F16, true},
    {Id::amdgcn_fdot2_f32_bf16, Intrinsic::VectorAlu, Op::VDot2F32Bf16, true},
    {Id::amdgcn_fdot2c_f32_bf16, Intrinsic::VectorAlu, Op::VDot2cF32Bf16, true},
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

  Op opFor(unsigned bits) const {
    switch (bits) {
      case 16: return for16;
      case 32: return for32;
      case 64: return for64;
      default: return Op::None;
    }
  }
};

constexpr Overloaded kOverloaded[] = {
    {Id::amdgcn_fmed3, Intrinsic::VectorAlu, Op::VMed3F16, Op::VMed3F32, Op::None},
    {Id::amdgcn_fmad_ftz, Intrinsic::VectorAlu, Op::VMadF16, Op::VMadF32, Op::None},
    {Id::amdgcn_bitop3, Intrinsic::VectorAlu, Op::VBitop3B16, Op::VBitop3B32, Op::None},
    {Id::amdgcn_sffbh, Intrinsic::VectorAlu, Op::None, Op::VFfbhI32, Op::None},
    {Id::amdgcn_trig_preop, Intrinsic::VectorAlu, Op::None, Op::None, Op::VTrigPreopF64},
    {Id::amdgcn_s_quadmask, Intrinsic::ScalarAlu, Op::None, Op::SQuadmaskB32, Op::SQuadmaskB64},
    {Id::amdgcn_s_wqm, Intrinsic::ScalarAlu, Op::None, Op::SWqmB32, Op::SWqmB64},
    {Id::amdgcn_s_sendmsg_rtn, Intrinsic::ScalarRead, Op::None, Op::SSendmsgRtnB32, Op::SSendmsgRtnB64},
};
}  // namespace

std::optional<Imported> importOneInstruction(Body& body, const llvm::CallInst& call, Id::ID id) {
  for (const Direct& row : kDirect) {
    if (row.id != id) continue;
    require(body, call, row.op == Op::None || hasOp(body.target, row.op));
    const Imported result = passOn(body, call, row.intrinsic, call.arg_size() - row.endsInClamp,
                                   isFamily(row.intrinsic) ? std::optional(row.op) : std::nullopt);
    if (row.endsInClamp) body.builder.output->back()->mods.clamp = immediate(call, call.arg_size() - 1);
    return result;
  }
  for (const Overloaded& row : kOverloaded) {
    if (row.id != id) continue;
    const Shape shape = shapeOf(body, call.getType());
    const Op op = row.opFor(shape.bits);
    require(body, call, op != Op::None && hasOp(body.target, op) && shape.count == 1 && shape.floatType != Type::Bf16);
    if (id == Id::amdgcn_s_sendmsg_rtn && immediate(call, 0) > UINT8_MAX)
      fail("llvm.amdgcn.s.sendmsg.rtn takes a message from 0 to 255, not {}", immediate(call, 0));
    return passOn(body, call, row.family, call.arg_size(), op);
  }
  return {};
}
}  // namespace swell
