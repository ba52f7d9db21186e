//! The members of a grouped call: checks them, and gathers what is to run.
//!
//! Members that are evenly spaced in their buffers are a strided batch, and run as one. That spares
//! the host a record for each, and gives them the kernels that are made for a shape.

mod lists;

pub(crate) use lists::{Lists, Operands, Slices};

use super::args::Call;
use super::routing::{KernelWork, VendorWork, dispatch};
use crate::backend::ops::{Group, Groupable};
use crate::{Element, HostTask, Result, Route, Routing, Scope};
use lists::addresses;
use std::ops::Range;

/// Beside other groups, the records of fewer members cost about as much as a launch of their own.
const LEAST_BATCH: usize = 1024;
/// Each batch may compile a kernel for its shape, so a call of more groups than this has none.
pub(crate) const MOST_GROUPS: usize = 8;

/// Whether `count` members are better off as a batch, in a call of that many `groups`.
#[inline(always)]
pub(crate) fn wants_batch(groups: usize, count: usize) -> bool {
    groups <= MOST_GROUPS && count >= if groups == 1 { 2 } else { LEAST_BATCH }
}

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
    /// How many the call has.
    pub groups: usize,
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
    pub fn of<'env, G>(
        scope: &mut Scope<'_, 'env>, groups: &'env mut [G],
        mut describe: impl FnMut(&mut Scope<'_, 'env>, &'env mut G, &mut Self) -> Result<()>,
    ) -> Result<Self> {
        let (count, batches, origins, shapes) = (groups.len(), Vec::new(), Vec::new(), Vec::new());
        let mut members = Self { groups: count, batches, origins, shapes, shared: None };
        for (index, group) in groups.iter_mut().enumerate() {
            let first = members.origins.len();
            if let Err(error) = describe(scope, group, &mut members) {
                return Err(error.within(format_args!("group {index}")));
            }
            if members.origins.len() > first {
                let own = first..members.origins.len();
                members.shapes.reserve(count - index);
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
        if wants_batch(self.groups, lists.count())
            // SAFETY: the lists hold that borrow, and are given up if they are a batch.
            && unsafe { self.add_batch(scope, call, lists.slices(), &describe) }
        {
            return Ok(());
        }
        self.add_each(scope, call, lists, describe)
    }

    /// Adds a group as a batch, if it is a valid one.
    ///
    /// # Safety
    ///
    /// The outputs are borrowed exclusively for `'env`, and are not added again.
    #[inline(never)]
    pub unsafe fn add_batch<'env, T: Element, U: Element, const N: usize>(
        &mut self, scope: &mut Scope<'_, 'env>, call: Call, lists: Slices<'_, 'env, T, U, N>,
        describe: &impl Describe<'env, Op, T, U, N>,
    ) -> bool {
        // SAFETY: the caller's promise, and the operands are described as that batch.
        let operands = unsafe { lists.as_batch() }.filter(|_| takes_any_batch(scope));
        let call = call.batched(lists.outputs.len());
        // After an error, the member at fault gives it again in its own terms.
        let op = operands.and_then(|operands| describe(scope, call, operands).ok());
        op.map(|op| self.batches.extend(op)).is_some()
    }

    /// Adds each member of a group.
    #[inline(always)]
    pub fn add_each<'env, T: Element, U: Element, const N: usize>(
        &mut self, scope: &mut Scope<'_, 'env>, call: Call, lists: Lists<'env, '_, T, U, N>,
        describe: impl Describe<'env, Op, T, U, N>,
    ) -> Result<()> {
        lists.check_counts(call)?;
        if lists.count() > 2
            && let Some((op, sources)) = template(scope, call, lists.slices(), &describe)
        {
            self.shared = Some(op);
            self.origins.reserve(lists.count());
            return lists.enlist_each(scope, call, |_, inputs, output| {
                let mut origins = op.origins();
                for (origin, (list, offset)) in origins.as_mut().iter_mut().zip(sources) {
                    *origin = inputs.get(list).unwrap_or(&output).wrapping_add(offset);
                }
                self.origins.push(origins);
                Ok(())
            });
        }
        for operands in lists.each() {
            if let Some(op) = describe(scope, call, operands)?.and_then(|op| op.as_member()) {
                self.push(op);
            }
        }
        Ok(())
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

/// For each origin of an operation, the list that it lies in and how many bytes into the member.
type Sources = [(usize, usize); 3];

/// Work that is valid for every member, and where its origins lie. Describing each member would
/// take many times as long as the device does over a tiny one.
#[inline(never)]
fn template<'env, Op: Work, T: Element, U: Element, const N: usize>(
    scope: &mut Scope<'_, 'env>, call: Call, lists: Slices<'_, 'env, T, U, N>,
    describe: &impl Describe<'env, Op, T, U, N>,
) -> Option<(Op::Member, Sources)> {
    // SAFETY: these are a group's own lists, and the work is run only at its members' origins.
    let (inputs, output) = unsafe { lists.tightest() }?;
    let places = (inputs.map(|(input, _)| addresses(input)), [addresses(output.0.0)]);
    let op = describe(scope, call, (inputs, output)).ok()??.as_member()?;
    let mut sources = Sources::default();
    for (source, origin) in sources.iter_mut().zip(op.origins().as_ref()) {
        let lists = places.0.iter().chain(&places.1).enumerate();
        let mut holders = lists.filter(|(_, place)| place.contains(&origin.addr()));
        // Inputs that overlap leave it open which one an origin follows.
        let (Some((list, place)), None) = (holders.next(), holders.next()) else { return None };
        *source = (list, origin.addr() - place.start);
    }
    Some((op, sources))
}

/// Runs the problems that `describe` finds in each group, unless it refuses any.
///
/// # Safety
///
/// Each problem is valid, writes nothing that another uses, and `describe` enlists all its memory.
pub(crate) unsafe fn submit_grouped<'env, G, Op: Work + VendorWork + KernelWork>(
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
