"""Writers of the seeded data sets. Each works a chunk at a time, so size costs no memory."""
