//! Type-tagged descriptions of work, as back ends receive them.
//!
//! A descriptor is valid and not empty. Transposes and row major are already folded into the
//! strides, and the output is turned so that its columns are the more closely packed.

mod cholesky;
mod gemm;
mod givens;
mod level2;
mod level3;
mod map;
mod mixed;
mod pairs;
mod reduce;
mod shape;
mod stored;

pub(crate) use cholesky::PotrfStep;
pub use cholesky::{Potrf, Potrs};
pub use gemm::Gemm;
pub use givens::Givens;
pub use level2::{MatrixVector, RankUpdate, TriangularVector};
pub(crate) use level3::Step;
pub use level3::{Gemmt, Symm, Terms, Trmm};
pub use map::{Formula, Map, Rearrange};
pub use mixed::{Format, MixedGemm};
pub use pairs::{Pairs, Transform};
pub(crate) use reduce::SafeSquares;
pub use reduce::{Extreme, Reduce, Reduction};
pub(crate) use shape::BlocksBelow;
pub use shape::{Action, Diag, Side, Symmetry, Uplo};
pub(crate) use stored::{ColumnStarts, Uses};
pub use stored::{Pattern, Storage, Stored, Structure};

use crate::{Complex64, Scalar, ScalarType};

/// Whether an operand's elements are conjugated as they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conjugate {
    /// As stored. Real types always are.
    No,
    /// Conjugated.
    Yes,
}

impl Conjugate {
    /// The other one.
    #[inline]
    pub fn flipped(self) -> Self {
        if self == Self::No { Self::Yes } else { Self::No }
    }
}

/// A strided batch of matrices in device memory. Its extents are the operation's, and a vector is
/// one column.
///
/// Strides count elements. The stride of an axis of length 1 is zero.
#[derive(Clone, Copy, Debug)]
pub struct Matrices {
    /// Element (0, 0) of the first matrix.
    pub origin: *mut u8,
    /// From one row to the next.
    pub row_stride: isize,
    /// From one column to the next.
    pub col_stride: isize,
    /// From one matrix to the next.
    pub batch_stride: isize,
    /// How elements are read.
    pub conjugate: Conjugate,
}

// SAFETY: this is only an address; whoever reads through it answers for that.
unsafe impl Send for Matrices {}
// SAFETY: as above.
unsafe impl Sync for Matrices {}

impl Matrices {
    /// The same memory with rows and columns exchanged.
    #[inline]
    pub fn transposed(self) -> Self {
        Self { row_stride: self.col_stride, col_stride: self.row_stride, ..self }
    }

    /// Whether the rows are more closely packed than the columns.
    #[inline]
    pub(crate) fn is_by_rows(&self) -> bool {
        self.row_stride.abs() > self.col_stride.abs().max(1)
    }

    /// The transpose, or the conjugate transpose.
    #[inline]
    pub(crate) fn mirrored(self, symmetry: Symmetry) -> Self {
        let is_conjugate = (self.conjugate == Conjugate::Yes) != (symmetry == Symmetry::Hermitian);
        let conjugate = if is_conjugate { Conjugate::Yes } else { Conjugate::No };
        Self { conjugate, ..self.transposed() }
    }

    /// Matrices of `rows × cols` that lie by columns from `origin` on, with no gaps.
    #[inline]
    pub(crate) fn packed(origin: *mut u8, rows: usize, cols: usize) -> Self {
        let (col_stride, batch_stride) = (rows as isize, (rows * cols) as isize);
        Self { origin, row_stride: 1, col_stride, batch_stride, conjugate: Conjugate::No }
    }

    /// The part that starts at that element, for elements of type `ty`.
    #[inline]
    pub fn part(self, ty: ScalarType, matrix: usize, row: usize, col: usize) -> Self {
        self.part_of_size(ty.size(), matrix, row, col)
    }

    /// [`part`](Self::part), for elements of `size` bytes.
    #[inline]
    pub(crate) fn part_of_size(self, size: usize, matrix: usize, row: usize, col: usize) -> Self {
        let offset = matrix as isize * self.batch_stride
            + row as isize * self.row_stride
            + col as isize * self.col_stride;
        Self { origin: self.origin.wrapping_offset(offset * size as isize), ..self }
    }
}

/// A factor such as alpha or beta.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Factor {
    /// Known on the host. The operation's type holds it exactly.
    Host(Complex64),
    /// One element of the operation's type in device memory, read in stream order.
    Device(*const u8),
}

// SAFETY: this is only a value or an address; whoever reads through it answers for that.
unsafe impl Send for Factor {}
// SAFETY: as above.
unsafe impl Sync for Factor {}

impl Factor {
    /// Zero, known on the host.
    pub const ZERO: Self = Self::Host(Complex64::ZERO);
    /// One, known on the host.
    pub const ONE: Self = Self::Host(Complex64::ONE);

    /// The value, for a back end that computes in host memory.
    ///
    /// # Safety
    ///
    /// `T` is the operation's type, and the host can read the device's memory now.
    #[inline]
    pub unsafe fn get<T: Scalar>(self) -> T {
        match self {
            Self::Host(value) => T::narrow(value),
            // SAFETY: the caller's promise.
            Self::Device(address) => unsafe { address.cast::<T>().read() },
        }
    }

    /// The bytes of `value` as an element of type `ty`, padded with zeros.
    #[inline]
    pub fn encode(value: Complex64, ty: ScalarType) -> [u64; 2] {
        let single = |re: f64, im: f64| [bytemuck::cast([re as f32, im as f32]), 0];
        match ty {
            ScalarType::F32 => single(value.re, 0.0),
            ScalarType::C32 => single(value.re, value.im),
            ScalarType::F64 => [value.re.to_bits(), 0],
            ScalarType::C64 => bytemuck::cast(value),
        }
    }
}

/// An operation that has a grouped form.
pub trait Groupable: Copy {
    /// The origins of one problem's operands, inputs first.
    type Origins: Copy + Default + AsRef<[*mut u8]> + AsMut<[*mut u8]>;

    /// Where this operation's operands lie.
    fn origins(&self) -> Self::Origins;

    /// The same operation on other operands.
    fn at(&self, origins: Self::Origins) -> Self;
}

/// Problems that differ only in where their operands lie.
#[derive(Clone, Copy)]
pub struct Group<'a, Op: Groupable> {
    /// What they share: an operation on a batch of one, whose origins mean nothing.
    pub op: Op,
    /// One entry for each problem, and at least one.
    pub origins: &'a [Op::Origins],
}

impl<Op: Groupable> Group<'_, Op> {
    /// Each problem as an operation of its own.
    pub fn problems(&self) -> impl Iterator<Item = Op> {
        self.origins.iter().map(|&origins| self.op.at(origins))
    }
}
