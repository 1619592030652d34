"""Random kernels for the corners of LLVM IR: poison, narrow accesses, wild indices, memory order, generic pointers."""
