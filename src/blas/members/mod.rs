//! The members of a grouped call: checks them, and gathers what is to run.
//!
//! Members that are evenly spaced in their buffers are a strided batch, and run as one. That spares
//! the host a record for each, and gives them the kernels that are made for a shape.

mod lists;
mod survey;

pub(crate) use lists::{Counted, Lists, Operands};

use super::args::Call;
use super::routing::{KernelWork, VendorWork, dispatch};
use crate::backend::ops::{Group, Groupable};
use crate::{Element, HostTask, Result, Route, Routing, Scope};
use std::ops::Range;
use survey::{Source, Survey};

/// Beside other groups, the records of fewer members cost about as much as a launch of their own.
const LEAST_BATCH: usize = 1024;
/// Each batch may compile a kernel for its shape, so a call of more groups than this has none.
pub(crate) const MOST_GROUPS: usize = 8;

/// The work of one member of a group, or of a batch of them.
pub(crate) trait Work: Copy {
    type Member: Groupable;

    /// The form in which a group holds it.
    fn as_member(&self) -> Option<Self::Member>;
}

impl<Op: Groupable> Work for Op {
    type Member = Self;

    #[inline(always)]
    fn as_member(&self) -> Option<Self> {
        Some(*self)
    }
}

/// Checks and enlists the operands and describes their work, if there is any.
pub(crate) trait Describe<'env, Op, T, U, const N: usize>:
    Fn(&mut Scope<'_, 'env>, Call, Operands<'env, T, U, N>) -> Result<Option<Op>>
{
}

impl<'env, Op, T, U, const N: usize, F> Describe<'env, Op, T, U, N> for F where
    F: Fn(&mut Scope<'_, 'env>, Call, Operands<'env, T, U, N>) -> Result<Option<Op>>
{
}

/// The problems of a grouped call.
pub(crate) struct Members<Op: Work> {
    /// The fewest members that are better off as a batch.
    pub least_batch: usize,
    batches: Vec<Op>,
    origins: Vec<<Op::Member as Groupable>::Origins>,
    /// What the members of each other group share, and where their origins are.
    shapes: Vec<(Op::Member, Range<usize>)>,
    /// What those of the current group share.
    shared: Option<Op::Member>,
}

impl<Op: Work> Members<Op> {
    /// The problems that `describe` finds in each group, unless it refuses any.
    #[inline(always)]
    pub fn of<'env, G: Counted>(
        scope: &mut Scope<'_, 'env>, groups: &'env mut [G],
        mut describe: impl FnMut(&mut Scope<'_, 'env>, &'env mut G, &mut Self) -> Result<()>,
    ) -> Result<Self> {
        let (count, batches, origins, shapes) = (groups.len(), Vec::new(), Vec::new(), Vec::new());
        let least_batch = match count {
            1 => 1,
            ..=MOST_GROUPS => LEAST_BATCH,
            _ => usize::MAX,
        };
        let mut members = Self { least_batch, batches, origins, shapes, shared: None };
        let mut rest = groups;
        while let Some(group) = rest.split_off_first_mut() {
            let (index, first) = (count - 1 - rest.len(), members.origins.len());
            if let Err(error) = describe(scope, group, &mut members) {
                return Err(error.within(format_args!("group {index}")));
            }
            if members.origins.len() > first {
                let own = first..members.origins.len();
                if first == 0 {
                    // A list that grew by steps would touch fresh pages in every call.
                    members.origins.reserve_exact(rest.iter().map(G::count).sum());
                    members.shapes.reserve_exact(1 + rest.len());
                }
                members.shapes.extend(members.shared.take().map(|op| (op, own)));
            }
        }
        Ok(members)
    }

    /// Adds a problem, which differs from the rest of its group in its origins alone.
    #[inline(always)]
    pub fn push(&mut self, op: Op::Member) {
        self.origins.push(op.origins());
        self.shared.get_or_insert(op);
    }

    /// Adds a group, as a batch if it is one.
    #[inline(always)]
    pub fn add<'env, T: Element, U: Element, const N: usize>(
        &mut self, scope: &mut Scope<'_, 'env>, call: Call, lists: Lists<'env, '_, T, U, N>,
        describe: impl Describe<'env, Op, T, U, N>,
    ) -> Result<()> {
        lists.check_counts(call)?;
        if lists.count() >= self.least_batch.min(3)
            // SAFETY: the lists are given up if it adds them.
            && unsafe { self.add_at_once(scope, call, &lists, &describe)? }
        {
            return Ok(());
        }
        // Here a member that is at fault gives the error in its own terms.
        for operands in lists.each() {
            if let Some(op) = describe(scope, call, operands)?.and_then(|op| op.as_member()) {
                self.push(op);
            }
        }
        Ok(())
    }

    /// Adds a group by one description, if that is valid. One for each member would take many times
    /// as long as the device does over a tiny one.
    ///
    /// # Safety
    ///
    /// The lists agree in a length that is not zero, and are given up if they are added.
    #[inline(never)]
    unsafe fn add_at_once<'env, T: Element, U: Element, const N: usize>(
        &mut self, scope: &mut Scope<'_, 'env>, call: Call, lists: &Lists<'env, '_, T, U, N>,
        describe: &impl Describe<'env, Op, T, U, N>,
    ) -> Result<bool> {
        // SAFETY: the caller's promise.
        let survey = unsafe { Survey::of(lists) };
        if lists.count() >= self.least_batch
            && let Some(operands) = survey.as_batch().filter(|_| takes_any_batch(scope))
            && let Ok(batch) = describe(scope, call.batched(lists.count()), operands)
        {
            self.batches.extend(batch);
            return Ok(true);
        }
        let op = describe(scope, call, survey.stand_ins()).ok().flatten();
        let Some(op) = op.and_then(|op| op.as_member()) else { return Ok(false) };
        let mut sources = [Source::default(); 3];
        for (source, &origin) in sources.iter_mut().zip(op.origins().as_ref()) {
            let Some(found) = survey.source_of(origin) else { return Ok(false) };
            *source = found;
        }
        survey.enlist_others(scope, call)?;
        let first = self.origins.len();
        survey.list_origins(sources, &mut self.origins);
        self.shared = Some(op.at(self.origins[first]));
        Ok(true)
    }

    /// Runs each batch, and then the other groups if there are any.
    pub fn run(
        self, scope: &mut Scope<'_, '_>, call: Call,
        run_batch: impl Fn(&mut Scope<'_, '_>, &Op) -> Result<()>,
        run_groups: impl FnOnce(&mut Scope<'_, '_>, &[Group<'_, Op::Member>]) -> Result<()>,
    ) -> Result<()> {
        if self.is_empty() {
            scope.report(call.routine, Route::Nothing);
        }
        self.batches.iter().try_for_each(|op| run_batch(scope, op))?;
        let group =
            |(op, range): (Op::Member, Range<usize>)| Group { op, origins: &self.origins[range] };
        let groups: Vec<_> = self.shapes.into_iter().map(group).collect();
        if groups.is_empty() { Ok(()) } else { run_groups(scope, &groups) }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty() && self.shapes.is_empty()
    }
}

/// Whether no batch can be declined, which would fail the call after another group was written.
fn takes_any_batch(scope: &Scope<'_, '_>) -> bool {
    scope.device().info().borrows_host_memory
        || (scope.routing() != Routing::PreferVendor && scope.device().compiler().is_ok())
}

/// Runs the problems that `describe` finds in each group, unless it refuses any.
///
/// # Safety
///
/// Each problem is valid, writes nothing that another uses, and `describe` enlists all its memory.
pub(crate) unsafe fn submit_grouped<'env, G: Counted, Op: Work + VendorWork + KernelWork>(
    queue: &mut impl HostTask, call: Call, groups: &'env mut [G],
    describe: impl Fn(&mut Scope<'_, 'env>, &'env mut G, &mut Members<Op>) -> Result<()>,
) -> Result<()>
where
    for<'g> [Group<'g, Op::Member>]: VendorWork + KernelWork,
{
    queue.host_task(|scope| {
        let scope = &mut scope.erased();
        // SAFETY: the caller's promise.
        Members::of(scope, groups, describe)?.run(
            scope,
            call,
            |scope, batch| unsafe { dispatch(scope, call.routine, batch) },
            |scope, groups| unsafe { dispatch(scope, call.routine, groups) },
        )
    })
}
