#pragma once

#include <vector>

#include "ir/function.h"

namespace swell::regalloc {
/// Some instructions name one dword, and need it to lie in the tuple that they have as an Implicit source: a movrels
/// reads on from there, and GWS needs its pair's alignment. A reload or a copy could part the two. So such an element
/// is taken out for the allocation, and found in its tuple afterwards.
class TupleElements {
 public:
  explicit TupleElements(Function& function);
  /// Needs: hardware registers.
  void restore() const;

 private:
  struct Element {
    Operand* source;  ///< meanwhile its position in the tuple
    const Operand* tuple;
  };
  std::vector<Element> elements_;
};
}  // namespace swell::regalloc
