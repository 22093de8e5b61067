//! New engine projects.
