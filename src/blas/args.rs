//! Turns BLAS arguments into checked views, and views into a task's descriptors.
//!
//! This is the only code that knows about layouts: a row-major matrix is a view whose strides are
//! the other way round. It is inlined by force, because known strides then fold most checks away.

mod stored;

pub(crate) use stored::Matrix;

use super::{Coefficient, Scaling, Transpose};
use crate::backend::ops::{Factor, Matrices};
use crate::{Element, Error, Geometry, Result, Scalar, ScalarType, Scope};
use crate::{Slice, SliceMut, View, ViewMut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    ColumnMajor,
    RowMajor,
}

/// What a routine's signature calls an operand and its strides.
pub(crate) struct Names {
    operand: &'static str,
    step: &'static str,
    stride: &'static str,
}

pub(crate) const A: &Names = &Names { operand: "a", step: "lda", stride: "stride_a" };
pub(crate) const B: &Names = &Names { operand: "b", step: "ldb", stride: "stride_b" };
pub(crate) const C: &Names = &Names { operand: "c", step: "ldc", stride: "stride_c" };
pub(crate) const X: &Names = &Names { operand: "x", step: "incx", stride: "stride_x" };
pub(crate) const Y: &Names = &Names { operand: "y", step: "incy", stride: "stride_y" };
pub(crate) const AB_READ: &Names = &Names { operand: "ab", step: "lda", stride: "stride" };
pub(crate) const AB_WRITTEN: &Names = &Names { step: "ldb", ..*AB_READ };
pub(crate) const PARAM: &Names = &Names { operand: "param", step: "", stride: "" };

/// A checked view, with the name that errors give it.
#[derive(Clone, Copy)]
pub(crate) struct Arg<V> {
    pub name: &'static str,
    pub view: V,
}

pub(crate) type Input<'a, T> = Arg<View<'a, T>>;
pub(crate) type Output<'a, T> = Arg<ViewMut<'a, T>>;

/// One call of a routine.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    pub routine: &'static str,
    pub layout: Layout,
    pub batch: usize,
}

impl Call {
    #[inline(always)]
    pub fn new(routine: &'static str, layout: Layout) -> Self {
        Self { routine, layout, batch: 1 }
    }

    #[inline(always)]
    pub fn batched(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    #[cold]
    pub fn invalid(self, argument: &'static str, problem: impl Into<String>) -> Error {
        Error::argument(self.routine, argument, problem)
    }

    /// op(A), which is `rows × cols`.
    #[inline(always)]
    pub fn input<'a, T: Element>(
        &self, names: &Names, slice: impl Into<Slice<'a, T>>, transpose: Transpose,
        (rows, cols): (usize, usize), ld: usize, stride: usize,
    ) -> Result<Input<'a, T>> {
        let geometry = match transpose {
            Transpose::No => self.geometry(names, (rows, cols), ld, stride)?,
            _ => self.geometry(names, (cols, rows), ld, stride)?.transposed(),
        };
        let view = View::new(slice, geometry).map_err(|error| self.blame(error, names))?;
        let view = if transpose == Transpose::Conj { view.conjugated_if_complex() } else { view };
        Ok(Arg { name: names.operand, view })
    }

    #[inline(always)]
    pub fn output<'a, T: Element>(
        &self, names: &Names, slice: impl Into<SliceMut<'a, T>>, extents: (usize, usize),
        ld: usize, stride: usize,
    ) -> Result<Output<'a, T>> {
        let geometry = self.geometry(names, extents, ld, stride)?;
        let view = ViewMut::new(slice, geometry).map_err(|error| self.blame(error, names))?;
        Ok(Arg { name: names.operand, view })
    }

    /// A vector of `n` elements, as one column. An increment of zero repeats one element.
    #[inline(always)]
    pub fn input_vector<'a, T: Element>(
        &self, names: &Names, slice: impl Into<Slice<'a, T>>, n: usize, inc: isize, stride: usize,
    ) -> Result<Input<'a, T>> {
        let view = View::new(slice, self.column(n, inc, stride));
        Ok(Arg { name: names.operand, view: view.map_err(|error| self.blame(error, names))? })
    }

    #[inline(always)]
    pub fn output_vector<'a, T: Element>(
        &self, names: &Names, slice: impl Into<SliceMut<'a, T>>, n: usize, inc: isize,
        stride: usize,
    ) -> Result<Output<'a, T>> {
        if inc == 0 && n > 1 {
            return Err(self.invalid(names.step, "is 0, which makes the output overlap itself"));
        }
        let view = ViewMut::new(slice, self.column(n, inc, stride));
        Ok(Arg { name: names.operand, view: view.map_err(|error| self.blame(error, names))? })
    }

    /// op(A), where A has `extents` and its lines have their elements `step` apart.
    pub fn spread_input<'a, T: Scalar>(
        &self, names: &Names, slice: impl Into<Slice<'a, T>>, transpose: Transpose,
        extents: (usize, usize), ld: usize, step: usize,
    ) -> Result<Input<'a, T>> {
        let view = View::new(slice, self.spread(extents, ld, step));
        let view = view.map_err(|error| self.blame(error, names))?;
        let view = match transpose {
            Transpose::No => view,
            Transpose::Yes => view.transposed(),
            Transpose::Conj => view.transposed().conjugated(),
        };
        Ok(Arg { name: names.operand, view })
    }

    /// An output whose lines have their elements `step` apart.
    pub fn spread_output<'a, T: Element>(
        &self, names: &Names, slice: impl Into<SliceMut<'a, T>>, extents: (usize, usize),
        ld: usize, step: usize,
    ) -> Result<Output<'a, T>> {
        let at_fault =
            Names { stride: if step == 0 { names.stride } else { names.step }, ..*names };
        let view = ViewMut::new(slice, self.spread(extents, ld, step));
        Ok(Arg { name: names.operand, view: view.map_err(|error| self.blame(error, &at_fault))? })
    }

    fn spread(&self, (rows, cols): (usize, usize), ld: usize, step: usize) -> Geometry {
        let (row_stride, col_stride) = match self.layout {
            Layout::ColumnMajor => (signed(step), signed(ld)),
            Layout::RowMajor => (signed(ld), signed(step)),
        };
        Geometry { rows, cols, batch: 1, row_stride, col_stride, batch_stride: 0 }
    }

    /// Checks that an input that is the output has its leading dimension and stride.
    #[inline(always)]
    pub fn check_same_place(
        &self, input: &Names, [ld, stride]: [usize; 2], output: &Names, wanted: [usize; 2],
    ) -> Result<()> {
        let differs = |name, given, other, wanted| {
            Err(self.invalid(name, format!("is {given}, but must equal `{other}`, {wanted}")))
        };
        match () {
            () if ld != wanted[0] => differs(input.step, ld, output.step, wanted[0]),
            () if stride != wanted[1] && self.batch > 1 => {
                differs(input.stride, stride, output.stride, wanted[1])
            }
            () => Ok(()),
        }
    }

    #[inline(always)]
    fn column(&self, n: usize, inc: isize, stride: usize) -> Geometry {
        Geometry {
            rows: n,
            cols: 1,
            batch: self.batch,
            row_stride: inc,
            col_stride: 0,
            batch_stride: signed(stride),
        }
    }

    #[inline(always)]
    fn geometry(
        &self, names: &Names, (rows, cols): (usize, usize), ld: usize, stride: usize,
    ) -> Result<Geometry> {
        let (line, lines) = match self.layout {
            Layout::ColumnMajor => (rows, cols),
            Layout::RowMajor => (cols, rows),
        };
        if ld < line && lines > 1 {
            return Err(self.invalid(names.step, format!("is {ld}, but must be at least {line}")));
        }
        let geometry = Geometry {
            rows: line,
            cols: lines,
            batch: self.batch,
            row_stride: 1,
            col_stride: signed(ld),
            batch_stride: signed(stride),
        };
        Ok(match self.layout {
            Layout::ColumnMajor => geometry,
            Layout::RowMajor => geometry.transposed(),
        })
    }

    #[cold]
    fn blame(self, error: Error, names: &Names) -> Error {
        match error {
            // One matrix cannot overlap itself once its leading dimension has passed.
            Error::InvalidArgument { argument: "geometry", .. } => {
                error.blame(self.routine, names.stride)
            }
            _ => error.blame(self.routine, names.operand),
        }
    }

    /// Enlists an input with the task.
    #[inline(always)]
    pub fn read<'env, T: Element>(
        &self, scope: &mut Scope<'_, 'env>, input: Input<'env, T>,
    ) -> Result<Matrices> {
        scope.read(input.view).map_err(|error| error.blame(self.routine, input.name))?;
        Ok(input.view.describe())
    }

    /// Enlists an output with the task.
    #[inline(always)]
    pub fn write<'env, T: Element>(
        &self, scope: &mut Scope<'_, 'env>, output: Output<'env, T>,
    ) -> Result<Matrices> {
        let matrices = output.view.as_view().describe();
        scope.write(output.view).map_err(|error| error.blame(self.routine, output.name))?;
        Ok(matrices)
    }

    /// Enlists the first `len` elements of an output that is a few single numbers.
    #[inline(always)]
    pub fn cells<'env, T: Element>(
        &self, scope: &mut Scope<'_, 'env>, name: &'static str, slice: SliceMut<'env, T>,
        len: usize,
    ) -> Result<*mut u8> {
        let given = slice.len();
        let address = scope.write(slice).map_err(|error| error.blame(self.routine, name))?;
        if given < len {
            return Err(self.invalid(name, format!("has {given} elements, but needs {len}")));
        }
        Ok(address.as_ptr().cast())
    }

    /// Enlists a coefficient that may be real, and gives its type.
    #[inline(always)]
    pub fn scaling<'env, T: Scalar>(
        &self, scope: &mut Scope<'_, 'env>, name: &'static str, scaling: Scaling<'env, T>,
    ) -> Result<(Factor, ScalarType)> {
        Ok(match scaling {
            Scaling::Same(factor) => (self.factor(scope, name, factor)?, T::TYPE),
            Scaling::Real(factor) => (self.factor(scope, name, factor)?, T::TYPE.real()),
        })
    }

    /// Enlists a coefficient with the task.
    #[inline(always)]
    pub fn factor<'env, T: Scalar>(
        &self, scope: &mut Scope<'_, 'env>, name: &'static str, coefficient: Coefficient<'env, T>,
    ) -> Result<Factor> {
        match coefficient {
            Coefficient::Value(value) => Ok(Factor::Host(value.widen())),
            Coefficient::Stored(slice) => {
                let address = scope.read(slice).map_err(|error| error.blame(self.routine, name))?;
                if slice.is_empty() {
                    return Err(self.invalid(name, "has no elements, but needs 1"));
                }
                Ok(Factor::Device(address.as_ptr().cast()))
            }
        }
    }
}

/// A stride that saturates still overruns any slice, so a view refuses it if it is stepped along.
#[inline(always)]
fn signed(stride: usize) -> isize {
    isize::try_from(stride).unwrap_or(isize::MAX)
}
