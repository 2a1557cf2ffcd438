//! File systems, formats and the output commit.
