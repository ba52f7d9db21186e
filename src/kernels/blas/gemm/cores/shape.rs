//! All that a kernel for the matrix cores depends on.

use crate::ScalarType;
use crate::backend::ops::{Conjugate, Diag, Gemm, Matrices, Symmetry, Uplo};
use crate::kernels::blas::gemm::staging::{ACCESS_BYTES, Lines, common_width};

/// The depths of one instruction.
pub const STEP: usize = 4;
/// The rows or columns that a sub-group's lanes take one each of.
pub const STRIP: usize = 8;
/// Extents from here on are all planned alike.
pub const LARGE: usize = 512;

/// The rows and columns of a unit, which is what one instruction's sums cover. The parts of a
/// complex number take a row each.
pub fn unit(ty: ScalarType) -> [usize; 2] {
    [if ty.is_complex() { STRIP } else { 2 * STRIP }, STRIP]
}

/// Which matrix, if any, is only a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    General,
    /// Only this triangle of C is wanted.
    Update(Uplo),
    /// A is zero outside this triangle.
    Triangular(Uplo, Diag),
    /// What lies above A's diagonal is the mirror image of what lies below.
    Mirrored(Symmetry),
}

impl Form {
    /// The triangle of C that is wanted, if not all of it.
    pub fn output(self) -> Option<Uplo> {
        if let Self::Update(uplo) = self { Some(uplo) } else { None }
    }

    /// The triangle of A that is not zero, if not all of it.
    pub fn input(self) -> Option<Uplo> {
        if let Self::Triangular(uplo, _) = self { Some(uplo) } else { None }
    }

    pub fn is_unit(self) -> bool {
        matches!(self, Self::Triangular(_, Diag::Unit))
    }

    pub fn symmetry(self) -> Option<Symmetry> {
        if let Self::Mirrored(symmetry) = self { Some(symmetry) } else { None }
    }
}

/// How closely a kernel suits its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fit {
    /// Its blocks are made for the extents.
    Exact,
    /// It has blocks of a few sizes only.
    Rough,
    /// It also takes any strides, so that a few kernels serve all small jobs.
    Loose,
}

/// How A, or the transpose of B, lies in global memory. The kernel learns what is `None` at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub along: Option<Lines>,
    pub conjugate: Option<Conjugate>,
    /// The most elements that one aligned access may take.
    pub width: usize,
}

impl Source {
    const ANY: Self = Self { along: None, conjugate: None, width: 1 };

    #[inline]
    fn of(matrices: Matrices, extents: [usize; 2], size: usize, fit: Fit) -> Option<Self> {
        let along = lines_of(matrices, extents)?;
        let (line, ld) = match along {
            Lines::Columns => (extents[0], matrices.col_stride),
            Lines::Rows => (extents[1], matrices.row_stride),
        };
        let steps = [ld, matrices.batch_stride].map(isize::unsigned_abs);
        let lengths = steps.into_iter().chain([line, matrices.origin.addr() / size]);
        let width = common_width(ACCESS_BYTES / size, lengths);
        let width = if fit == Fit::Exact || width * size == ACCESS_BYTES { width } else { 1 };
        Some(Self {
            along: Some(along),
            conjugate: (fit == Fit::Exact).then_some(matrices.conjugate),
            width,
        })
    }

    /// The same for the transpose of a square matrix.
    pub fn transposed(self) -> Self {
        let along = self
            .along
            .map(|along| if along == Lines::Columns { Lines::Rows } else { Lines::Columns });
        Self { along, ..self }
    }
}

#[inline]
fn lines_of(matrices: Matrices, [rows, cols]: [usize; 2]) -> Option<Lines> {
    match (matrices.row_stride, matrices.col_stride) {
        (1, _) => Some(Lines::Columns),
        (_, 1) => Some(Lines::Rows),
        _ if rows == 1 => Some(Lines::Columns),
        _ => (cols == 1).then_some(Lines::Rows),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub ty: ScalarType,
    pub form: Form,
    pub fit: Fit,
    /// The m, n and k, rounded up to units and steps. Unless the fit is exact, those of a block.
    pub extents: [usize; 3],
    pub sources: [Source; 2],
    pub c_along: Option<Lines>,
    /// Whether B is the transpose of A, in the same memory.
    pub is_gram: bool,
}

impl Shape {
    /// The shape whose blocks have these `extents`, for any strides.
    #[inline]
    pub fn loose(ty: ScalarType, form: Form, extents: [usize; 3]) -> Self {
        let (fit, sources) = (Fit::Loose, [Source::ANY; 2]);
        Self { ty, form, fit, extents, sources, c_along: None, is_gram: false }
    }

    /// `None` unless the extents can be counted in 30 bits. The fit is loose unless the operands
    /// lie in lines.
    #[inline]
    pub fn of(op: &Gemm, form: Form, fit: Fit) -> Option<Self> {
        let fitted = if fit == Fit::Loose { None } else { Self::in_lines(op, form, fit) };
        let loose = || Self::loose(op.ty, form, usual_block(op, form, Fit::Loose));
        (op.k > 0 && op.m.max(op.n).max(op.k) < 1 << 30).then(|| fitted.unwrap_or_else(loose))
    }

    fn in_lines(op: &Gemm, form: Form, fit: Fit) -> Option<Self> {
        let &Gemm { ty, m, n, k, .. } = op;
        let a = Source::of(op.a, [m, k], ty.size(), fit)?;
        let b = Source::of(op.b.transposed(), [n, k], ty.size(), fit)?;
        let extents = match fit {
            Fit::Exact => [(m, unit(ty)[0]), (n, STRIP), (k, STEP)]
                .map(|(extent, step)| extent.min(LARGE).next_multiple_of(step)),
            _ => usual_block(op, form, fit),
        };
        Some(Self {
            ty,
            form,
            fit,
            extents,
            sources: [a, b],
            c_along: Some(lines_of(op.c, [m, n])?),
            is_gram: fit == Fit::Exact && op.is_gram(),
        })
    }
}

/// The rows of the tallest block. A triangle up to this order can be applied in place.
pub const TALLEST: usize = 128;

#[inline]
fn usual_block(op: &Gemm, form: Form, fit: Fit) -> [usize; 3] {
    let class = |extent: usize, least, most| extent.next_power_of_two().clamp(least, most);
    let depth = (128 / op.ty.size()).max(16);
    match (form, fit) {
        (Form::Triangular(..), _) => [class(op.m, 32, TALLEST), class(op.n, 16, 32), depth],
        (_, Fit::Loose) => [32, 32, depth],
        _ => [
            class(op.m, 32, 64),
            class(op.n, STRIP, if op.ty.is_complex() { 32 } else { 64 }),
            depth,
        ],
    }
}
