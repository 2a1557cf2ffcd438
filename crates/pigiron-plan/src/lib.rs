//! Name resolution, casts, the typed plan and its rewrites.
