//! A matrix in any storage, as kernels receive it.

use super::{TEAM_COLUMNS, TEAM_SIZE};
use crate::backend::ops::{Conjugate, Diag, Stored, Structure};
use crate::kernels::blas::number::{Number, conjugate_if, multiply, re};
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::group::{Group, GroupExpand, fixed_size_group, sub_group};
use crate::{ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// [`Stored`] in a kernel.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Matrix {
    /// Row 0 of column j would lie at `address + j·(slope + j·curve)`, which wraps around.
    address: u64,
    slope: u64,
    curve: u64,
    pub rows: i64,
    pub cols: i64,
    /// The least and greatest row less column among a general matrix's elements, or among a
    /// triangle's that are off its diagonal.
    pub lowest: i64,
    pub highest: i64,
    pub is_triangle: bool,
    pub is_hermitian: bool,
    pub is_unit: bool,
    pub is_conjugate: bool,
    pub is_mirror_conjugate: bool,
}

device_copy!(Matrix {
    address,
    slope,
    curve,
    rows,
    cols,
    lowest,
    highest,
    is_triangle,
    is_hermitian,
    is_unit,
    is_conjugate,
    is_mirror_conjugate
});

impl Matrix {
    #[inline]
    pub fn new(a: &Stored, ty: ScalarType) -> Self {
        let (pattern, size) = (&a.pattern, ty.size() as isize);
        let (starts, diagonals) = (pattern.column_starts(), pattern.plain_diagonals());
        let curve = starts.bend * size / 2;
        Self {
            address: a.origin.wrapping_offset(starts.first * size) as u64,
            slope: (starts.step * size + curve) as u64,
            curve: curve as u64,
            rows: pattern.rows as i64,
            cols: pattern.cols as i64,
            lowest: diagonals.start as i64,
            highest: diagonals.end as i64 - 1,
            is_triangle: pattern.structure != Structure::General,
            is_hermitian: matches!(pattern.structure, Structure::Hermitian(_)),
            is_unit: matches!(pattern.structure, Structure::Triangular(_, Diag::Unit)),
            is_conjugate: a.conjugate == Conjugate::Yes,
            is_mirror_conjugate: a.mirrored_conjugate() == Conjugate::Yes,
        }
    }
}

#[cube]
impl Matrix {
    pub fn moved_by(&self, bytes: u64) -> Matrix {
        Matrix {
            address: self.address + bytes,
            slope: self.slope,
            curve: self.curve,
            rows: self.rows,
            cols: self.cols,
            lowest: self.lowest,
            highest: self.highest,
            is_triangle: self.is_triangle,
            is_hermitian: self.is_hermitian,
            is_unit: self.is_unit,
            is_conjugate: self.is_conjugate,
            is_mirror_conjugate: self.is_mirror_conjugate,
        }
    }

    /// Where an element lies, or would if it were stored.
    pub fn address_of(&self, row: i64, col: i64) -> u64 {
        let bytes = Number::size().comptime() as u64;
        self.address + col as u64 * (self.slope + col as u64 * self.curve) + row as u64 * bytes
    }

    /// How much each jump of that many columns is longer than the last, in bytes.
    pub fn jump_growth(&self, cols: i32) -> u64 {
        (2 * cols * cols) as u64 * self.curve
    }

    pub fn stored(&self, row: i64, col: i64) -> Number {
        memory_at::<Number>(self.address_of(row, col))[0]
    }

    /// What a triangle's diagonal element adds to a product.
    pub fn diagonal_term(&self, stored: Number, x: Number) -> Number {
        let plain = multiply(conjugate_if(self.is_conjugate, stored), x);
        select(self.is_unit, x, select(self.is_hermitian, Number::new(re(stored)) * x, plain))
    }
}

/// A difference of indices, in 32 bits. One that is too far to matter stays too far.
#[cube]
pub fn nearby(difference: i64) -> i32 {
    min(max(difference, -(1i64 << 28)), 1i64 << 28) as i32
}

/// Which elements of a rectangle count, by row and column within it.
#[derive(CubeType)]
pub struct Window {
    rows: i32,
    lowest: i32,
    highest: i32,
    /// The columns that have any.
    pub first: i32,
    pub end: i32,
}

#[cube]
impl Window {
    /// Up to `rows × cols` from element (`top`, `left`) on.
    pub fn new(
        a: &Matrix, top: i64, left: i64, rows: i32, cols: i32, #[comptime] has_diagonal: bool,
    ) -> Window {
        let lowest = nearby(if has_diagonal { min(a.lowest, 0) } else { a.lowest } + left - top);
        let highest = nearby(if has_diagonal { max(a.highest, 0) } else { a.highest } + left - top);
        let (rows, cols) = (min(rows, nearby(a.rows - top)), min(cols, nearby(a.cols - left)));
        Window { rows, lowest, highest, first: max(-highest, 0), end: min(rows - lowest, cols) }
    }

    /// Whether all of a team's columns from `first` on are there, over `rows` rows.
    pub fn covers(&self, first: i32, rows: i32) -> bool {
        let last = first + comptime!(TEAM_COLUMNS as i32 - 1);
        self.holds(0i32, last) && self.holds(rows - 1, first)
    }

    pub fn holds(&self, row: i32, col: i32) -> bool {
        let end = select(col < self.end, min(col + self.highest + 1, self.rows), 0i32);
        row >= col + self.lowest && row < end
    }

    /// This work-item's `depth` rows of each of a team's columns, from column `first` on. The whole
    /// team calls this together.
    pub fn fetch(
        &self, a: &Matrix, top: i64, left: i64, first: i32, #[comptime] depth: usize,
        #[comptime] is_covered: bool,
    ) -> Array<Number> {
        let lane = UNIT_POS_X as i32 % comptime!(TEAM_SIZE as i32);
        let mut stored = Array::<Number>::new(comptime!(TEAM_COLUMNS * depth));
        #[unroll]
        for index in 0..TEAM_COLUMNS {
            let col = first + comptime!(index as i32);
            let column = a.address_of(top + lane as i64, left + col as i64);
            #[unroll]
            for step in 0..depth {
                if is_covered.runtime()
                    || self.holds(lane + comptime!((step * TEAM_SIZE) as i32), col)
                {
                    let element = memory_at::<Number>(column)[comptime!(step * TEAM_SIZE)];
                    stored[comptime!(index * depth + step)] = element;
                }
            }
        }
        // Or the compiler saves registers by putting each load off until its use.
        fixed_size_group(&sub_group(), comptime!(TEAM_SIZE as u32)).barrier();
        stored
    }
}
