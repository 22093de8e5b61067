//! Never built. The package is here so that Cargo fetches SQLite's amalgamation and checks its hash.
