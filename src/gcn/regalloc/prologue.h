#pragma once

namespace swell::regalloc {
struct Allocation;
struct Colouring;
class Frame;

/// Sets up scratch and the stack in a kernel. In a callable function, saves on entry and restores before each return
/// what the convention asks: scalars in lanes, and vectors in the frame. Sets the function's scratch size.
/// Needs: hardware registers.
void insertPrologue(const Allocation& allocation, const Colouring& colouring, Frame& frame);
}  // namespace swell::regalloc
