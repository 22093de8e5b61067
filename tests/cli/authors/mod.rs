//! Tests of the authors.
