"""Random MIR that is dense with hazards: few registers, every kind of instruction, branches and loops."""

import random
import re

FLOAT = "implicit $mode, implicit $exec"
EXEC = "implicit $exec"

# {v}, {v2}, {s4}, {a16} and so on stand for a register or a tuple, {m} for a lane mask. {same} repeats the result.
EVERYWHERE = [
    f"{{v}} = V_ADD_F32_e32 {{v}}, {{v}}, {FLOAT}",
    f"{{v}} = V_MUL_F32_e32 {{s}}, {{v}}, {FLOAT}",
    f"{{v}} = V_MOV_B32_e32 1, {EXEC}",
    f"{{v}} = V_RCP_F32_e32 {{v}}, {FLOAT}",
    f"{{v2}} = V_RSQ_F64_e32 {{v2}}, {FLOAT}",
    f"{{v2}} = V_FMA_F64_e64 0, {{v2}}, 0, {{v2}}, 0, {{v2}}, 0, 0, {FLOAT}",
    f"{{m}} = V_CMP_LT_U32_e64 {{v}}, {{v}}, {EXEC}",
    f"V_CMP_EQ_U32_e32 {{v}}, {{v}}, implicit-def $vcc, {EXEC}",
    f"{{v}} = V_CNDMASK_B32_e64 0, {{v}}, 0, {{v}}, {{m}}, {EXEC}",
    f"{{v}} = V_CNDMASK_B32_e32 {{v}}, {{v}}, implicit $vcc, {EXEC}",
    f"{{v}} = V_ADDC_U32_e32 {{v}}, {{v}}, implicit-def $vcc, implicit $vcc, {EXEC}",
    f"{{v}}, {{m}} = V_ADD_CO_U32_e64 {{v}}, {{v}}, 0, {EXEC}",
    f"{{v}} = V_DIV_FMAS_F32_e64 0, {{v}}, 0, {{v}}, 0, {{v}}, 0, 0, implicit $mode, implicit $vcc, {EXEC}",
    f"{{s}} = V_READFIRSTLANE_B32 {{v}}, {EXEC}",
    "{s} = V_READLANE_B32 {v}, {s}",
    "{v} = V_WRITELANE_B32 {s}, 3, {same}",
    f"{{v}} = V_MOV_B32_dpp {{same}}, {{v}}, 273, 15, 15, 0, {EXEC}",
    "{s} = S_MOV_B32 {s}",
    "{s} = S_ADD_U32 {s}, {s}, implicit-def $scc",
    "$vcc_lo = S_MOV_B32 {s}",
    "{s} = S_MOV_B32 $vcc_lo",
    "$m0 = S_MOV_B32 {s}",
    "S_SENDMSG 1, implicit $exec, implicit $m0",
    "S_SETREG_B32 {s}, 1539, implicit-def $mode, implicit $mode",
    "{s} = S_GETREG_B32 1539, implicit $mode",
    "S_NOP 1",
    "{s2} = S_LOAD_DWORDX2_IMM {s2}, 0, 0",
    f"{{v}} = FLAT_LOAD_DWORD {{v2}}, 0, 0, {EXEC}, implicit $flat_scr",
    f"FLAT_STORE_DWORDX4 {{v2}}, {{v4}}, 0, 0, {EXEC}, implicit $flat_scr",
    f"{{v}} = DS_READ_B32 {{v}}, 0, 0, implicit $m0, {EXEC}",
    f"DS_WRITE_B32 {{v}}, {{v}}, 0, 0, implicit $m0, {EXEC}",
]
BEFORE_GFX12 = [
    f"{{v}} = BUFFER_LOAD_DWORD_OFFEN {{v}}, {{s4}}, {{s}}, 0, 0, 0, {EXEC}",
    f"BUFFER_STORE_DWORDX4_OFFEN {{v4}}, {{v}}, {{s4}}, 0, 0, 0, 0, {EXEC}",
    f"BUFFER_STORE_DWORDX4_OFFEN {{v4}}, {{v}}, {{s4}}, {{s}}, 0, 0, 0, {EXEC}",
]
GCN = [
    f"V_CMPX_EQ_U32_e32 {{v}}, {{v}}, implicit-def $vcc, implicit-def $exec, {EXEC}",
    "$exec = S_MOV_B64 {s2}",
    f"{{v}} = V_MOV_B32_sdwa 0, {{v}}, 0, 5, 0, 6, {EXEC}",
    "{s} = S_MOVRELS_B32 {s}, implicit $m0",
]
GLOBAL = [
    f"{{v}} = GLOBAL_LOAD_DWORD_SADDR {{s2}}, {{v}}, 0, 0, {EXEC}",
    f"GLOBAL_STORE_DWORDX3_SADDR {{v}}, {{v3}}, {{s2}}, 0, 0, {EXEC}",
    f"{{v}} = V_PK_ADD_F16 8, {{v}}, 8, {{v}}, 0, 0, 0, 0, 0, {FLOAT}",
    f"{{v}} = V_DOT2_F32_F16 8, {{v}}, 8, {{v}}, 8, {{v}}, 0, 0, 0, 0, 0, {FLOAT}",
]
CDNA = [
    f"{{v2}} = V_PK_MUL_F32 0, {{v2}}, 8, {{v2}}, 0, 0, 0, 0, 0, {FLOAT}",
    f"{{v}} = V_DOT4C_I32_I8_e32 {{v}}, {{v}}, {{same}}, {EXEC}",
    f"{{v}} = V_FMA_MIXHI_F16 0, {{v}}, 0, {{v}}, 0, {{v}}, 0, {{same}}, 0, 0, {FLOAT}",
    f"{{v}} = V_ACCVGPR_READ_B32_e64 {{a}}, {EXEC}",
    f"{{a}} = V_ACCVGPR_WRITE_B32_e64 {{v}}, {EXEC}",
    f"{{a4}} = V_MFMA_F32_4X4X4F16_e64 {{v2}}, {{v2}}, {{a4}}, 0, 0, 0, {FLOAT}",
    f"{{v4}} = V_MFMA_F32_16X16X16F16_vgprcd_e64 {{v2}}, {{v2}}, {{v4}}, 0, 0, 0, {FLOAT}",
    f"{{a16}} = V_MFMA_F32_32X32X8F16_mac_e64 {{v2}}, {{v2}}, {{same}}, 0, 0, 0, {FLOAT}",
    f"{{v4}} = V_MFMA_F32_4X4X1F32_vgprcd_e64 {{v}}, {{v}}, {{v4}}, 0, 0, 0, {FLOAT}",
    f"{{a4}} = V_MFMA_F32_16X16X4F32_e64 {{v}}, {{a}}, {{a4}}, 0, 0, 0, {FLOAT}",
    f"{{v2}} = V_MFMA_F64_4X4X4F64_vgprcd_e64 {{v2}}, {{v2}}, {{v2}}, 0, 0, 0, {FLOAT}",
    f"{{a8}} = V_MFMA_F64_16X16X4F64_mac_e64 {{v2}}, {{v2}}, {{same}}, 0, 0, 0, {FLOAT}",
    f"{{v4}} = V_SMFMAC_F32_16X16X32_F16_e64 {{v2}}, {{v4}}, {{v}}, 0, 0, {{same}}, {FLOAT}",
    f"GLOBAL_STORE_DWORD {{v2}}, {{a}}, 0, 0, {EXEC}",
    f"{{a}} = DS_READ_B32_gfx9 {{v}}, 0, 0, {EXEC}",
]
RDNA = [
    f"V_CMPX_EQ_U32_nosdst_e32 {{v}}, {{v}}, implicit-def $exec, {EXEC}",
    "$exec_lo = S_MOV_B32 {s}",
    f"{{v}} = V_PERMLANE16_B32_e64 0, {{v}}, 0, {{s}}, 0, {{s}}, {{same}}, 0, {EXEC}",
    f"V_NOP_e32 {EXEC}",
]
TEMPLATES = {
    "gfx803": EVERYWHERE + BEFORE_GFX12 + GCN,
    "gfx942": EVERYWHERE + BEFORE_GFX12 + GCN + GLOBAL + CDNA,
    "gfx1100": EVERYWHERE
    + BEFORE_GFX12
    + GLOBAL
    + RDNA
    + [f"{{v8}} = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, {{v8}}, 8, {{v8}}, 8, {{same}}, 0, 0, {EXEC}"] * 3,
    "gfx1200": EVERYWHERE
    + GLOBAL
    + RDNA
    + [
        f"{{v}} = BUFFER_LOAD_DWORD_VBUFFER_OFFEN {{v}}, {{s4}}, {{s}}, 0, 0, 0, {EXEC}",
        f"{{v8}} = V_WMMA_F32_16X16X16_F16_w32_twoaddr 8, {{v4}}, 8, {{v4}}, 8, {{same}}, 0, 0, {EXEC}",
    ],
}
TEMPLATES["gfx1151"] = TEMPLATES["gfx1100"]
TEMPLATES["gfx906"] = EVERYWHERE + BEFORE_GFX12 + GCN + GLOBAL
TEMPLATES["gfx950"] = TEMPLATES["gfx942"]
TEMPLATES["gfx90a"] = [template for template in TEMPLATES["gfx942"] if "SMFMAC" not in template]
TEMPLATES["gfx908"] = TEMPLATES["gfx906"] + [it for it in CDNA if re.match(r"\{a\d*\} = V_(?!MFMA_F64)|.*ACCVGPR", it)]


def instruction(template, mask_dwords, rng):
    chosen = []

    def register(match):
        kind, size = match[1], int(match[2] or 1)
        if kind == "same":
            return chosen[0]
        if kind == "m":
            kind, size = "s", mask_dwords
        step = min(size, 4 if kind == "s" else 2)
        first = rng.randrange(0, 8, step) if size < 8 else rng.choice([0, 8])
        chosen.append("$" + "_".join(f"{kind}gpr{first + at}" for at in range(size)))
        return chosen[-1]

    return re.sub(r"\{(same|[vsam])(\d*)\}", register, template)


def function(name, chip, rng):
    mask_dwords = 2 if len(chip) == len("gfx942") else 1
    templates = rng.sample(TEMPLATES[chip], 6)
    blocks = rng.choice([1, 1, 2, 3, 4])
    if blocks > 1:
        # Where two paths bring different matrix results, llc applies the rule of one to the distance of the other.
        extra_matrices = [template for template in templates if "MFMA" in template][1:]
        templates = [template for template in templates if template not in extra_matrices]
    lines = ["---", f"name: {name}", "machineFunctionInfo: {isEntryFunction: true}", "body: |"]
    for block in range(blocks):
        lines.append(f"  bb.{block}:")
        for template in rng.choices(templates, k=rng.randrange(1, 10)):
            lines.append(f"    {instruction(template, mask_dwords, rng)}")
        if block + 1 < blocks:
            lines.append(f"    S_CBRANCH_SCC1 %bb.{rng.randrange(1, blocks)}, implicit $scc")
    return "\n".join([*lines, "    S_ENDPGM 0", "...", ""])


def programs(chip, count, seed=0):
    rng = random.Random(seed)
    return "".join(function(f"f{number}", chip, rng) for number in range(count))
