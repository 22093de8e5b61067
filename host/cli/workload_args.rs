//! Arguments that name one workload.
