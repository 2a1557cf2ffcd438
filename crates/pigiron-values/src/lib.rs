//! Pig's values in Arrow: text, casts, equality and order.
