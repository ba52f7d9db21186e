//! Ordering between queues.
//!
//! A queue numbers its tasks. An allocation keeps, for each queue that has used it, the numbers of
//! the last task that read it and the last that wrote it. A queue that meets another's number,
//! and has not yet waited that far, records a fence on the other stream and waits for it.
//!
//! The borrow checker already puts conflicting uses one after the other on the host, and that
//! publishes the numbers, so the atomics on an allocation can be relaxed.
//!
//! A graph's replay borrows nothing, so it is checked here instead. Its queue has been a user of
//! each allocation since the recording, so any other queue meets it under the allocation's lock.
//! If either finds that the other's task has not ended, it is refused.

mod allocation;

pub use allocation::Release;
pub(crate) use allocation::{Allocation, Foreign};

use super::backend::Stream;
use crate::{Device, Error, Result};
use allocation::Block;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Weak};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

/// A queue as allocations and other queues see it.
pub(crate) struct Timeline {
    pub stream: Arc<dyn Stream>,
    pub device: Device,
    /// The number of the last task that has finished enqueuing.
    submitted: AtomicU64,
    /// The number of the last task that replayed a graph, or is doing so.
    replay: AtomicU64,
    /// The queue is gone and all its tasks are done.
    retired: AtomicBool,
}

/// Holds the later work of `stream` back until that of `other` so far is done. They share a device.
pub(crate) fn follow(stream: &dyn Stream, other: &dyn Stream) -> Result<()> {
    if stream.native().is_some() && stream.native() == other.native() {
        return Ok(());
    }
    stream.wait_for(&*other.record()?)
}

impl Timeline {
    fn new(device: Device, stream: Arc<dyn Stream>, submitted: u64) -> Arc<Self> {
        let (replay, retired) = (AtomicU64::new(0), AtomicBool::new(false));
        Arc::new(Self { stream, device, submitted: submitted.into(), replay, retired })
    }

    fn is_retired(&self) -> bool {
        self.retired.load(Acquire)
    }

    /// Orders this stream after `other`, and returns the last task of `other` that this covers.
    fn follow(&self, other: &Timeline) -> Result<u64> {
        // Read first: a task that is still enqueuing may fall on either side of the fence.
        let covered = other.submitted.load(Acquire);
        follow(&*self.stream, &*other.stream)?;
        Ok(covered)
    }
}

/// A queue's own record of where it stands.
pub(crate) struct Order {
    pub timeline: Arc<Timeline>,
    task: u64,
    /// How far this queue has waited for each of the others.
    waited: Vec<(Weak<Timeline>, u64)>,
}

impl Order {
    pub fn new(device: Device, stream: Box<dyn Stream>) -> Self {
        Self { timeline: Timeline::new(device, stream.into(), 0), task: 1, waited: Vec::new() }
    }

    /// Publishes that the running task has enqueued all that it will.
    #[inline]
    pub fn end_task(&mut self) {
        self.timeline.submitted.store(self.task, Ordering::Release);
        self.task += 1;
    }

    /// Orders the running task after the conflicting users of `allocation`, and joins them.
    #[inline]
    pub fn enlist(&mut self, allocation: &Allocation, access: Access) -> Result<()> {
        let allocation = &*allocation.0;
        if self.is(&allocation.home) && !allocation.has_guests.load(Relaxed) {
            allocation.home.note(access, self.task);
            return Ok(());
        }
        self.enlist_across_queues(allocation, access)
    }

    /// Does so for a task that has not borrowed the allocations.
    pub fn enlist_for_replay(&mut self, uses: &[(Allocation, Access)]) -> Result<()> {
        self.timeline.replay.store(self.task, Ordering::Release);
        uses.iter()
            .try_for_each(|(allocation, access)| self.enlist_across_queues(&allocation.0, *access))
    }

    /// Whether this queue made `allocation`.
    #[inline]
    pub fn is_home_of(&self, allocation: &Allocation) -> bool {
        self.is(&allocation.0.home)
    }

    #[inline]
    fn is(&self, user: &User) -> bool {
        Arc::ptr_eq(&self.timeline, &user.timeline)
    }

    fn enlist_across_queues(&mut self, allocation: &Block, access: Access) -> Result<()> {
        let mut guests = allocation.guests.lock();
        guests.retain(|guest| !guest.timeline.is_retired());
        let mut is_known = false;
        // Another library's one write is waited for by each new guest, and so need not be remembered.
        let home = allocation.foreign.is_none().then_some(&allocation.home);
        for user in home.into_iter().chain(guests.iter()) {
            if self.is(user) {
                user.note(access, self.task);
                is_known = true;
            } else if !user.timeline.is_retired() {
                let conflict = user.last_conflict(access);
                self.check_replays(&user.timeline, conflict)?;
                self.wait_for(&user.timeline, conflict)?;
            }
        }
        if !is_known {
            if home.is_none() {
                self.timeline.follow(&allocation.home.timeline)?;
            }
            guests.push(User::new(self, access));
        }
        allocation.has_guests.store(!guests.is_empty(), Relaxed);
        Ok(())
    }

    /// Refuses to overlap with `task` of `other` if either is a replay.
    fn check_replays(&self, other: &Timeline, task: u64) -> Result<()> {
        // In this order: a later replay's number shows only once `task` has ended.
        let meets_replay = other.replay.load(Acquire) == task;
        let problem = match () {
            () if task <= other.submitted.load(Acquire) => return Ok(()),
            () if meets_replay => "is in use by a graph that another thread is replaying",
            () if self.timeline.replay.load(Relaxed) == self.task => {
                "has a buffer that a task of another queue is using at this moment"
            }
            () => return Ok(()),
        };
        Err(Error::argument("host_task", "slice", problem))
    }

    fn wait_for(&mut self, other: &Arc<Timeline>, task: u64) -> Result<()> {
        let is_other = |timeline: &Weak<Timeline>| timeline.as_ptr() == Arc::as_ptr(other);
        let known = self.waited.iter().find(|(timeline, _)| is_other(timeline));
        if known.map_or(0, |&(_, covered)| covered) < task {
            let covered = self.timeline.follow(other)?;
            self.waited.retain(|(timeline, _)| timeline.strong_count() > 0 && !is_other(timeline));
            self.waited.push((Arc::downgrade(other), covered));
        }
        Ok(())
    }
}

impl Drop for Order {
    fn drop(&mut self) {
        // Retiring only lets allocations forget this queue. After a failure they keep waiting on it.
        if self.timeline.stream.synchronize().is_ok() {
            self.timeline.retired.store(true, Ordering::Release);
        }
    }
}

/// One queue's use of one allocation.
struct User {
    timeline: Arc<Timeline>,
    last_use: AtomicU64,
    last_write: AtomicU64,
}

impl User {
    fn new(order: &Order, access: Access) -> Self {
        let user = Self {
            timeline: order.timeline.clone(),
            last_use: AtomicU64::new(0),
            last_write: AtomicU64::new(0),
        };
        user.note(access, order.task);
        user
    }

    /// Another library, all of whose work on `stream` counts as one write.
    fn foreign(device: Device, stream: Arc<dyn Stream>) -> Self {
        Self {
            timeline: Timeline::new(device, stream, 1),
            last_use: 1.into(),
            last_write: 1.into(),
        }
    }

    #[inline]
    fn note(&self, access: Access, task: u64) {
        self.last_use.store(task, Relaxed);
        if access == Access::Write {
            self.last_write.store(task, Relaxed);
        }
    }

    fn last_conflict(&self, access: Access) -> u64 {
        match access {
            Access::Read => self.last_write.load(Relaxed),
            Access::Write => self.last_use.load(Relaxed),
        }
    }
}
