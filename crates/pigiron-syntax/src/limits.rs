//! How large a script may be. Each limit is far above real use; past it comes an error, never a crash.

/// Levels of brackets, casts, dereferences, inline relations and nested types.
pub const MAX_NESTING: usize = 1_000;

/// Bytes of script in one session, counted after parameters, macros and imports are expanded.
pub const MAX_SCRIPT_BYTES: usize = 64 << 20;

/// Macros that call macros, and imports that import.
pub const MAX_EXPANSION_DEPTH: usize = 100;

/// Macro calls in one session.
pub const MAX_MACRO_CALLS: usize = 50_000;

/// The stack that a thread needs to read and plan any script within the limits.
pub const STACK_BYTES: usize = 256 << 20;
