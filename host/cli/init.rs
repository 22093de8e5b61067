#[derive(clap::Args)]
pub struct Args {}

pub(super) fn execute(_: Args) -> anyhow::Result<super::Exit> {
    anyhow::bail!("`init` is not written yet")
}
