//! Refuses systems that cepbench cannot run on, and tells Cargo what the binary embeds.

fn main() {
    if std::env::var_os("CARGO_CFG_UNIX").is_none() {
        println!("cargo::error=cepbench needs a Unix system; on Windows, build it in WSL 2");
        return;
    }
    // The binary embeds whole folders, and Cargo would not notice a new file in them.
    for folder in ["engines/prebuilt", "engines/sdk", "templates", "wit", "workloads"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    for adapter in [
        "a-tree",
        "drools",
        "duckdb",
        "esper",
        "flink",
        "flink-common",
        "flink-sql",
        "jvm-kit",
        "python-kit",
        "siddhi",
        "sqlite",
        "varpulis",
    ] {
        println!("cargo::rerun-if-changed=adapters/{adapter}");
    }
}
