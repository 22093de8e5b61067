//! Cases with known answers, and random ones.
