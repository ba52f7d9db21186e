//! The slices of a group's members.

use crate::blas::args::Call;
use crate::blas::{GemmGroup, MultipliesInto};
use crate::{Element, Error, Result, Scalar, Scope, Slice, SliceMut};

/// A group of any routine.
pub(crate) trait Counted {
    /// How many outputs it has.
    fn count(&self) -> usize;
}

macro_rules! counted {
    ($($group:ident.$output:ident),*) => {$(
        impl<T: Scalar> Counted for crate::blas::$group<'_, '_, T> {
            fn count(&self) -> usize {
                self.$output.len()
            }
        }
    )*};
}

counted!(AxpyGroup.y, CopyGroup.y, DgmmGroup.c, OmatcopyGroup.b, ImatcopyGroup.ab);
counted!(GemvGroup.y, SyrkGroup.c, TrsmGroup.b);

impl<T: MultipliesInto<U>, U: Element> Counted for GemmGroup<'_, '_, T, U> {
    fn count(&self) -> usize {
        self.c.len()
    }
}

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
}

#[cold]
fn miscounted(
    call: Call, (input, len): (&'static str, usize), (output, count): (&str, usize),
) -> Error {
    call.invalid(input, format!("has {len} members, but `{output}` has {count}"))
}
