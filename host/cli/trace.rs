#[derive(clap::Args)]
pub struct Args {}

pub(super) fn execute(_: Args) -> anyhow::Result<super::Exit> {
    anyhow::bail!("`trace` is not written yet")
}
