//! Many products in one launch, with a record for each.

use super::encoding::Encoding;
use super::load::{Load, is_tiny};
use super::pieces::Pieces;
use super::records::Records;
use crate::backend::ops::{Gemm, Groupable};
use crate::kernels::blas::table::send;
use crate::runtime::ordering::Allocation;
use crate::{Result, Route, Routing, ScalarType, Scope};

/// The records go to the device in parts, which the host's cache holds.
const PART_WORDS: usize = 1 << 16;
/// CUDA makes the host wait for no copy of up to 64 KiB.
const PROMPT_WORDS: usize = 1 << 13;

/// Products that are better off in the shared launch, whatever else a call has.
pub(crate) struct TinyProducts(Records);

impl TinyProducts {
    /// Adds `op`, unless it is no such product.
    #[inline(always)]
    pub fn push(&mut self, op: &Gemm) -> Option<()> {
        (is_tiny(op) && self.0.push(op)).then_some(())
    }
}

/// Gathers products while a call is still being checked, and writes nothing until it is launched.
pub(crate) struct SharedLaunch {
    routing: Routing,
    load: Load,
    /// `None` until a product needs to know, so that a call with none never loads the compiler.
    is_open: Option<bool>,
    records: Records,
    /// The parts that are on the device, and how many records each has.
    sent: Vec<(Allocation, usize)>,
}

impl SharedLaunch {
    /// For products whose factors have type `ty`. `shapes` has the m, n, k and size of each group.
    #[inline(always)]
    pub fn new(
        scope: &Scope<'_, '_>, ty: ScalarType, encoding: Encoding,
        shapes: impl ExactSizeIterator<Item = [usize; 4]>,
    ) -> Self {
        let routing = scope.routing();
        Self {
            routing,
            load: Load::of(encoding, shapes, || scope.has_matrix_cores()),
            is_open: (routing == Routing::PreferVendor).then_some(false),
            records: Records::new(ty, encoding),
            sent: Vec::new(),
        }
    }

    /// Whether it takes anything.
    #[inline(always)]
    pub fn is_open(&mut self, scope: &Scope<'_, '_>) -> bool {
        *self.is_open.get_or_insert_with(|| scope.device().compiler().is_ok())
    }

    /// An empty list with room for `count`, which any thread may fill.
    pub fn tiny_products(&self, count: usize) -> TinyProducts {
        TinyProducts(self.records.with_room(count))
    }

    /// Takes such lists.
    pub fn adopt(&mut self, scope: &mut Scope<'_, '_>, lists: &[TinyProducts]) -> Result<()> {
        let words = || lists.iter().map(|list| list.0.words());
        let count = lists.iter().map(|list| list.0.count()).sum();
        if count > 0 {
            self.sent.push((send_all(scope, words())?, count));
        }
        Ok(())
    }

    /// Takes `op`, one of a group of `count`, unless it is better off on another route.
    #[inline(always)]
    pub fn offer(&mut self, scope: &mut Scope<'_, '_>, op: &Gemm, count: usize) -> Result<bool> {
        let is_taken = self.is_open != Some(false)
            && (self.load.prefers_kernel(self.records.encoding(), op, count, &[op.origins()])
                || self.routing == Routing::PreferKernels)
            && self.is_open(scope);
        if is_taken { self.add(scope, op) } else { Ok(false) }
    }

    /// Takes `op`, unless a record cannot describe it.
    #[inline(always)]
    fn add(&mut self, scope: &mut Scope<'_, '_>, op: &Gemm) -> Result<bool> {
        let is_taken = self.records.push(op);
        if self.records.words().len() >= PART_WORDS {
            self.send_part(scope)?;
        }
        Ok(is_taken)
    }

    fn send_part(&mut self, scope: &mut Scope<'_, '_>) -> Result<()> {
        self.sent
            .push((send_all(scope, std::iter::once(self.records.words()))?, self.records.count()));
        self.records.clear();
        Ok(())
    }

    /// Enqueues the products. There is no route if there are none.
    ///
    /// # Safety
    ///
    /// Each product is valid, writes nothing that another uses, and is enlisted with this task.
    pub unsafe fn launch(mut self, scope: &mut Scope<'_, '_>) -> Result<Option<Route>> {
        if self.sent.is_empty() && self.records.count() == 0 {
            return Ok(None);
        }
        if size_of_val(self.records.words()) > scope.scratch().len() {
            self.send_part(scope)?;
        }
        let mut route = None;
        // SAFETY: the caller's promise, and what is left fits in the scratch memory.
        unsafe {
            for (memory, count) in &self.sent {
                route = Some(run_at(scope, &self.records, memory.start().as_ptr(), *count)?);
            }
            Ok(run_records(scope, &mut self.records)?.or(route))
        }
    }
}

/// Enqueues `records` by way of the scratch memory, and empties them.
///
/// # Safety
///
/// They fit there, and are disjoint pieces of valid, enlisted products.
pub(super) unsafe fn run_records(
    scope: &mut Scope<'_, '_>, records: &mut Records,
) -> Result<Option<Route>> {
    if records.count() == 0 {
        return Ok(None);
    }
    let scratch = scope.scratch().cast::<u64>();
    // SAFETY: the caller's promise, and earlier users of the scratch memory run first.
    let route = unsafe {
        for (index, words) in records.words().chunks(PROMPT_WORDS).enumerate() {
            send(scope, words, scratch.wrapping_add(index * PROMPT_WORDS))?;
        }
        run_at(scope, records, scratch.cast(), records.count())?
    };
    records.clear();
    Ok(Some(route))
}

/// # Safety
///
/// At `list` lie that many records of `kind`: disjoint pieces of valid, enlisted products.
unsafe fn run_at(
    scope: &mut Scope<'_, '_>, kind: &Records, list: *mut u8, count: usize,
) -> Result<Route> {
    // SAFETY: the caller's promise.
    unsafe { Pieces::new(kind.encoding(), kind.largest_side()).run(scope, &kind.at(list), count) }
}

/// New device memory that holds all the `lists` of words.
fn send_all<'a>(
    scope: &mut Scope<'_, '_>, mut lists: impl Iterator<Item = &'a [u64]> + Clone,
) -> Result<Allocation> {
    let memory = scope.temporary(lists.clone().map(size_of_val).sum())?;
    lists.try_fold(memory.start::<u64>().as_ptr(), |place, words| {
        // SAFETY: the memory is new, and has room for all the words.
        unsafe { send(scope, words, place) }.map(|()| place.wrapping_add(words.len()))
    })?;
    Ok(memory)
}
