//! Many products in one launch, with a record for each.

use super::encoding::Encoding;
use super::load::{Load, is_tiny};
use super::pieces::Pieces;
use super::records::Records;
use crate::backend::ops::{Gemm, Group, Groupable};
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
    encoding: Encoding,
    routing: Routing,
    pub(super) load: Load,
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
            encoding,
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
            && (self.load.prefers_kernel(self.encoding, op, count, &[op.origins()])
                || self.routing == Routing::PreferKernels)
            && self.is_open(scope);
        if is_taken { self.add(scope, op) } else { Ok(false) }
    }

    /// Takes the members, unless a record cannot describe them.
    pub(super) fn add_group(
        &mut self, scope: &mut Scope<'_, '_>, group: &Group<'_, Gemm>,
    ) -> Result<bool> {
        group.problems().try_fold(true, |is_taken, op| Ok(is_taken && self.add(scope, &op)?))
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
        let scratch = scope.scratch();
        if size_of_val(self.records.words()) > scratch.len() {
            self.send_part(scope)?;
        }
        let pieces = Pieces::new(self.encoding, self.records.largest_side());
        let run = |scope: &mut Scope<'_, '_>, list: *mut u8, count: usize| {
            // SAFETY: the list holds that many disjoint pieces of valid products.
            unsafe { pieces.run(scope, &self.records.at(list), count).map(Some) }
        };
        let mut route = None;
        for (memory, count) in &self.sent {
            route = run(scope, memory.start().as_ptr(), *count)?;
        }
        if self.records.count() > 0 {
            let places =
                (0..).map(|index| scratch.cast::<u64>().wrapping_add(index * PROMPT_WORDS));
            for (words, place) in self.records.words().chunks(PROMPT_WORDS).zip(places) {
                // SAFETY: the records fit in the scratch memory, and earlier users of it run first.
                unsafe { send(scope, words, place)? };
            }
            route = run(scope, scratch.cast(), self.records.count())?;
        }
        Ok(route)
    }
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
