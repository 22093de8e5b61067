//! Tests of the workloads.
