//! Devices, queues, memory and ordering: the safe core that validates, over back ends that don't.

pub mod backend;
pub(crate) mod buffer;
#[cfg(feature = "kernels")]
mod counter;
mod crossing;
pub(crate) mod device;
pub(crate) mod event;
pub(crate) mod graph;
pub(crate) mod host_task;
mod mailbox;
pub(crate) mod ordering;
pub(crate) mod pinned;
pub(crate) mod queue;
pub(crate) mod slice;
mod transfer;
pub(crate) mod view;
