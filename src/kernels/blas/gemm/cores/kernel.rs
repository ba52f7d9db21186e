//! What a work-group does: it sums its block, or a part of that sum, and updates C.

use super::plan::Plan;
use super::sums::{Terms, Tile, elements, meets};
use super::triangle;
use crate::backend::ops::{Symmetry, Uplo};
use crate::kernels::blas::gemm::merge::Update;
use crate::kernels::blas::gemm::staging::{ACCESS_BYTES, Lines};
use crate::kernels::blas::number::{Number, im, multiply_add, re, zero};
use crate::kernels::blas::operand::Operand;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::matrix_cores::Quad;
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The grid's second axis counts the parts of each sum, whose Cs are consecutive.
#[cube]
pub fn multiply(update: &Update, #[comptime] plan: Plan) {
    let product = &update.product;
    let (m, n) = (product.m as u32, product.n as u32);
    let (height, width) = comptime!((plan.left.extent as u32, plan.right.extent as u32));
    let down = (m + comptime!(height - 1)) / height;
    let (thickness, len) = comptime!(plan.line_block());
    let per_matrix = if comptime!(plan.form.output().is_some()) {
        triangle::counts(n, thickness, len).1
    } else {
        down * ((n + comptime!(width - 1)) / width)
    };
    let (matrix, block) = ((CUBE_POS_X / per_matrix) as u64, CUBE_POS_X % per_matrix);
    let (line, along) = triangle::start(block, n, thickness, len);
    let (top, left) = if comptime!(plan.form.output() == Some(Uplo::Lower)) {
        (along, line)
    } else if comptime!(plan.form.output() == Some(Uplo::Upper)) {
        (line, along)
    } else {
        (block % down * height, block / down * width)
    };
    if top < m && left < n {
        multiply_block(update, matrix, top, left, plan);
    }
}

/// Computes the block of that matrix which starts at row `top` and column `left`.
#[cube]
pub fn multiply_block(update: &Update, matrix: u64, top: u32, left: u32, #[comptime] plan: Plan) {
    let product = &update.product;
    let (m, n, k) = (product.m as u32, product.n as u32, product.k as u32);
    let tile = Tile::new(m, n, top, left, plan);
    let (a, b) = (product.a.matrix(matrix), product.b.matrix(matrix).transposed());
    let past_diagonal = min(top + comptime!(plan.left.extent as u32), k);
    let from = select(comptime!(plan.form.input() == Some(Uplo::Upper)).runtime(), top, 0u32);
    let to = select(comptime!(plan.form.input() == Some(Uplo::Lower)).runtime(), past_diagonal, k);
    let terms = own_part(Terms { a, b, from, to }, plan);

    let mut local = Shared::<[Number]>::new_aligned_slice(plan.local_len(), ACCESS_BYTES);
    let mut sums = Array::<Quad>::new(comptime!(plan.left.tile * plan.right.tile));
    if comptime!(plan.form.symmetry().is_some()) {
        let cut = min(max(past_diagonal, terms.from), terms.to);
        tile.add(&Terms { a, b, from: terms.from, to: cut }, &mut local, &mut sums, plan);
        sync_cube();
        let mut image = a.transposed();
        if comptime!(plan.form.symmetry() == Some(Symmetry::Hermitian)) {
            image.is_conjugate = !a.is_conjugate;
        }
        let above = Terms { a: image, b, from: cut, to: terms.to };
        tile.add(&above, &mut local, &mut sums, plan.mirrored());
    } else {
        tile.add(&terms, &mut local, &mut sums, plan);
    }
    let mut values = elements(&sums, plan);
    if comptime!(plan.form.input().is_some()) {
        mend(&tile, &terms, &mut values, plan);
        // C may be B.
        sync_cube();
    }
    if tile.is_wanted(plan) {
        let c = product.c.matrix(matrix * CUBE_COUNT_Y as u64 + CUBE_POS_Y as u64);
        store(update, &c, &tile, &values, plan);
    }
}

/// This work-group's share of the terms, in whole stages.
#[cube]
fn own_part(all: Terms, #[comptime] plan: Plan) -> Terms {
    let slice = comptime!(plan.depth() as u32);
    let mut share = all.to - all.from;
    if CUBE_COUNT_Y > 1 {
        share = ((share - 1) / (CUBE_COUNT_Y * slice) + 1) * slice;
    }
    let from = min(all.from + CUBE_POS_Y * share, all.to);
    Terms { a: all.a, b: all.b, from, to: min(from + share, all.to) }
}

/// Sums again each of `values` that is NaN, as the zeros beside a triangle make of an infinity in B.
#[cube]
fn mend(tile: &Tile, terms: &Terms, values: &mut Array<Number>, #[comptime] plan: Plan) {
    let (top, left) = tile.first_place();
    let mut spoilt = 0u32;
    #[unroll]
    for index in 0..plan.elements() {
        let is_nan = re(values[index]).is_nan() || im(values[index]).is_nan();
        spoilt |= u32::cast_from(is_nan) << comptime!(index as u32);
    }
    while spoilt != 0 {
        let chosen = spoilt.trailing_zeros();
        spoilt &= spoilt - 1;
        let mut row = top;
        let mut col = left;
        #[unroll]
        for index in 0..plan.elements() {
            let (i, j) = comptime!(plan.place(index));
            row = select(chosen == comptime!(index as u32), top + comptime!(i as u32), row);
            col = select(chosen == comptime!(index as u32), left + comptime!(j as u32), col);
        }
        let mut sum = zero();
        let mut depth = terms.from;
        while depth < terms.to && row < tile.m && col < tile.n {
            let b = terms.b.stored(col as usize, depth as usize);
            if comptime!(plan.form.is_unit()).runtime() && depth == row {
                sum += b;
            } else if meets(row, depth, 1usize, 1usize, plan.form.input()) {
                sum = multiply_add(
                    terms.a.as_read(terms.a.stored(row as usize, depth as usize)),
                    b,
                    sum,
                );
            }
            depth += 1;
        }
        #[unroll]
        for index in 0..plan.elements() {
            values[index] = select(chosen == comptime!(index as u32), sum, values[index]);
        }
    }
}

/// Updates this lane's elements of `c` with their `sums`.
#[cube]
fn store(update: &Update, c: &Operand, tile: &Tile, sums: &Array<Number>, #[comptime] plan: Plan) {
    let (finish, (row, col)) =
        (update.finish.known(plan.form.output(), 1usize), tile.first_place());
    let factors = finish.factors();
    let (bytes, along) = comptime!((plan.ty.size() as u64, plan.c_along));
    let corner = Corner {
        address: c.address_of(row, col),
        row_bytes: bytes
            * select(comptime!(along == Some(Lines::Columns)).runtime(), 1u64, c.row_stride),
        col_bytes: bytes
            * select(comptime!(along == Some(Lines::Rows)).runtime(), 1u64, c.col_stride),
        rows: (tile.m - row) as i32,
        cols: (tile.n - col) as i32,
        below: (row - col) as i32,
        plan,
    };
    let len = comptime!(plan.left.tile * plan.slots());
    // A column of units at a time, so that its old elements are all on their way at once.
    #[unroll]
    for column in 0..plan.right.tile {
        let mut old = Array::<Number>::new(len);
        if comptime!(plan.form.input().is_none()).runtime() && factors.reads_c() {
            #[unroll]
            for item in 0..len {
                if corner.holds(comptime!(column * len + item)) {
                    old[item] =
                        memory_at::<Number>(corner.address_of(comptime!(column * len + item)))[0];
                }
            }
        }
        #[unroll]
        for item in 0..len {
            let index = comptime!(column * len + item);
            let value = finish.value(
                &factors,
                corner.depth_of(index) == 0,
                sums[index],
                sums[index],
                old[item],
            );
            if corner.holds(index) {
                memory_at::<Number>(corner.address_of(index))[0] = value;
            }
        }
    }
}

/// What there is of C from a lane's first element on.
#[derive(CubeType)]
struct Corner {
    address: u64,
    row_bytes: u64,
    col_bytes: u64,
    rows: i32,
    cols: i32,
    /// How far below the diagonal that element is.
    below: i32,
    #[cube(comptime)]
    plan: Plan,
}

#[cube]
impl Corner {
    /// How far below the diagonal the lane's element number `index` is.
    fn depth_of(&self, #[comptime] index: usize) -> i32 {
        let (row, col) = comptime!(self.plan.place(index));
        self.below + comptime!(row as i32 - col as i32)
    }

    fn address_of(&self, #[comptime] index: usize) -> u64 {
        let (row, col) = comptime!(self.plan.place(index));
        self.address
            + comptime!(col as u64) * self.col_bytes
            + comptime!(row as u64) * self.row_bytes
    }

    /// Whether that element is to be updated.
    fn holds(&self, #[comptime] index: usize) -> bool {
        let (plan, (row, col)) = comptime!((self.plan, self.plan.place(index)));
        let is_in_c = self.rows > comptime!(row as i32) && self.cols > comptime!(col as i32);
        if comptime!(!plan.sums_unit(index / plan.slots())) {
            false.runtime()
        } else if comptime!(plan.form.output() == Some(Uplo::Lower)) {
            is_in_c && self.depth_of(index) >= 0
        } else if comptime!(plan.form.output() == Some(Uplo::Upper)) {
            is_in_c && self.depth_of(index) <= 0
        } else {
            is_in_c
        }
    }
}
