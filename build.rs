//! The binary embeds whole folders, and Cargo would not notice a new file in them.

fn main() {
    for folder in ["engines/prebuilt", "engines/sdk", "templates", "wit", "workloads"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    for adapter in
        ["a-tree", "duckdb", "esper", "flink/src", "jvm-kit", "python-kit", "sqlite", "varpulis"]
    {
        println!("cargo::rerun-if-changed=adapters/{adapter}");
    }
}
