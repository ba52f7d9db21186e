//! The slices of a group's members, and what can be learnt from where they lie.

use crate::blas::args::Call;
use crate::runtime::slice::Owner;
use crate::{Element, Error, Result, Scope, Slice, SliceMut};
use smallvec::SmallVec;

/// A group's inputs and output, each with its name and a slice for each member.
pub(crate) struct Lists<'env, 'a, T, U, const N: usize> {
    pub inputs: [(&'static str, &'env [Slice<'a, T>]); N],
    pub output: (&'static str, &'env mut [SliceMut<'a, U>]),
}

/// The inputs and output of one member or of a batch, each with its batch stride.
pub(crate) type Operands<'a, T, U, const N: usize> =
    ([(Slice<'a, T>, usize); N], (SliceMut<'a, U>, usize));

impl<'env, T: Element, U: Element, const N: usize> Lists<'env, '_, T, U, N> {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.output.1.len()
    }

    /// Checks that there are as many of each input as there are outputs.
    #[inline(always)]
    pub fn check_counts(&self, call: Call) -> Result<()> {
        let (output, count) = (self.output.0, self.count());
        for (name, list) in &self.inputs {
            if list.len() != count {
                return Err(miscounted(call, (name, list.len()), (output, count)));
            }
        }
        Ok(())
    }

    /// The operands of each member. The counts agree.
    #[inline(always)]
    pub fn each(self) -> impl Iterator<Item = Operands<'env, T, U, N>> {
        self.output.1.iter_mut().enumerate().map(move |(index, output)| {
            (std::array::from_fn(|input| (self.inputs[input].1[index], 0)), (output.into(), 0))
        })
    }

    /// Enlists each member, and calls `visit` with the starts of its inputs and of its output.
    #[inline(always)]
    pub fn enlist_each(
        self, scope: &mut Scope<'_, 'env>, call: Call,
        mut visit: impl FnMut(&mut Scope<'_, 'env>, [*mut u8; N], *mut u8) -> Result<()>,
    ) -> Result<()> {
        let blame = |name: &'static str| move |error: Error| error.blame(call.routine, name);
        for (index, output) in self.output.1.iter_mut().enumerate() {
            let mut starts = [std::ptr::null_mut(); N];
            for (input, start) in starts.iter_mut().enumerate() {
                let (name, list) = &self.inputs[input];
                *start = scope.read(list[index]).map_err(blame(name))?.as_ptr().cast_mut().cast();
            }
            let output = scope.write(output).map_err(blame(self.output.0))?.as_ptr().cast();
            visit(scope, starts, output)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn slices(&self) -> Slices<'_, 'env, T, U, N> {
        Slices { inputs: std::array::from_fn(|input| self.inputs[input].1), outputs: self.output.1 }
    }
}

/// The slices of [`Lists`], to look at.
#[derive(Clone, Copy)]
pub(crate) struct Slices<'l, 'env, T, U, const N: usize> {
    pub inputs: [&'l [Slice<'env, T>]; N],
    pub outputs: &'l [SliceMut<'env, U>],
}

impl<'env, T: Element, U: Element, const N: usize> Slices<'_, 'env, T, U, N> {
    #[inline(always)]
    pub fn counts_agree(self) -> bool {
        self.inputs.iter().all(|list| list.len() == self.outputs.len())
    }

    /// The first member, with each slice cut to the shortest of its list. What fits it fits all.
    ///
    /// # Safety
    ///
    /// The outputs are borrowed exclusively for `'env`, and the result takes the first's place.
    pub unsafe fn tightest(self) -> Option<Operands<'env, T, U, N>> {
        fn cut<'a, T: Element>(
            mut list: impl Iterator<Item = Slice<'a, T>>,
        ) -> Option<(Slice<'a, T>, usize)> {
            let first = list.next()?;
            Some((first.slice(..list.fold(first.len(), |least, next| least.min(next.len()))), 0))
        }
        // SAFETY: the caller's promise.
        unsafe {
            self.merged(
                |list| cut(list.iter().copied()),
                |list| cut(list.iter().map(|slice| slice.0)),
            )
        }
    }

    /// Whether each list is evenly spaced in one buffer.
    #[cfg(feature = "kernels")]
    pub fn is_batch(self) -> bool {
        // SAFETY: nothing is reached through it.
        unsafe { self.as_batch() }.is_some()
    }

    /// The members as a strided batch, if each list is evenly spaced in one buffer.
    ///
    /// # Safety
    ///
    /// The outputs are borrowed exclusively for `'env`. Only that batch is reached through the
    /// result, and it takes the place of the members.
    pub unsafe fn as_batch(self) -> Option<Operands<'env, T, U, N>> {
        self.counts_agree().then_some(())?;
        // SAFETY: the caller's promise, and a batch that fits the spans lies within the members.
        unsafe {
            self.merged(
                |list| span_of(list.iter().copied()),
                |list| span_of(list.iter().map(|slice| slice.0)),
            )
        }
    }

    /// # Safety
    ///
    /// The outputs are borrowed exclusively for `'env`. Only their elements are written through the
    /// result, and not through the lists too.
    unsafe fn merged(
        self, input: impl Fn(&[Slice<'env, T>]) -> Option<(Slice<'env, T>, usize)>,
        output: impl Fn(&[SliceMut<'env, U>]) -> Option<(Slice<'env, U>, usize)>,
    ) -> Option<Operands<'env, T, U, N>> {
        let (output, stride) = output(self.outputs)?;
        let inputs = self.inputs.into_iter().map(input);
        let inputs = inputs.collect::<Option<SmallVec<[_; 2]>>>()?;
        // SAFETY: the caller's promise.
        Some((inputs[..].try_into().ok()?, (unsafe { SliceMut::assume_unique(output) }, stride)))
    }
}

#[cold]
fn miscounted(
    call: Call, (input, len): (&'static str, usize), (output, count): (&str, usize),
) -> Error {
    call.invalid(input, format!("has {len} members, but `{output}` has {count}"))
}

/// The span and stride of two or more slices of one buffer that start a fixed stride apart.
///
/// It ends as far past the last start as the shortest slice is long. So a batch of that stride fits
/// it only if each matrix fits its own slice.
fn span_of<'a, T: Element>(
    members: impl Iterator<Item = Slice<'a, T>> + Clone,
) -> Option<(Slice<'a, T>, usize)> {
    let (first, second) = (members.clone().next()?, members.clone().nth(1)?);
    // Host slices that happen to lie so are separate borrows, and none may reach the others.
    let Owner::Device(buffer) = first.owner else { return None };
    let address = |slice: Slice<'_, T>| slice.start.addr().get();
    let step = address(second).checked_sub(address(first))?;
    let (mut last, mut shortest) = (address(first), first.len());
    for member in members.skip(1) {
        let is_same = matches!(member.owner, Owner::Device(other) if std::ptr::eq(other, buffer));
        if !is_same || address(member).checked_sub(last) != Some(step) {
            return None;
        }
        (last, shortest) = (address(member), shortest.min(member.len()));
    }
    let len = (last - address(first)) / size_of::<T>() + shortest;
    // SAFETY: the range ends within the last member, and only the members are reached through it.
    Some((unsafe { Slice::from_raw(first.start, len, first.owner) }, step / size_of::<T>()))
}

/// The addresses that a slice covers.
pub(super) fn addresses<T: Element>(slice: Slice<'_, T>) -> std::ops::Range<usize> {
    let start = slice.start.addr().get();
    start..start + slice.len() * size_of::<T>()
}
