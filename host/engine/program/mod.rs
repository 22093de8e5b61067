//! Engines that are programs of the user's, outside the sandbox.

mod conversation;
mod folders;
mod meter;
mod process_group;
mod state_files;

pub(crate) use conversation::Program;
pub(super) use folders::without_folders;
pub(crate) use process_group::ProcessGroup;
