#include "gcn/select/special/families.h"
#include "gcn/select/special/register_places.h"
#include "ir/call_inputs.h"

namespace swell {
namespace {
/// Appends each value as Fixed sources. An object passed by value is on the stack already.
void handOverAll(Selector& selector, std::span<const Operand> values, std::span<const Parameter> parameters,
                 const ArgumentLayout& layout, std::vector<Operand>& sources) {
  std::span<const ArgumentPlace> places = layout.places;
  for (unsigned at = 0; at < parameters.size(); ++at) {
    if (!parameters[at].byValueBytes) handOver(selector, values[at], places.first(parameters[at].dwords), sources);
    places = places.subspan(parameters[at].dwords);
  }
}

/// The symbol behind a callee, or Off.
Operand symbolOf(const Selector& selector, const Operand& callee) {
  if (callee.kind == Operand::Kind::Symbol) return callee;
  const Inst* const address = selector.producer(callee, Generic::SymbolAddress);
  return address && !address->source(0).addend() ? address->source(0) : Operand::off();
}

Operand addressOf(Selector& selector, const Operand& callee) {
  if (callee.kind != Operand::Kind::Symbol) return callee;
  const Operand address = selector.newScalar(2);
  selectSpecial(selector, *selector.function.create(Generic::SymbolAddress, {address}, {callee}));
  return address;
}
}  // namespace

void selectCall(Selector& selector, const Inst& call) {
  const Signature& signature = selector.function.signatures[signatureOf(call)];
  const Operand symbol = symbolOf(selector, call.source(0));
  // Working a symbol's address out again is cheaper than keeping it across calls.
  std::vector<Operand> sources{sgprOrDivergent(selector, addressOf(selector, symbol.isOff() ? call.source(0) : symbol)),
                               symbol};
  handOverAll(selector, call.sources().subspan(1), signature.parameters,
              layOutArguments(signature.parameters, selector.target), sources);
  unsigned next = 1 + signature.parameters.size();
  const uint32_t passed = passedInputs(signature, selector.target);
  for (unsigned input = 0; input < kInputCount; ++input)
    if (passed >> input & 1) handOver(selector, call.source(next++), callInputRegister(KernelInput(input)), sources);

  Arrivals arrivals(selector);
  const ArgumentLayout layout = layOutResults(signature.results);
  std::span<const ArgumentPlace> places = layout.places;
  for (const Operand& result : call.results()) {
    if (selector.isNeeded(result)) arrivals.receive(result, places.first(result.dwords));
    places = places.subspan(result.dwords);
  }
  arrivals.emit(Pseudo::Call, sources);
}

void selectChainCall(Selector& selector, const Inst& call) {
  const std::vector<Parameter>& parameters = selector.function.signatures[signatureOf(call)].parameters;
  const auto calleeAt = [&](unsigned at) { return selector.toSgpr(addressOf(selector, call.source(at))); };
  std::vector<Operand> sources{calleeAt(0), selector.toScalar(call.source(1))};
  const unsigned extra = 2 + parameters.size();
  const bool isDynamic = call.sourceCount > extra;
  if (isDynamic) {
    sources.push_back(selector.toScalar(call.source(extra)));
    sources.push_back(selector.toScalar(call.source(extra + 1)));
    sources.push_back(calleeAt(extra + 2));
  }
  handOverAll(selector, call.sources().subspan(2), parameters,
              layOutShaderValues(parameters, CallingConvention::Chain, selector.target), sources);
  selector.emit(isDynamic ? Pseudo::ChainCallDynamic : Pseudo::ChainCall, {}, sources);
}

void selectReturn(Selector& selector, const Inst& inst) {
  const Signature& signature = selector.function.signature;
  const bool isCallable = signature.convention == CallingConvention::Callable;
  if (!isCallable && inst.sourceCount == 0) {
    selector.emit(Op::SEndpgm, {}, {Operand::c32(0)});
    return;
  }
  const ArgumentLayout layout = isCallable
                                    ? layOutResults(signature.results)
                                    : layOutShaderValues(signature.results, signature.convention, selector.target);
  std::vector<Operand> sources;
  handOverAll(selector, inst.sources(), signature.results, layout, sources);
  selector.emit(isCallable ? Pseudo::Return : Pseudo::ReturnToEpilog, {}, sources);
}
}  // namespace swell
