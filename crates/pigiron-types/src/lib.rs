//! Pig's types, schemas and function signatures.
