//! What a back end implements. A crate outside this one can add its own with
//! [`Device::from_driver`](crate::Device::from_driver), as `examples/outside_backend.rs` does.
//!
//! | Trait | One for each | Does |
//! |---|---|---|
//! | [`Driver`] | device | Describes the device and opens queues |
//! | [`Stream`] | queue | Allocates, frees and orders, from any thread |
//! | [`Backend`] | queue | Makes the scoped handler for a task |
//! | [`Handler`] | task | Enqueues copies, routines and kernels |
//! | [`Compiler`] | device | Turns generated source into kernels |
//!
//! Back ends check nothing: the descriptors they receive are valid. [`Error::Unsupported`] means
//! that nothing was enqueued, so the caller may try another way.

mod any;
mod compiler;
mod host;
pub mod ops;

pub use any::{AnyBackend, AnyHandler};
pub use compiler::{Compiler, Dialect, KernelHandle, Launch, Target};
pub use host::HostStream;
pub(crate) use host::{allocate_host, free_host};

use crate::{DeviceInfo, Error, Result, Routing};
use std::any::Any;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

/// Every allocation starts at a multiple of this many bytes.
pub const ALIGNMENT: usize = 64;

/// A device, as its back end opens it.
///
/// # Safety
///
/// [`info`](Self::info) is true, and each pair from [`open`](Self::open) enqueues on one in-order
/// stream. All streams of a driver share one address space, which includes its pinned memory.
pub unsafe trait Driver: Send + Sync + 'static {
    /// Describes the device.
    fn info(&self) -> DeviceInfo;

    /// Makes the two halves of a new queue.
    fn open(&self) -> Result<(AnyBackend, Box<dyn Stream>)>;

    /// Orders work by another library's stream. Nothing is allocated or freed through the result.
    ///
    /// # Safety
    ///
    /// The stream is this device's, and lives as long as its owner.
    unsafe fn wrap_stream(&self, _stream: NativeStream) -> Result<Box<dyn Stream>> {
        Err(Error::Unsupported("other libraries' streams"))
    }

    /// Like [`open`](Self::open), but on another library's stream.
    ///
    /// # Safety
    ///
    /// As for [`wrap_stream`](Self::wrap_stream).
    unsafe fn open_on(&self, _stream: NativeStream) -> Result<(AnyBackend, Box<dyn Stream>)> {
        Err(Error::Unsupported("other libraries' streams"))
    }

    /// The device's kernel compiler, or the reason that it has none.
    fn compiler(&self) -> Result<&dyn Compiler, &Error> {
        static NO_KERNELS: Error = Error::Unsupported("compiled kernels");
        Err(&NO_KERNELS)
    }

    /// What [`Routing::Fastest`] stands for here. Its own rules come from timings on NVIDIA's GPUs.
    fn fastest_routing(&self) -> Routing {
        Routing::Fastest
    }

    /// Allocates `bytes > 0` of host memory that the device can reach at the same address, without
    /// the host's help.
    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        allocate_host(bytes)
    }

    /// Frees pinned memory.
    ///
    /// # Safety
    ///
    /// The arguments match a call of [`allocate_pinned`](Self::allocate_pinned), and nothing uses
    /// the memory any more.
    unsafe fn free_pinned(&self, memory: NonNull<u8>, bytes: usize) {
        // SAFETY: the default `allocate_pinned` made it.
        unsafe { free_host(memory, bytes) }
    }
}

/// A stream that another library made.
#[derive(Clone)]
pub struct NativeStream {
    /// The driver's handle.
    pub raw: *mut c_void,
    /// Keeps it alive.
    pub owner: Arc<dyn Send + Sync>,
}

// SAFETY: this is only a handle; whoever uses it answers for that.
unsafe impl Send for NativeStream {}
// SAFETY: as above.
unsafe impl Sync for NativeStream {}

/// The half of a queue that buffers share. It lives until the last of them is dropped.
///
/// # Safety
///
/// Work runs in the order it was enqueued, and each method orders and waits as it says.
pub unsafe trait Stream: Send + Sync + 'static {
    /// Allocates `bytes > 0` at [`ALIGNMENT`], uninitialised, for work enqueued from now on.
    fn allocate(&self, bytes: usize) -> Result<NonNull<u8>>;

    /// Frees memory once the work enqueued so far is done.
    ///
    /// # Safety
    ///
    /// The arguments match a call of [`allocate`](Self::allocate), and every use of the memory is
    /// ordered before this point of the stream.
    unsafe fn free(&self, memory: NonNull<u8>, bytes: usize) -> Result<()>;

    /// Marks the end of the work enqueued so far.
    fn record(&self) -> Result<Box<dyn Fence>>;

    /// Holds later work back until `fence` is passed. The fence may be any back end's.
    fn wait_for(&self, fence: &dyn Fence) -> Result<()> {
        fence.wait()
    }

    /// Blocks until the work enqueued so far is done.
    fn synchronize(&self) -> Result<()> {
        self.record()?.wait()
    }

    /// The driver's handle. Two streams of a device that give the same one need no fence.
    fn native(&self) -> Option<*mut c_void> {
        None
    }
}

/// A point in a [`Stream`].
pub trait Fence: Any + Send + Sync {
    /// Blocks until the stream has passed this point.
    fn wait(&self) -> Result<()>;

    /// Whether the stream has passed this point.
    fn is_complete(&self) -> Result<bool>;
}

/// The half of a queue that only its owner uses.
pub trait Backend: Send + 'static {
    /// What a task sees of the back end. It holds the device's context for as long as it lives.
    type Handler<'s>;

    /// Enters the device's context and runs `task` there, once, on this thread.
    fn with_handler<R>(
        &mut self, task: impl for<'s> FnOnce(Self::Handler<'s>) -> Result<R>,
    ) -> Result<R>;

    /// The handler as routines see it, without its type.
    fn erase<'a>(handler: &'a mut Self::Handler<'_>) -> &'a mut dyn Handler;
}

/// Where a copy reads and where it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From host memory, which must not change until the stream has passed the copy.
    HostToDevice,
    /// From pageable host memory, which is copied aside before the call returns.
    Staged,
    /// To host memory, which holds the data once the stream has passed the copy.
    DeviceToHost,
    /// Within the device.
    DeviceToDevice,
}

/// Enqueues work on a queue's stream.
///
/// Each method's caller promises that the memory it names is on this device, is in bounds, and is
/// ordered before the call ([`Scope::read`](crate::Scope::read) and
/// [`Scope::write`](crate::Scope::write) do that), and that outputs overlap nothing else.
///
/// # Safety
///
/// Each method touches only the memory that its arguments describe, in stream order, and so does
/// each method of the [`standby`](Self::standby).
#[expect(clippy::missing_safety_doc, reason = "the trait states the contract once")]
pub unsafe trait Handler {
    /// Copies `bytes > 0` bytes.
    unsafe fn copy(
        &mut self, direction: Direction, source: *const u8, destination: *mut u8, bytes: usize,
    ) -> Result<()>;

    /// Sets `bytes > 0` bytes to zero.
    unsafe fn fill_zero(&mut self, destination: *mut u8, bytes: usize) -> Result<()>;

    /// The queue's fixed scratch memory on the device. Its contents last for one task.
    /// On a device that has a [`Compiler`], routines that find too little fail as unsupported.
    fn scratch(&mut self) -> *mut [u8] {
        std::ptr::slice_from_raw_parts_mut(std::ptr::null_mut(), 0)
    }

    /// The handler that takes each routine which this one does not implement, and all of them
    /// under [`Routing::PreferKernels`](crate::Routing::PreferKernels) if there is no compiler. A
    /// back end that works in host memory is complete once it names a [`CpuHandler`] here.
    ///
    /// [`CpuHandler`]: crate::backends::cpu::CpuHandler
    fn standby(&mut self) -> Option<&mut dyn Handler> {
        None
    }

    /// Starts a kernel that this device's [`Compiler`] loaded.
    unsafe fn launch(&mut self, _launch: &Launch<'_>) -> Result<()> {
        Err(Error::Unsupported("compiled kernels"))
    }

    /// The same for a kernel that the crate has generated. On CUDA from Hopper on, such a kernel
    /// itself waits for earlier work, so it may be started before that has ended.
    unsafe fn launch_generated(&mut self, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch(launch) }
    }

    /// Calls `work` once on a handler that enqueues nothing, and gives what would enqueue it all.
    /// Optional: without it a [`Graph`](crate::Graph) makes each call again.
    ///
    /// This queue has made the same calls before. The handler may refuse one with
    /// [`Error::Unsupported`], and the graph then makes that one itself.
    unsafe fn capture(
        &mut self, _isolation: Isolation, _work: &mut dyn FnMut(&mut dyn Handler) -> Result<()>,
    ) -> Result<Box<dyn Captured>> {
        Err(Error::Unsupported("native graphs"))
    }

    /// Reduces one vector or two to a number.
    unsafe fn reduce(&mut self, op: &ops::Reduce) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "reductions")?.reduce(op) }
    }

    /// Makes a plane rotation.
    unsafe fn givens(&mut self, op: &ops::Givens) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "rotg and rotmg")?.givens(op) }
    }

    /// Computes each element of an output from those of its inputs, which may be the output itself.
    unsafe fn map(&mut self, op: &ops::Map) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "element-wise routines")?.map(op) }
    }

    /// Does so for groups of operands that lie anywhere. Optional: [`map`](Self::map) can serve.
    unsafe fn map_grouped(&mut self, groups: &[ops::Group<'_, ops::Map>]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "grouped element-wise routines")?.map_grouped(groups) }
    }

    /// Transposes or respaces matrices in place. Optional: [`map`](Self::map) can serve.
    unsafe fn rearrange(&mut self, op: &ops::Rearrange) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "rearranging in place")?.rearrange(op) }
    }

    /// Swaps or rotates two vectors.
    unsafe fn update_pairs(&mut self, op: &ops::Pairs) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "swaps and rotations")?.update_pairs(op) }
    }

    /// Multiplies a strided batch of matrices.
    unsafe fn gemm(&mut self, op: &ops::Gemm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "gemm")?.gemm(op) }
    }

    /// The same in single precision, where the inputs may be rounded to TF32. Optional.
    unsafe fn gemm_tf32(&mut self, _op: &ops::Gemm) -> Result<()> {
        Err(Error::Unsupported("TF32"))
    }

    /// Multiplies a strided batch of matrices of narrow elements.
    unsafe fn mixed_gemm(&mut self, op: &ops::MixedGemm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "gemm in mixed precision")?.mixed_gemm(op) }
    }

    /// Multiplies groups of matrices that lie anywhere. By default, one product at a time.
    unsafe fn gemm_grouped(&mut self, groups: &[ops::Group<'_, ops::Gemm>]) -> Result<()> {
        let mut products = groups.iter().flat_map(ops::Group::problems);
        // SAFETY: each member of a valid group is a valid product.
        products.try_for_each(|op| unsafe { self.gemm(&op) })
    }

    /// Multiplies into one triangle of each matrix of a strided batch.
    unsafe fn gemmt(&mut self, op: &ops::Gemmt) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "gemmt")?.gemmt(op) }
    }

    /// Makes groups of rank-k updates on matrices that lie anywhere. By default, one at a time.
    unsafe fn gemmt_grouped(&mut self, groups: &[ops::Group<'_, ops::Gemmt>]) -> Result<()> {
        // SAFETY: each member of a valid group is a valid update.
        groups.iter().flat_map(ops::Group::problems).try_for_each(|op| unsafe { self.gemmt(&op) })
    }

    /// Multiplies by a symmetric or Hermitian matrix.
    unsafe fn symm(&mut self, op: &ops::Symm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "symm")?.symm(op) }
    }

    /// Multiplies a strided batch of matrices by triangles, or by their inverses.
    unsafe fn trmm(&mut self, op: &ops::Trmm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "trmm and trsm")?.trmm(op) }
    }

    /// The same on groups of matrices that lie anywhere. By default, one at a time.
    unsafe fn trmm_grouped(&mut self, groups: &[ops::Group<'_, ops::Trmm>]) -> Result<()> {
        // SAFETY: each member of a valid group is valid.
        groups.iter().flat_map(ops::Group::problems).try_for_each(|op| unsafe { self.trmm(&op) })
    }

    /// Factors a strided batch of positive definite matrices.
    unsafe fn potrf(&mut self, op: &ops::Potrf) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "potrf")?.potrf(op) }
    }

    /// Solves with those factors. [`Potrs::solves`](ops::Potrs::solves) gives it as work for
    /// [`trmm`](Self::trmm).
    unsafe fn potrs(&mut self, op: &ops::Potrs) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "potrs")?.potrs(op) }
    }

    /// Multiplies a matrix by a vector, or a strided batch of them.
    unsafe fn matrix_vector(&mut self, op: &ops::MatrixVector) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "matrix-vector products")?.matrix_vector(op) }
    }

    /// Multiplies a vector by a triangular matrix or by its inverse, in place.
    unsafe fn triangular_vector(&mut self, op: &ops::TriangularVector) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "triangular products and solves")?.triangular_vector(op) }
    }

    /// Adds outer products to a matrix.
    unsafe fn rank_update(&mut self, op: &ops::RankUpdate) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { standby(self, "rank updates")?.rank_update(op) }
    }
}

/// Who else may use a device while a queue records a [`Graph`](crate::Graph).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Isolation {
    /// Any thread and any library.
    #[default]
    Shared,
    /// No other thread. On CUDA this lets the graph hold cuBLAS's calls too.
    Exclusive,
}

/// Calls that [`Handler::capture`] has made into one.
pub trait Captured: Send {
    /// Enqueues them on their queue's stream. They still finish if this is dropped.
    ///
    /// # Safety
    ///
    /// A task of that queue is running on this thread, and makes each call's promises anew.
    unsafe fn launch(&self) -> Result<()>;
}

fn standby<'h>(
    handler: &'h mut (impl Handler + ?Sized), work: &'static str,
) -> Result<&'h mut dyn Handler> {
    handler.standby().ok_or(Error::Unsupported(work))
}
