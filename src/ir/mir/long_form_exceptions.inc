// Where LLVM's 64-bit form does not follow from the types: the name, a bit for each source that has modifiers, and the
// slots after the sources.
{"V_CNDMASK_B32", 3, ""},
