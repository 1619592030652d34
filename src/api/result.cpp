#include "api/result.h"

#include <memory>
#include <stdexcept>
#include "support/demangle.h"

namespace swell {
namespace {
/// Stands for the result that could not be allocated. Only its address matters.
alignas(Result) char outOfMemory;
constexpr std::string_view kOutOfMemoryMessage = "swell: error: out of memory\n";
constexpr swell_diagnostic kOutOfMemory = {sizeof(swell_diagnostic), "out of memory", "", "", SWELL_ERROR, 0, 0};

bool isOutOfMemory(const Result* result) { return !result || static_cast<const void*>(result) == &outOfMemory; }

/// "kernel 'scale(float*)'" for "kernel '_Z5scalePf'".
std::string withSourceName(const std::string& function) {
  const size_t start = function.find("'_Z");
  if (start == function.npos || !function.ends_with('\'')) return function;
  return format("{}'{}'", function.substr(0, start),
                demangled(function.substr(start + 1, function.size() - start - 2)));
}

Error currentError() {
  try {
    throw;
  } catch (Error& error) {
    return std::move(error);
  } catch (const std::bad_alloc&) {
    return {.message = "out of memory"};
  } catch (const std::length_error&) {
    return {.message = "out of memory"};
  } catch (const std::exception& exception) {
    return {.message = format("internal error, a bug in Swell: {}", exception.what())};
  }
}
}  // namespace

Result* guardedCall(void (*work)(void*, Result&), void* context) {
  try {
    auto result = std::make_unique<Result>();
    try {
      work(context, *result);
    } catch (...) {
      result->parts[SWELL_OUTPUT].clear();
      result->add(currentError());
    }
    return result.release();
  } catch (const std::bad_alloc&) {
    return reinterpret_cast<Result*>(&outOfMemory);
  }
}
}  // namespace swell

void swell_result::add(swell::Error error, uint32_t severity) {
  hasFailed |= severity == SWELL_ERROR;
  error.function = swell::withSourceName(error.function);
  std::string text = error.render();
  if (severity == SWELL_WARNING) text.replace(text.find(": error: ", error.file.size()), 7, ": warning");
  parts[SWELL_MESSAGES] += text;
  const swell::Error& kept = errors.emplace_back(std::move(error));
  const auto describe = [&](uint32_t kind, const std::string& message) {
    diagnostics.push_back({sizeof(swell_diagnostic), message.c_str(), kept.file.c_str(), kept.function.c_str(), kind,
                           kept.line, kept.column});
  };
  describe(severity, kept.message);
  for (const std::string& note : kept.notes) describe(SWELL_NOTE, note);
}

int swell_result_ok(const swell_result* result) { return !swell::isOutOfMemory(result) && !result->hasFailed; }

const char* swell_result_part(const swell_result* result, uint32_t part, size_t* size) {
  std::string_view bytes = "";
  if (swell::isOutOfMemory(result)) {
    if (part == SWELL_MESSAGES) bytes = swell::kOutOfMemoryMessage;
  } else if (part < result->parts.size()) {
    bytes = result->parts[part];
  }
  if (size) *size = bytes.size();
  return bytes.data();
}

const swell_diagnostic* swell_result_diagnostic(const swell_result* result, size_t index) {
  if (swell::isOutOfMemory(result)) return index ? nullptr : &swell::kOutOfMemory;
  return index < result->diagnostics.size() ? &result->diagnostics[index] : nullptr;
}

void swell_result_free(swell_result* result) {
  if (!swell::isOutOfMemory(result)) delete result;
}
