"""What compiled code stands on: compiling, vectors, hashing and ragged arrays."""
