//! Apache Pig, rebuilt in Rust.
