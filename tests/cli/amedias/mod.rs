//! Tests of the amedias.
