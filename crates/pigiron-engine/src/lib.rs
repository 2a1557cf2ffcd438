//! Runs typed Pig plans as DataFusion physical plans.
