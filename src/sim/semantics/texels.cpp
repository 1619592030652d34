#include "sim/semantics/texels.h"

#include "isa/image_descriptor.h"
#include "sim/semantics/float_values.h"

namespace swell::sim {
namespace {
constexpr unsigned kFirstComponentSelector = 4;

unsigned selectorOf(unsigned selectors, unsigned component) { return selectors >> 3 * component & 7; }

/// The component of the registers that a load would put this one of memory in.
unsigned sourceOf(unsigned inMemory, unsigned selectors) {
  for (unsigned component = 0; component < 4; ++component)
    if (selectorOf(selectors, component) == kFirstComponentSelector + inMemory) return component;
  return inMemory;
}
}  // namespace

Texel readTexel(const BufferFormat& format, const uint8_t* element, unsigned selectors) {
  std::array<uint32_t, 8> choices{0, oneIn(format), 0, 0, 0, 0, 0, oneIn(format)};
  for (unsigned component = 0; component < format.components(); ++component)
    choices[kFirstComponentSelector + component] = element ? format.read(element, component) : 0;
  Texel texel;
  for (unsigned component = 0; component < 4; ++component) texel[component] = choices[selectorOf(selectors, component)];
  return texel;
}

void writeTexel(const BufferFormat& format, uint8_t* element, unsigned selectors, Texel texel, unsigned given,
                const Target& target) {
  const uint32_t filler = given && storesRepeatFirstComponent(target) ? texel[std::countr_zero(given)] : 0;
  for (unsigned inMemory = 0; inMemory < format.components(); ++inMemory) {
    const unsigned source = sourceOf(inMemory, selectors);
    format.write(element, inMemory, given >> source & 1 ? texel[source] : filler);
  }
}

ComponentRegisters::ComponentRegisters(Wave& wave, Reg first, Width width, const BufferFormat& format)
    : wave_(wave),
      first_(first),
      isNarrow_(width != Width::Whole),
      isPacked_(isNarrow_ && wave.target.packsD16),
      isInteger_(format.isInteger()),
      skipped_(width == Width::HighHalf) {}

uint32_t ComponentRegisters::get(unsigned component, unsigned lane) const {
  const uint32_t bits = dword(component, lane) >> shift(component);
  if (!isNarrow_) return bits;
  return isInteger_ ? bits & 0xffff : std::bit_cast<uint32_t>(halfToFloat(static_cast<uint16_t>(bits)));
}

void ComponentRegisters::set(unsigned component, unsigned lane, uint32_t value) const {
  if (isNarrow_) value = isInteger_ ? value & 0xffff : toHalf(std::bit_cast<float>(value));
  const uint32_t kept = isPacked_ ? ~(0xffffU << shift(component)) : 0;
  dword(component, lane) = (dword(component, lane) & kept) | value << shift(component);
}
}  // namespace swell::sim
