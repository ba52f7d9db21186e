//! A handler that passes each call on, and notes those that succeed.

use super::recording::Tape;
use super::step::Step;
use crate::backend::{Captured, Direction, Handler, Isolation, Launch, ops};
use crate::runtime::transfer::HOST_TRANSFER;
use crate::{Error, Result};
use parking_lot::Mutex;
use std::mem::MaybeUninit;
use std::sync::Arc;

pub(super) struct Recorder {
    /// Borrowed for as long as this is used.
    handler: *mut dyn Handler,
    /// How many standbys lie between the task's handler and that one.
    depth: usize,
    standby: Option<Box<Self>>,
    tape: Arc<Mutex<Tape>>,
}

impl Recorder {
    /// # Safety
    ///
    /// The recorder is used only while `handler` is borrowed.
    pub unsafe fn new(handler: &mut dyn Handler, depth: usize, tape: Arc<Mutex<Tape>>) -> Self {
        // SAFETY: only the lifetime changes, and the caller answers for that.
        let handler = unsafe { std::mem::transmute::<&mut dyn Handler, *mut dyn Handler>(handler) };
        Self { handler, depth, standby: None, tape }
    }

    fn handler(&mut self) -> &mut dyn Handler {
        // SAFETY: `new` asks for it.
        unsafe { &mut *self.handler }
    }

    /// # Safety
    ///
    /// As for [`Step::new`].
    unsafe fn pass(
        &mut self, call: impl Fn(&mut dyn Handler) -> Result<()> + 'static,
    ) -> Result<()> {
        call(self.handler())?;
        let depth = self.depth;
        let again = move |mut handler: &mut dyn Handler| {
            for _ in 0..depth {
                handler = handler.standby().ok_or(Error::Unsupported("its standby any more"))?;
            }
            call(handler)
        };
        // SAFETY: the caller's promise.
        self.tape.lock().steps.push(unsafe { Step::new(again) });
        Ok(())
    }
}

macro_rules! single {
    ($($method:ident: $op:ident,)*) => {$(
        unsafe fn $method(&mut self, &op: &ops::$op) -> Result<()> {
            // SAFETY: the caller's promise, which a replay renews.
            unsafe { self.pass(move |handler| handler.$method(&op)) }
        }
    )*};
}

macro_rules! grouped {
    ($($method:ident: $op:ident,)*) => {$(
        unsafe fn $method(&mut self, groups: &[ops::Group<'_, ops::$op>]) -> Result<()> {
            let kept: Vec<_> = groups.iter().map(|group| (group.op, group.origins.to_vec())).collect();
            // SAFETY: the caller's promise, which a replay renews.
            unsafe { self.pass(move |handler| handler.$method(&lent(&kept))) }
        }
    )*};
}

macro_rules! launches {
    ($($method:ident),*) => {$(
        unsafe fn $method(&mut self, launch: &Launch<'_>) -> Result<()> {
            let (words, launch) = (launch.words.to_vec(), Launch { words: &[], ..*launch });
            // SAFETY: the caller's promise, which a replay renews. A kernel lasts as long as its device.
            unsafe { self.pass(move |handler| handler.$method(&Launch { words: &words, ..launch })) }
        }
    )*};
}

fn lent<Op: ops::Groupable>(groups: &[(Op, Vec<Op::Origins>)]) -> Vec<ops::Group<'_, Op>> {
    groups.iter().map(|(op, origins)| ops::Group { op: *op, origins }).collect()
}

// SAFETY: each method is the handler's own.
#[deny(clippy::missing_trait_methods, reason = "a default would hide the handler's own method")]
unsafe impl Handler for Recorder {
    unsafe fn copy(
        &mut self, direction: Direction, source: *const u8, destination: *mut u8, bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise, which a replay renews. Staged bytes may hold padding.
        unsafe {
            match direction {
                Direction::DeviceToDevice => {
                    self.pass(move |handler| handler.copy(direction, source, destination, bytes))
                }
                Direction::Staged => {
                    let kept: Box<[MaybeUninit<u8>]> =
                        std::slice::from_raw_parts(source.cast(), bytes).into();
                    self.pass(move |handler| {
                        handler.copy(direction, kept.as_ptr().cast(), destination, bytes)
                    })
                }
                Direction::HostToDevice | Direction::DeviceToHost => {
                    Err(Error::NotRecordable(HOST_TRANSFER))
                }
            }
        }
    }

    unsafe fn fill_zero(&mut self, destination: *mut u8, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise, which a replay renews.
        unsafe { self.pass(move |handler| handler.fill_zero(destination, bytes)) }
    }

    fn scratch(&mut self) -> *mut [u8] {
        self.handler().scratch()
    }

    fn standby(&mut self) -> Option<&mut dyn Handler> {
        let (depth, tape) = (self.depth + 1, self.tape.clone());
        // SAFETY: it is reached only through the result, which borrows this and so the handler.
        let standby = unsafe { Self::new(self.handler().standby()?, depth, tape) };
        Some(&mut **self.standby.insert(Box::new(standby)))
    }

    launches!(launch, launch_generated);

    unsafe fn capture(
        &mut self, _: Isolation, _: &mut dyn FnMut(&mut dyn Handler) -> Result<()>,
    ) -> Result<Box<dyn Captured>> {
        Err(Error::NotRecordable("another recording"))
    }

    single! {
        reduce: Reduce,
        givens: Givens,
        map: Map,
        rearrange: Rearrange,
        update_pairs: Pairs,
        gemm: Gemm,
        gemm_tf32: Gemm,
        mixed_gemm: MixedGemm,
        gemmt: Gemmt,
        symm: Symm,
        trmm: Trmm,
        potrf: Potrf,
        potrs: Potrs,
        matrix_vector: MatrixVector,
        triangular_vector: TriangularVector,
        rank_update: RankUpdate,
    }

    grouped! {
        map_grouped: Map,
        gemm_grouped: Gemm,
        gemmt_grouped: Gemmt,
        trmm_grouped: Trmm,
    }
}
