//! A queue's own half, and the handler that its tasks see.

// Users reach these types only by each vendor's alias, which fixes the private parameter.
#![expect(private_bounds)]

use super::blas::BlasHandle;
use super::graph::GpuGraph;
use super::stream::GpuStream;
use super::{Raw, Runtime, Start};
use crate::backend::{Backend, Captured, Direction, Handler, Isolation, Launch, Stream, ops};
use crate::backends::vendor::{self, PointerMode, Routines, VendorBlas, Vocabulary};
use crate::{Error, Result, ScalarType};
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{NonNull, null_mut, slice_from_raw_parts_mut};
use std::sync::Arc;

const SCRATCH_BYTES: usize = 8 << 20;

/// A GPU back end: one stream, one BLAS handle and their workspace.
pub struct Gpu<R: Runtime> {
    stream: Arc<GpuStream<R>>,
    handle: BlasHandle,
    workspace: NonNull<u8>,
    /// The graph that the handle's stream is capturing, in place of the queue's own.
    capture: Option<GpuGraph<R>>,
}

// SAFETY: a BLAS handle may move between threads, and the workspace is owned.
unsafe impl<R: Runtime> Send for Gpu<R> {}

impl<R: Runtime> Gpu<R> {
    const WORKSPACE_BYTES: usize = R::BLAS_WORKSPACE_BYTES + SCRATCH_BYTES;

    pub(super) fn new(stream: Arc<GpuStream<R>>) -> Result<Self> {
        let workspace = stream.allocate(Self::WORKSPACE_BYTES)?;
        let for_blas = slice_from_raw_parts_mut(workspace.as_ptr(), R::BLAS_WORKSPACE_BYTES);
        let handle = BlasHandle::new(stream.device.blas(), stream.raw, for_blas);
        Ok(Self { stream, handle, workspace, capture: None })
    }
}

impl<R: Runtime> Drop for Gpu<R> {
    fn drop(&mut self) {
        let outcome = self.stream.device.enter().and_then(|_guard| {
            self.handle.release()?;
            // SAFETY: only this stream has used the workspace.
            unsafe { self.stream.free(self.workspace, Self::WORKSPACE_BYTES) }
        });
        if let Err(error) = outcome {
            log::warn!("{error}");
        }
    }
}

impl<R: Runtime> Backend for Gpu<R> {
    type Handler<'s> = GpuHandler<'s, R>;

    #[inline]
    fn with_handler<T>(
        &mut self, task: impl for<'s> FnOnce(GpuHandler<'s, R>) -> Result<T>,
    ) -> Result<T> {
        task(GpuHandler { _guard: self.stream.device.enter()?, queue: self })
    }

    #[inline]
    fn erase<'a>(handler: &'a mut GpuHandler<'_, R>) -> &'a mut dyn Handler {
        handler
    }
}

/// What a task sees of a [`Gpu`]. While it lives, the queue's device is the thread's.
pub struct GpuHandler<'s, R: Runtime> {
    _guard: R::Guard,
    queue: &'s mut Gpu<R>,
}

impl<R: Runtime> GpuHandler<'_, R> {
    #[inline]
    pub(in crate::backends) fn runtime(&self) -> R {
        self.queue.stream.device
    }

    #[inline]
    pub(in crate::backends) fn raw_stream(&self) -> Raw {
        self.queue.handle.stream()
    }

    /// The BLAS handle, for code that may leave it in any mode.
    pub(in crate::backends) fn lend_handle(&mut self) -> Result<*mut c_void> {
        self.queue.handle.lend()
    }

    /// Calls `work` on this handler while it enqueues on a stream that `graph` captures.
    fn capture_stream(
        &mut self, graph: GpuGraph<R>, work: &mut dyn FnMut(&mut dyn Handler) -> Result<()>,
    ) -> Result<GpuGraph<R>> {
        // SAFETY: the device is entered.
        let stream = unsafe { graph.begin_capture()? };
        self.queue.handle.bind(stream.raw);
        self.queue.capture = Some(graph);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        self.queue.handle.bind(self.queue.stream.raw);
        let mut graph = self.queue.capture.take().expect("only this function takes it");
        // SAFETY: the device is entered.
        let ended = unsafe { graph.end_capture(stream) };
        outcome.unwrap_or_else(|panic| resume_unwind(panic)).and(ended).map(|()| graph)
    }
}

/// Calls `start` with pointers to the two parameters that every kernel has.
#[inline]
pub(super) fn with_parameters<T>(
    launch: &Launch<'_>, start: impl FnOnce(&mut [*mut c_void; 2]) -> T,
) -> T {
    let mut memory = null_mut::<u8>();
    start(&mut [(&raw mut memory).cast(), launch.words.as_ptr().cast_mut().cast()])
}

// SAFETY: every call goes to the queue's stream, with the caller's pointers and sizes.
unsafe impl<R: Runtime> Handler for GpuHandler<'_, R> {
    unsafe fn copy(
        &mut self, mut direction: Direction, mut source: *const u8, destination: *mut u8,
        bytes: usize,
    ) -> Result<()> {
        if let Some(graph) = &mut self.queue.capture {
            // SAFETY: the caller's promise, and the device is entered.
            source = unsafe { graph.source_on_device(direction, source, bytes)? };
            direction = Direction::DeviceToDevice;
        }
        // SAFETY: the caller's promise, and the device is entered.
        unsafe { self.runtime().copy(self.raw_stream(), direction, source, destination, bytes) }
    }

    unsafe fn fill_zero(&mut self, destination: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise, and the device is entered.
        unsafe { self.runtime().fill_zero(self.raw_stream(), destination, bytes) }
    }

    fn scratch(&mut self) -> *mut [u8] {
        let start = self.queue.workspace.as_ptr().wrapping_add(R::BLAS_WORKSPACE_BYTES);
        slice_from_raw_parts_mut(start, SCRATCH_BYTES)
    }

    unsafe fn launch(&mut self, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        with_parameters(launch, |parameters| unsafe {
            self.runtime().launch(self.raw_stream(), launch, parameters, Start::AfterEarlierWork)
        })
    }

    unsafe fn launch_generated(&mut self, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        with_parameters(launch, |parameters| unsafe {
            self.runtime().launch(self.raw_stream(), launch, parameters, Start::EarlyIfAble)
        })
    }

    unsafe fn capture(
        &mut self, isolation: Isolation, work: &mut dyn FnMut(&mut dyn Handler) -> Result<()>,
    ) -> Result<Box<dyn Captured>> {
        let mut graph = GpuGraph::new(self.queue.stream.clone())?;
        // SAFETY: the device is entered.
        unsafe {
            match isolation {
                _ if self.queue.capture.is_some() => {
                    return Err(Error::Unsupported("nested captures"));
                }
                Isolation::Shared => work(&mut graph.nodes()?)?,
                Isolation::Exclusive => graph = self.capture_stream(graph, work)?,
            }
            graph.instantiate()
        }
    }

    unsafe fn reduce(&mut self, op: &ops::Reduce) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::reduce(self, op) }
    }

    unsafe fn map(&mut self, op: &ops::Map) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::map(self, op) }
    }

    unsafe fn update_pairs(&mut self, op: &ops::Pairs) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::update_pairs(self, op) }
    }

    unsafe fn gemm(&mut self, op: &ops::Gemm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::gemm(self, op) }
    }

    unsafe fn gemm_tf32(&mut self, op: &ops::Gemm) -> Result<()> {
        let blas = self.queue.handle.blas;
        self.queue.handle.set_math(blas.tf32_math.ok_or(Error::Unsupported("TF32"))?)?;
        // SAFETY: the caller's promise.
        let outcome = unsafe { vendor::gemm(self, op) };
        self.queue.handle.set_math(blas.exact_math).and(outcome)
    }

    unsafe fn mixed_gemm(&mut self, op: &ops::MixedGemm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::mixed_gemm(self, op) }
    }

    unsafe fn gemm_grouped(&mut self, groups: &[ops::Group<'_, ops::Gemm>]) -> Result<()> {
        // The library's product of many shapes sends tables from host memory of its own.
        let may_pool =
            || groups.get(1).is_some_and(|group| self.grouped_gemm(group.op.ty).is_some());
        if self.queue.capture.is_some() && may_pool() {
            return Err(Error::Unsupported("capturing a grouped product"));
        }
        // SAFETY: the caller's promise.
        unsafe { vendor::gemm_grouped(self, groups) }
    }

    unsafe fn gemmt(&mut self, op: &ops::Gemmt) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::gemmt(self, op) }
    }

    unsafe fn symm(&mut self, op: &ops::Symm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::symm(self, op) }
    }

    unsafe fn trmm(&mut self, op: &ops::Trmm) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::trmm(self, op) }
    }

    unsafe fn trmm_grouped(&mut self, groups: &[ops::Group<'_, ops::Trmm>]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::trmm_grouped(self, groups) }
    }

    unsafe fn potrs(&mut self, op: &ops::Potrs) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::potrs(self, op) }
    }

    unsafe fn matrix_vector(&mut self, op: &ops::MatrixVector) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::level2::matrix_vector(self, op) }
    }

    unsafe fn triangular_vector(&mut self, op: &ops::TriangularVector) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::level2::triangular_vector(self, op) }
    }

    unsafe fn rank_update(&mut self, op: &ops::RankUpdate) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { vendor::level2::rank_update(self, op) }
    }
}

impl<R: Runtime> VendorBlas for GpuHandler<'_, R> {
    const VOCABULARY: Vocabulary = R::VOCABULARY;

    #[inline]
    fn routines(&self) -> &'static Routines {
        &self.queue.handle.blas.routines
    }

    #[inline]
    fn handle(&mut self, mode: PointerMode) -> Result<*mut c_void> {
        self.queue.handle.prepared(mode)
    }

    unsafe fn call_mixed(&mut self, call: &vendor::MixedCall) -> Result<()> {
        // SAFETY: the caller's promise, and the device is entered.
        unsafe { self.runtime().mixed_gemm(call) }
    }

    fn grouped_gemm(&self, ty: ScalarType) -> Option<(&'static str, vendor::GroupedGemm)> {
        let name = *R::GROUPED_GEMM.get(ty as usize)?;
        // SAFETY: the runtime names functions of this signature.
        Some((name, unsafe { self.queue.handle.blas.library.function(name).ok()? }))
    }

    #[inline]
    fn check(&self, call: &'static str, status: c_int) -> Result<()> {
        if R::is_blas_success(status) {
            Ok(())
        } else {
            Err(self.queue.handle.blas.failure(call, status))
        }
    }
}
