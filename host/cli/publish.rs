#[derive(clap::Args)]
pub struct Args {}

pub(super) fn execute(_: Args) -> anyhow::Result<super::Exit> {
    anyhow::bail!("`publish` is not written yet")
}
