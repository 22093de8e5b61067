#[derive(clap::Args)]
pub struct Args {}

pub(super) fn execute(_: Args) -> anyhow::Result<super::Exit> {
    anyhow::bail!("`new_engine` is not written yet")
}
