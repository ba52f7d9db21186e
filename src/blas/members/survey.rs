//! What can be learnt from where the members of a group lie.

use super::lists::{Lists, Operands};
use crate::blas::args::Call;
use crate::runtime::slice::Owner;
use crate::{Element, Result, Scope, Slice, SliceMut};
use rayon::prelude::*;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The members that a core takes at a time, and the fewest parts that repay waking the others.
const PART: usize = 4096;
const LEAST_PARTS: usize = 6;

/// How the slices of a list lie.
#[derive(Clone, Copy)]
struct Spread {
    shortest: usize,
    /// Host slices never are: each is a borrow of its own, and may not reach the others.
    is_in_one_buffer: bool,
    is_even: bool,
}

impl Spread {
    #[inline]
    fn of<T: Element>(list: &[Slice<'_, T>], part: Range<usize>) -> Self {
        let buffer = |slice: &Slice<'_, T>| match slice.owner {
            Owner::Device(buffer) => std::ptr::from_ref(buffer).addr(),
            _ => 0,
        };
        let (home, step) = (buffer(&list[0]), step_of(list));
        let mut expected = address(&list[0]).wrapping_add(part.start.wrapping_mul(step));
        let (mut shortest, mut strays, mut misses) = (usize::MAX, 0, 0);
        for slice in &list[part] {
            shortest = shortest.min(slice.len());
            strays |= buffer(slice) ^ home;
            misses |= address(slice) ^ expected;
            expected = expected.wrapping_add(step);
        }
        let is_even = misses == 0 && step.cast_signed() >= 0;
        Self { shortest, is_in_one_buffer: home != 0 && strays == 0, is_even }
    }

    fn and(self, other: Self) -> Self {
        Self {
            shortest: self.shortest.min(other.shortest),
            is_in_one_buffer: self.is_in_one_buffer && other.is_in_one_buffer,
            is_even: self.is_even && other.is_even,
        }
    }

    /// The span and stride of an even list.
    ///
    /// It ends as far past the last start as the shortest slice is long. So a batch of that stride
    /// fits it only if each matrix fits its own slice.
    fn span<'a, T: Element>(self, list: &[Slice<'a, T>]) -> (Slice<'a, T>, usize) {
        let stride = step_of(list) / size_of::<T>();
        let len = (list.len() - 1) * stride + self.shortest;
        // SAFETY: the range ends within the last member, and only the members are reached through it.
        (unsafe { Slice::from_raw(list[0].start, len, list[0].owner) }, stride)
    }

    /// The first slice, cut to the shortest, at the [`stand_in`] address of list `number`.
    fn stand_in<'a, T: Element>(self, list: &[Slice<'a, T>], number: usize) -> Slice<'a, T> {
        let mut slice = list[0].slice(..self.shortest);
        slice.start = slice.start.with_addr(stand_in(number));
        slice
    }
}

fn address<T>(slice: &Slice<'_, T>) -> usize {
    slice.start.addr().get()
}

/// The bytes from the first slice to the second. A fall wraps around.
fn step_of<T>(list: &[Slice<'_, T>]) -> usize {
    list.get(1).map_or(0, |second| address(second).wrapping_sub(address(&list[0])))
}

/// These are far apart, so that an origin tells which list it follows even where inputs overlap.
fn stand_in(list: usize) -> NonZero<usize> {
    NonZero::<usize>::MIN.saturating_add((list + 1) * (usize::MAX / 4 + 1) - 1)
}

/// The list that an origin follows, counting the output last, and how many bytes into its members.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    list: usize,
    offset: usize,
}

/// A group that has members, and as many in each list.
pub(super) struct Survey<'l, 'env, T, U, const N: usize> {
    names: ([&'static str; N], &'static str),
    inputs: [&'l [Slice<'env, T>]; N],
    outputs: &'l [Slice<'env, U>],
    spreads: ([Spread; N], Spread),
}

impl<'l, 'env, T: Element, U: Element, const N: usize> Survey<'l, 'env, T, U, N> {
    /// # Safety
    ///
    /// If operands or origins from this are run, they take the place of `lists`.
    pub unsafe fn of(lists: &'l Lists<'env, '_, T, U, N>) -> Self {
        let names = (lists.inputs.map(|(name, _)| name), lists.output.0);
        let (inputs, outputs) =
            (lists.inputs.map(|(_, list)| list), SliceMut::peek(lists.output.1));
        let spreads = in_parts(
            outputs.len(),
            |part| (inputs.map(|list| Spread::of(list, part.clone())), Spread::of(outputs, part)),
            |one, other| (std::array::from_fn(|at| one.0[at].and(other.0[at])), one.1.and(other.1)),
        );
        Self { names, inputs, outputs, spreads }
    }

    /// The members as a strided batch, if each list is evenly spaced in one buffer.
    pub fn as_batch(&self) -> Option<Operands<'env, T, U, N>> {
        let (inputs, output) = self.spreads;
        let mut all = inputs.iter().chain([&output]);
        all.all(|spread| spread.is_in_one_buffer && spread.is_even).then(|| {
            let (span, stride) = output.span(self.outputs);
            // SAFETY: the promise of `of`, and a batch that fits the span lies within the members.
            let output = (unsafe { SliceMut::assume_unique(span) }, stride);
            (std::array::from_fn(|at| inputs[at].span(self.inputs[at])), output)
        })
    }

    /// A member to describe, but not to run. What fits it fits all.
    pub fn stand_ins(&self) -> Operands<'env, T, U, N> {
        let (inputs, output) = self.spreads;
        // SAFETY: nothing is reached through it.
        let output = unsafe { SliceMut::assume_unique(output.stand_in(self.outputs, N)) };
        (std::array::from_fn(|at| (inputs[at].stand_in(self.inputs[at], at), 0)), (output, 0))
    }

    /// Where an origin lies that was made from the [`stand_ins`](Self::stand_ins).
    pub fn source_of(&self, origin: *mut u8) -> Option<Source> {
        let inputs = self.spreads.0.iter().map(|spread| spread.shortest * size_of::<T>());
        let lengths = inputs.chain([self.spreads.1.shortest * size_of::<U>()]);
        let mut holders = lengths.enumerate().filter_map(|(list, bytes)| {
            let offset = origin.addr().wrapping_sub(stand_in(list).get());
            (offset <= bytes).then_some(Source { list, offset })
        });
        holders.next().filter(|_| holders.next().is_none())
    }

    /// Enlists what describing the [`stand_ins`](Self::stand_ins) has not.
    pub fn enlist_others(&self, scope: &mut Scope<'_, 'env>, call: Call) -> Result<()> {
        for at in (0..N).filter(|&at| !self.spreads.0[at].is_in_one_buffer) {
            let outcome = self.inputs[at].iter().try_for_each(|&input| scope.read(input).map(drop));
            outcome.map_err(|error| error.blame(call.routine, self.names.0[at]))?;
        }
        if self.spreads.1.is_in_one_buffer {
            return Ok(());
        }
        // SAFETY: the promise of `of`.
        let write = |&output| scope.write(unsafe { SliceMut::assume_unique(output) }).map(drop);
        self.outputs
            .iter()
            .try_for_each(write)
            .map_err(|error| error.blame(call.routine, self.names.1))
    }

    /// Appends the origins of each member to `all`.
    pub fn list_origins<Origins: Copy + Default + AsMut<[*mut u8]>>(
        &self, sources: [Source; 3], all: &mut Vec<Origins>,
    ) {
        let count = self.outputs.len();
        all.reserve(count);
        let room = AtomicPtr::new(all.spare_capacity_mut().as_mut_ptr());
        let fill = |part: Range<usize>| {
            // SAFETY: there is room for all the members, and the parts are disjoint.
            let slots = unsafe {
                std::slice::from_raw_parts_mut(room.load(Relaxed).add(part.start), part.len())
            };
            let inputs = self.inputs.map(|list| &list[part.clone()]);
            for (index, (slot, output)) in slots.iter_mut().zip(&self.outputs[part]).enumerate() {
                for (origin, source) in
                    slot.write(Origins::default()).as_mut().iter_mut().zip(sources)
                {
                    let start = inputs
                        .get(source.list)
                        .map_or(output.start.cast::<u8>(), |list| list[index].start.cast());
                    *origin = start.as_ptr().wrapping_add(source.offset);
                }
            }
        };
        in_parts(count, fill, |(), ()| ());
        // SAFETY: that many more are written.
        unsafe { all.set_len(all.len() + count) };
    }
}

/// Does `work` on `count` members. One core takes longer to read a tiny member's slices than the
/// device takes to compute it.
fn in_parts<R: Send>(
    count: usize, work: impl Fn(Range<usize>) -> R + Sync, merge: impl Fn(R, R) -> R + Sync,
) -> R {
    if count < LEAST_PARTS * PART {
        return work(0..count);
    }
    let parts =
        (0..count).into_par_iter().step_by(PART).map(|first| work(first..count.min(first + PART)));
    parts.reduce_with(&merge).unwrap_or_else(|| unreachable!("there are several parts"))
}
