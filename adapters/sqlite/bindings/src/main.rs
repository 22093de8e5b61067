//! Writes the C bindings of the contract: `sqlite-bindings WIT_DIR OUT_DIR`.

use std::error::Error;
use std::path::Path;

use wit_bindgen_core::Files;
use wit_bindgen_core::wit_parser::Resolve;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().collect();
    let [_, wit_dir, out_dir] = args.as_slice() else {
        return Err("usage: sqlite-bindings WIT_DIR OUT_DIR".into());
    };
    let mut resolve = Resolve::default();
    let (package, _) = resolve.push_path(wit_dir)?;
    let world = resolve.select_world(&[package], Some("cep-engine"))?;

    let rename = ["queries", "engine", "host"]
        .map(|name| (format!("cepbench:engine/{name}@0.1.0"), name.to_string()))
        .into();
    let options = wit_bindgen_c::Opts { rename, ..Default::default() };
    let mut files = Files::default();
    options.build().generate(&mut resolve, world, &mut files)?;
    for (name, contents) in files.iter() {
        std::fs::write(Path::new(out_dir).join(name), contents)?;
    }
    Ok(())
}
