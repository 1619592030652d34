#include "api/info.h"

#include <algorithm>

#include "api/code_summary.h"
#include "api/launch_template.h"
#include "object/disassemble.h"
#include "support/error.h"
#include "support/json_text.h"

namespace swell {
namespace {
using Row = std::vector<std::string>;

/// Each column is as wide as its widest cell.
void appendRows(std::string& out, const std::vector<Row>& rows, std::string_view indent) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t at = 0; at < row.size(); ++at) widths[at] = std::max(widths[at], row[at].size());
  }
  for (const Row& row : rows) {
    out += indent;
    for (size_t at = 0; at < row.size(); ++at) out += row[at] + std::string(widths[at] + 2 - row[at].size(), ' ');
    out.resize(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
}

/// A name from the file must not steer the terminal.
std::string printable(std::string_view text) {
  const bool isPlain = std::ranges::none_of(text, [](unsigned char letter) { return letter < ' ' || letter == 127; });
  return isPlain ? std::string(text) : quotedString(text);
}

std::string describeOccupancy(const Occupancy& occupancy, const Target& target) {
  if (!occupancy.waves)
    return format("a workgroup of {} cannot launch: it fits only with {} VGPRs or fewer", occupancy.workgroupSize,
                  occupancy.vgprsForMore);
  std::string text = format("{} of {} waves on a SIMD", occupancy.waves, target.maxWavesPerSimd);
  const std::string_view limit = occupancy.limitedBy;
  if (limit == "vgprs") text += ", limited by VGPRs";
  if (limit == "sgprs") text += ", limited by SGPRs";
  if (limit == "lds") append(text, ", limited by LDS in workgroups of {}", occupancy.workgroupSize);
  if (limit == "workgroup_size") append(text, ", limited by workgroups of {}", occupancy.workgroupSize);
  if (occupancy.vgprsForMore) append(text, " ({} would let another in)", occupancy.vgprsForMore);
  return text;
}

std::string describeWorkgroup(const LoadedKernel& kernel) {
  const uint32_t* const size = kernel.requiredWorkgroupSize;
  return format(
      "{} work-items, in waves of {}",
      size[0] ? format("{} x {} x {}", size[0], size[1], size[2]) : format("up to {}", kernel.maxWorkgroupSize),
      kernel.waveSize);
}

std::vector<Row> resourceRows(const EntrySummary& entry, const Target& target) {
  const LoadedKernel& kernel = entry.facts;
  const Row code = {"code", format("{} bytes", kernel.codeBytes)}, lds = {"LDS", format("{} bytes", kernel.ldsBytes)};
  if (entry.stackEntries)
    return {code, {"registers", format("{}", kernel.vgprs)}, {"stack", format("{} entries", *entry.stackEntries)}, lds};
  const auto spills = [](uint32_t count) { return count ? format("; {} spilled", count) : ""; };
  const std::string agprs = kernel.agprs ? format(", {} of them AGPRs", kernel.agprs) : "";
  std::vector<Row> rows = {code,
                           {"VGPRs", format("{}{}{}", kernel.vgprs, agprs, spills(kernel.spilledVgprs))},
                           {"SGPRs", format("{}{}", kernel.sgprs, spills(kernel.spilledSgprs))},
                           lds,
                           {"scratch", format("{} bytes a lane{}", kernel.scratchBytes,
                                              kernel.hasDynamicStack ? ", and a dynamic stack" : "")}};
  if (!entry.isShader) rows.push_back({"workgroup", describeWorkgroup(kernel)});
  rows.push_back({"occupancy", describeOccupancy(*entry.occupancy, target)});
  return rows;
}

std::string asTable(const CodeSummary& summary) {
  std::string out = targetId(summary.target);
  if (summary.version) append(out, ", code object version {}", summary.version);
  out += summary.entries.empty() ? ", no kernels\n" : "\n";
  for (const EntrySummary& entry : summary.entries) {
    append(out, "\n{} {}\n", entry.isShader ? "shader" : "kernel", printable(entry.facts.name));
    appendRows(out, resourceRows(entry, summary.target), "  ");
    if (entry.facts.arguments.empty()) continue;
    std::vector<Row> rows = {{"argument", "name", "type", "kind", "offset", "size"}};
    for (const ArgumentMetadata& argument : entry.facts.arguments)
      rows.push_back({format("{}", rows.size() - 1), argument.name.empty() ? "-" : printable(argument.name),
                      argument.typeName.empty() ? "-" : printable(argument.typeName), printable(argument.valueKind),
                      format("{}", argument.offsetBytes), format("{}", argument.sizeBytes)});
    out += '\n';
    appendRows(out, rows, "  ");
  }
  return out;
}

std::string argumentsAsJson(const EntrySummary& entry) {
  if (!entry.listsArguments) return "null";
  std::string out = "[";
  for (const ArgumentMetadata& argument : entry.facts.arguments) {
    out += out.size() > 1 ? ",\n        " : "\n        ";
    append(out, R"({{"name": {}, "type": {}, "kind": {}, "address_space": {}, "offset": {}, "size": {}}})",
           jsonString(argument.name), jsonString(argument.typeName), jsonString(argument.valueKind),
           jsonString(argument.addressSpace), argument.offsetBytes, argument.sizeBytes);
  }
  return out + (out.size() > 1 ? "\n      ]" : "]");
}

std::string occupancyAsJson(const std::optional<Occupancy>& occupancy, const Target& target) {
  if (!occupancy) return "null";
  std::string limits;
  for (const OccupancyLimit& limit : occupancy->limits)
    append(limits, R"({}"{}": {})", limits.empty() ? "" : ", ", limit.resource, limit.waves);
  return format(
      R"({{"waves_per_simd": {}, "max_waves_per_simd": {}, "limited_by": {}, "workgroup_size": {}, "limits": {}}})",
      occupancy->waves, target.maxWavesPerSimd,
      occupancy->limitedBy.empty() ? "null" : jsonString(occupancy->limitedBy), occupancy->workgroupSize,
      '{' + limits + '}');
}

std::string entryAsJson(const EntrySummary& entry, const Target& target) {
  const LoadedKernel& kernel = entry.facts;
  const uint32_t* const required = kernel.requiredWorkgroupSize;
  std::string out;
  const auto field = [&](std::string_view key, const auto& value) {
    append(out, "{}\n      \"{}\": {}", out.empty() ? "{" : ",", key, value);
  };
  field("name", jsonString(kernel.name));
  field("kind", jsonString(entry.isShader ? "shader" : "kernel"));
  field("arguments", argumentsAsJson(entry));
  field("kernarg_bytes", kernel.kernargBytes);
  field("code_bytes", kernel.codeBytes);
  field("wave_size", kernel.waveSize);
  field("max_workgroup_size", kernel.maxWorkgroupSize);
  field("required_workgroup_size",
        required[0] ? format("[{}, {}, {}]", required[0], required[1], required[2]) : "null");
  field("vgprs", kernel.vgprs);
  field("agprs", kernel.agprs);
  field("sgprs", kernel.sgprs);
  field("spilled_vgprs", kernel.spilledVgprs);
  field("spilled_sgprs", kernel.spilledSgprs);
  field("lds_bytes", kernel.ldsBytes);
  field("scratch_bytes", kernel.scratchBytes);
  field("dynamic_stack", kernel.hasDynamicStack ? "true" : "false");
  if (entry.stackEntries) field("stack_entries", *entry.stackEntries);
  field("occupancy", occupancyAsJson(entry.occupancy, target));
  return out + "\n    }";
}

std::string asJson(const CodeSummary& summary) {
  std::string entries;
  for (const EntrySummary& entry : summary.entries)
    append(entries, "{}\n    {}", entries.empty() ? "" : ",", entryAsJson(entry, summary.target));
  return format("{{\n  \"target\": {},\n  \"code_object_version\": {},\n  \"kernels\": [{}\n  ]\n}}\n",
                jsonString(targetId(summary.target)), summary.version ? format("{}", summary.version) : "null",
                entries);
}
}  // namespace

std::string describe(std::string_view code, const InfoOptions& options) {
  if (options.asJson && options.asLaunchFile) fail("choose one of --json and --launch");
  const CodeSummary summary = summarise(code, options);
  return options.asLaunchFile ? writeLaunchTemplate(summary, options)
         : options.asJson     ? asJson(summary)
                              : asTable(summary);
}
}  // namespace swell
