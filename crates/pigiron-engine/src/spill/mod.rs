//! Keeping any number of rows in bounded memory.
//!
//! One mechanism serves every operator. Rows that wait are [`Parcel`]s, in memory while the [`Budget`]
//! lasts and on disk after that. A [`Scatter`] deals them into buckets, and a [`Bucket`] that is still too
//! large for a task is divided by key until each piece fits or is a single key.

mod bucket;
mod parcel;
mod scatter;

pub use bucket::{Bucket, Division};
pub use parcel::{Budget, Parcel, Reservation, Spool, read_all, read_each, total_bytes, total_rows};
pub use scatter::{Ranges, Router, Scatter, sample_parcels, sample_rows};
