#pragma once

#include <cstdint>
#include <span>

// The host writes device memory without telling anyone. So fresh memory is filled with a pattern, and a dword counts as
// uninitialised for as long as it holds it, also after it has been copied.
namespace swell::sim {
class MemoryView;

/// A NaN, and far from any usual integer.
constexpr uint32_t kFreshDword = 0xffa5d3c7;

/// Fills the whole dwords among the bytes.
void markAsFresh(std::span<uint8_t> bytes);
/// The same for anonymous pages that the caller has mapped. A large stretch takes up memory only as it is written.
void markPagesAsFresh(std::span<uint8_t> pages);

/// Whether the dword that this byte lies in is fresh. The view has reached the byte.
bool isFresh(const uint8_t* place, const MemoryView& memory);
/// Spoils the pattern in another byte of a fresh dword, which a narrower store is about to write at `place`.
void markAsWritten(uint8_t* place);
}  // namespace swell::sim
