//! Pig's function library as kernels over Arrow arrays.
