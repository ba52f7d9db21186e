//! An in-order queue of work on one device.

use super::backend::{AnyBackend, Backend, Isolation, Stream};
use super::graph::Recording;
use super::mailbox::Mailbox;
use super::ordering::Order;
use crate::{BackendKind, Device, Error, Event, HostTask, Result, Scope};
use std::fmt;
use std::sync::Arc;

/// Who did the work of a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// No one: the arguments left nothing to do.
    Nothing,
    /// The back end's library: cuBLAS on CUDA, rocBLAS on ROCm, and the embedded one on the CPU. On
    /// CBLAS it is the user's library or the embedded one.
    Vendor,
    /// One of this crate's GPU kernels, by name.
    Kernel(&'static str),
}

/// How a queue chooses a [`Route`]. Whatever the preferred side lacks goes to the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Routing {
    /// Whichever is faster for the shape on this device. On ROCm, where nothing has been timed,
    /// this is the vendor's library.
    #[default]
    Fastest,
    /// The vendor's library.
    PreferVendor,
    /// This crate's kernels, which on CBLAS are the embedded back end.
    PreferKernels,
}

/// The precision that a queue's general products may give up for speed.
///
/// A mode applies to `gemm`, `gemm_batch` and `matmul`. It is a leave, not an order: a product that
/// would gain nothing, or whose device lacks the means, is computed in full precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ComputeMode {
    /// None: each type is computed in at least its own precision.
    #[default]
    Standard,
    /// On CUDA, the parts of `f32` and `Complex32` inputs may be rounded to 11 significant bits.
    FloatToTf32,
    /// A large `f32` product may be made from three products of `f16` halves, with nearly the
    /// accuracy of `f32`. It borrows up to 513 MiB of device memory.
    ///
    /// A block of C is multiplied plainly if its inputs hold an infinity or a NaN, or if it depends
    /// on elements that are 2²⁸ times smaller than others in their row of A or column of B. If most
    /// blocks are, the call is several times slower than in the standard mode.
    FloatToF16x2,
}

pub(crate) struct QueueState {
    /// Made on first use. It comes before `order`, which then waits for it to be freed.
    #[cfg(feature = "kernels")]
    pub counter: Option<super::ordering::Allocation>,
    pub order: Order,
    pub routing: Routing,
    pub compute_mode: ComputeMode,
    /// Room for a kernel's arguments, so that a launch allocates nothing.
    #[cfg(feature = "kernels")]
    pub launch_words: Vec<u64>,
    pub last_route: Option<Route>,
    /// Made on first use. It comes after `order`, which waits for the work that writes it.
    pub mailbox: Option<Mailbox>,
    pub isolation: Isolation,
    pub recording: Option<Arc<Recording>>,
}

impl QueueState {
    /// Guards a call that a graph could not make again.
    #[inline]
    pub fn refuse_in_recording(&self, what: &'static str) -> Result<()> {
        if self.recording.is_some() { Err(Error::NotRecordable(what)) } else { Ok(()) }
    }
}

/// Runs work on one device, in the order it was given.
///
/// Calls return once the work is enqueued. A queue can move between threads; for several threads
/// at once, give each its own. Dropping it waits for its work.
pub struct Queue<B: Backend = AnyBackend> {
    // First, so that the work is done before the back end releases its workspace.
    pub(crate) state: QueueState,
    backend: B,
}

impl Queue {
    /// Opens a queue on `device`.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self::from_halves(device, device.driver().open()?))
    }

    pub(crate) fn from_halves(
        device: &Device, (backend, stream): (AnyBackend, Box<dyn Stream>),
    ) -> Self {
        let state = QueueState {
            order: Order::new(device.clone(), stream),
            routing: device.driver().fastest_routing(),
            compute_mode: ComputeMode::Standard,
            #[cfg(feature = "kernels")]
            launch_words: Vec::with_capacity(64),
            last_route: None,
            mailbox: None,
            #[cfg(feature = "kernels")]
            counter: None,
            isolation: Isolation::Shared,
            recording: None,
        };
        Self { state, backend }
    }
}

impl<B: Backend> Queue<B> {
    /// Opens a queue whose tasks see the handler of back end `B`, with its native handles.
    ///
    /// It is an error if `device` belongs to another back end.
    pub fn typed(device: &Device) -> Result<Self> {
        let Queue { state, backend } = Queue::new(device)?;
        let backend = backend.downcast().ok_or_else(|| {
            let wanted = std::any::type_name::<B>();
            let problem = format!("is {device}, which `{wanted}` does not drive");
            Error::argument("Queue::typed", "device", problem)
        })?;
        Ok(Self { state, backend })
    }

    /// The device that this queue runs on.
    pub fn device(&self) -> &Device {
        &self.state.order.timeline.device
    }

    /// The back end that drives this queue.
    pub fn backend(&self) -> BackendKind {
        self.device().backend()
    }

    /// Sets how later calls choose between the vendor's library and this crate's kernels.
    pub fn set_routing(&mut self, routing: Routing) {
        self.state.routing = match routing {
            Routing::Fastest => self.device().driver().fastest_routing(),
            preference => preference,
        };
    }

    /// Sets the precision that later products may give up for speed.
    pub fn set_compute_mode(&mut self, mode: ComputeMode) {
        self.state.compute_mode = mode;
    }

    /// Says who else may use the device while this queue records a [`Graph`](crate::Graph).
    ///
    /// # Safety
    ///
    /// Under [`Isolation::Exclusive`], no other thread uses the device, through any library, during
    /// a call that records on this queue. NVIDIA's driver can crash if one waits for the whole
    /// device while a stream is being captured, and many calls do so unasked.
    pub unsafe fn set_isolation(&mut self, isolation: Isolation) {
        self.state.isolation = isolation;
    }

    /// The route of the last routine that succeeded on this queue.
    ///
    /// It depends only on the arguments, the device, the [`Routing`] and the [`ComputeMode`].
    pub fn last_route(&self) -> Option<Route> {
        self.state.last_route
    }

    /// Blocks until all work on this queue is done, and reports a fault in any of it.
    pub fn synchronize(&mut self) -> Result<()> {
        self.state.refuse_in_recording("a wait for the queue")?;
        self.state.order.timeline.stream.synchronize()
    }

    /// Marks the end of the work enqueued so far.
    pub fn record(&mut self) -> Result<Event> {
        self.state.refuse_in_recording("an event")?;
        Ok(Event(self.state.order.timeline.stream.record()?.into()))
    }

    /// Holds later work back until `event`. The host blocks only for another back end's event.
    pub fn wait_for(&mut self, event: &Event) -> Result<()> {
        self.state.refuse_in_recording("a wait for an event")?;
        self.state.order.timeline.stream.wait_for(&*event.0)
    }
}

impl<B: Backend> HostTask for Queue<B> {
    type Backend = B;

    #[inline]
    fn host_task<'env, R>(
        &mut self, task: impl for<'s> FnOnce(&mut Scope<'s, 'env, B>) -> Result<R>,
    ) -> Result<R> {
        Scope::run(&mut self.backend, &mut self.state, task)
    }
}

impl<B: Backend> fmt::Debug for Queue<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue({})", self.device())
    }
}
