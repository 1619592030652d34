"""Writes LLVM IR as text, for the generators of cases."""

GCN = ["gfx803", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1150", "gfx1200"]
TRIPLES = dict.fromkeys(GCN, "amdgcn-amd-amdhsa") | {"cypress": "r600--"}
GLOBAL = "ptr addrspace(1)"
LOCAL = "ptr addrspace(3)"
PRIVATE = "ptr addrspace(5)"
# Bodies ask for ids under these neutral names; module() spells them for a target.
IDS = {
    "@id.x": ("@llvm.amdgcn.workitem.id.x", "@llvm.r600.read.tidig.x"),
    "@id.y": ("@llvm.amdgcn.workitem.id.y", "@llvm.r600.read.tidig.y"),
    "@id.group": ("@llvm.amdgcn.workgroup.id.x", "@llvm.r600.read.tgid.x"),
}


class Builder:
    """The body of one function, starting in the block `entry`."""

    def __init__(self) -> None:
        self.lines = ["entry:"]
        self.block = "entry"
        self.names = 0

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def let(self, text: str, name: str = "") -> str:
        name = name or self.fresh("%t")
        self.do(f"{name} = {text}")
        return name

    def start(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self.block = label

    def jump(self, label: str) -> None:
        self.do(f"br label %{label}")

    def enter(self, label: str) -> None:
        self.jump(label)
        self.start(label)

    def branch(self, condition: str, yes: str, no: str) -> None:
        self.do(f"br i1 {condition}, label %{yes}, label %{no}")

    def phi(self, incoming: list[tuple[str, str]], name: str = "") -> str:
        return self.let("phi i32 " + ", ".join(f"[ {v}, %{b} ]" for v, b in incoming), name)

    def word(self, base: str, index: str | int) -> str:
        return self.let(f"getelementptr inbounds i32, {GLOBAL} {base}, i32 {index}")

    def load(self, base: str, index: str | int) -> str:
        return self.let(f"load i32, {GLOBAL} {self.word(base, index)}, align 4")

    def store(self, value: str | int, base: str, index: str | int) -> None:
        self.do(f"store i32 {value}, {GLOBAL} {self.word(base, index)}, align 4")

    def kernel(self, name: str, parameters: str) -> str:
        return f"define amdgpu_kernel void @{name}({parameters}) #0 {{\n" + "\n".join(self.lines) + "\n}\n"


def module(target: str, kernels: str, max_block: int = 256) -> str:
    """A whole module for one target around the text of its kernels."""
    r600 = target == "cypress"
    for neutral, spellings in IDS.items():
        if neutral in kernels:
            kernels = kernels.replace(neutral, spellings[r600]) + f"declare i32 {spellings[r600]}()\n"
    triple = "r600--" if r600 else "amdgcn-amd-amdhsa"
    size = min(max_block, 256) if r600 else max_block
    flags = "" if r600 else '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}\n'
    return (
        f'target triple = "{triple}"\n\n{kernels}\n'
        f'attributes #0 = {{ nounwind "target-cpu"="{target}" "amdgpu-flat-work-group-size"="1,{size}" '
        f'"uniform-work-group-size"="true" }}\n{flags}'
    )
