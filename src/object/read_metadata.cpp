#include "object/read_metadata.h"

#include <map>

#include "object/bytes.h"
#include "object/msgpack.h"

namespace swell {
namespace {
using msgpack::Node;
using SymbolsByName = std::map<std::string_view, const ObjectSymbol*>;

ArgumentMetadata readArgument(const Node& node) {
  return {.name = node[".name"].text,
          .typeName = node[".type_name"].text,
          .valueKind = node[".value_kind"].text,
          .addressSpace = node[".address_space"].text,
          .offsetBytes = node[".offset"].asUnsigned(),
          .sizeBytes = node[".size"].asUnsigned(),
          .pointeeAlignBytes = node[".pointee_align"].asUnsigned()};
}

void locate(LoadedKernel& kernel, const CodeObject& object, const ObjectSymbol& descriptor) {
  kernel.descriptorAddress = descriptor.address;
  kernel.descriptor =
      ByteReader(object.image, "a kernel's descriptor").skip(descriptor.address).read<KernelDescriptor>();
  kernel.entryAddress = descriptor.address + static_cast<uint64_t>(kernel.descriptor.entryOffsetBytes);
  kernel.waveSize = object.target.hasWave32 && kernel.descriptor.wave32 ? 32 : 64;
  for (const LoadedSegment& segment : object.segments)
    if (segment.isExecutable && kernel.entryAddress - segment.address < segment.sizeBytes)
      kernel.codeBytes = segment.address + segment.sizeBytes - kernel.entryAddress;
  if (!kernel.codeBytes) fail("kernel '{}' starts outside the code", kernel.name);
  const ObjectSymbol* function = object.functionAt(kernel.entryAddress);
  if (function && function->address == kernel.entryAddress)
    kernel.codeBytes = std::min(kernel.codeBytes, function->sizeBytes);
}

LoadedKernel readKernel(const Node& node, const CodeObject& object, const SymbolsByName& symbols) {
  LoadedKernel kernel;
  kernel.name = node[".name"].text;
  const auto descriptor = symbols.find(node[".symbol"].text);
  if (descriptor == symbols.end()) fail("kernel '{}' has no descriptor named '{}'", kernel.name, node[".symbol"].text);
  locate(kernel, object, *descriptor->second);

  kernel.kernargBytes = node[".kernarg_segment_size"].asUnsigned();
  kernel.kernargAlignBytes = node[".kernarg_segment_align"].asUnsigned();
  for (const Node& item : node[".args"].items) {
    const ArgumentMetadata& argument = kernel.arguments.emplace_back(readArgument(item));
    if (uint64_t{argument.offsetBytes} + argument.sizeBytes > kernel.kernargBytes)
      fail("argument {} of kernel '{}' lies outside its {} bytes of arguments", kernel.arguments.size() - 1,
           kernel.name, kernel.kernargBytes);
  }
  kernel.ldsBytes = node[".group_segment_fixed_size"].asUnsigned();
  kernel.scratchBytes = node[".private_segment_fixed_size"].asUnsigned();
  kernel.sgprs = node[".sgpr_count"].asUnsigned();
  kernel.vgprs = node[".vgpr_count"].asUnsigned();
  kernel.agprs = node[".agpr_count"].asUnsigned();
  kernel.spilledSgprs = node[".sgpr_spill_count"].asUnsigned();
  kernel.spilledVgprs = node[".vgpr_spill_count"].asUnsigned();
  if (const uint32_t most = node[".max_flat_workgroup_size"].asUnsigned()) kernel.maxWorkgroupSize = most;
  const std::vector<Node>& required = node[".reqd_workgroup_size"].items;
  for (size_t at = 0; at < std::min<size_t>(3, required.size()); ++at)
    kernel.requiredWorkgroupSize[at] = required[at].asUnsigned();
  kernel.hasDynamicStack = node[".uses_dynamic_stack"].number;
  kernel.hasUniformWorkgroups = node[".uniform_work_group_size"].number;
  kernel.namesLanguage = !node[".language"].text.empty();
  return kernel;
}

uint32_t stageWaveSize(const Node& pipeline, std::string_view stage, const Node& facts) {
  if (const uint32_t stated = facts[".wavefront_size"].asUnsigned()) return stated;
  if (stage != ".ps" && stage != ".cs") return 0;
  const int64_t where = stage == ".ps" ? PalRegister::PixelInputControl : PalRegister::DispatchInitiator;
  return pipeline[".registers"][where].number & PalRegister::Wave32Bit ? 32 : 64;
}

LoadedShader readShader(const Node& pipeline, const ObjectSymbol& symbol) {
  LoadedShader shader{.name = symbol.name, .entryAddress = symbol.address, .codeBytes = symbol.sizeBytes};
  const Node* facts = &pipeline[".shader_functions"][symbol.name];
  const std::vector<Node>& stages = pipeline[".hardware_stages"].items;
  for (size_t at = 0; at + 1 < stages.size(); at += 2)
    if (stages[at + 1][".entry_point_symbol"].text == symbol.name) {
      shader.stage = stages[at].text;
      facts = &stages[at + 1];
    }
  shader.sgprs = (*facts)[".sgpr_count"].asUnsigned();
  shader.vgprs = (*facts)[".vgpr_count"].asUnsigned();
  shader.ldsBytes = (*facts)[".lds_size"].asUnsigned();
  shader.scratchBytes =
      (*facts)[shader.stage.empty() ? ".stack_frame_size_in_bytes" : ".scratch_memory_size"].asUnsigned();
  shader.waveSize = stageWaveSize(pipeline, shader.stage, *facts);
  return shader;
}
}  // namespace

void readMetadata(CodeObject& object, bool isForHsa) {
  const Node root = object.metadata.empty() ? Node{} : msgpack::parse(object.metadata);
  SymbolsByName symbols;
  for (const ObjectSymbol& symbol : object.symbols)
    if (symbol.isDefined) symbols.emplace(symbol.name, &symbol);
  for (const Node& node : root["amdhsa.kernels"].items) object.kernels.push_back(readKernel(node, object, symbols));
  for (const Node& node : root["amdhsa.printf"].items) object.printfFormats.push_back(node.text);
  if (!object.kernels.empty()) object.target = object.targetOf(object.kernels.front());
  if (isForHsa) return;

  const Node& pipelines = root["amdpal.pipelines"];
  for (const ObjectSymbol& symbol : object.symbols)
    if (symbol.isFunction && symbol.isDefined)
      object.shaders.push_back(readShader(pipelines.items.empty() ? pipelines : pipelines.items.front(), symbol));
  for (const LoadedShader& shader : object.shaders)
    if (shader.waveSize) return void(object.target = withWaveSize(object.target, shader.waveSize));
}
}  // namespace swell
