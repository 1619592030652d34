// Every row of the instruction table. The includer defines SWELL_OP(enumerator, names, numbers, description).
