//! Triangular substitution in one launch.
//!
//! A work-group has one block of unknowns of one system. It subtracts each earlier block's share as
//! soon as that block is solved, solves its own triangle, and posts the unknowns in the scratch
//! memory. Blocks are handed out in the order in which work-groups start, so none waits for one
//! that has not.
//!
//! A posted number is its own signal: its word is never zero. That saves a fence and a second trip
//! to memory on the path from one block to the next, which is most of the time.

use super::matrix::{Matrix, nearby};
use super::{GROUP_SIZE, TEAM_SIZE, row_of};
use crate::backend::ops::TriangularVector;
use crate::kernels::blas::number::{
    Number, Real, conjugate_if, im, is_complex, multiply, multiply_add, number, re, zero,
};
use crate::kernels::blas::operand::Operand;
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::kernels::group::{LaneGroup, broadcast, fixed_size_group, sub_group};
use crate::{Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

const BLOCK: usize = 2 * TEAM_SIZE;
/// The work-items that share a row of a block, and the elements of each.
const SHARES: usize = GROUP_SIZE / BLOCK;
const SHARE_LEN: usize = BLOCK / SHARES;
/// The scratch memory starts with the count of blocks handed out, on a cache line of its own.
const COUNTER_BYTES: usize = 128;
const NEGATIVE_ZERO: u64 = 1 << 63;

/// Unknowns are counted in the order in which they are solved, so the matrix is lower triangular.
#[derive(CubeType, Clone, Copy)]
pub struct Systems {
    a: Matrix,
    /// The right-hand sides, `columns` for each matrix.
    x: Operand,
    columns: u32,
    systems: u32,
    matrix_bytes: u64,
    is_transposed: bool,
    is_forward: bool,
    /// The diagonals beside the main one.
    reach: i64,
    /// This launch's first block. Earlier ones are in x.
    first_block: i64,
    /// Zero if the launch has one block.
    scratch: u64,
}

device_copy!(Systems {
    a,
    x,
    columns,
    systems,
    matrix_bytes,
    is_transposed,
    is_forward,
    reach,
    first_block,
    scratch
});

program!(Solve() = "solve_vector", solve(Systems), GROUP_SIZE);

/// Solves for that many `columns` of x, with each matrix of a `batch`.
///
/// # Safety
///
/// The solves are valid, are fewer than 2³¹, and their memory is enlisted with this task.
pub unsafe fn run(
    scope: &mut crate::Scope<'_, '_>, op: &TriangularVector, columns: usize, batch: usize,
) -> Result<Route> {
    scope.compiler()?;
    let (scratch, (below, above), count) = (scope.scratch(), op.a.pattern.reach(), columns * batch);
    let block_bytes = count * BLOCK * size_of::<u64>() * if op.ty.is_complex() { 2 } else { 1 };
    let most_blocks = (scratch.len().saturating_sub(COUNTER_BYTES) / block_bytes).max(1);
    let all_blocks = op.a.pattern.rows.div_ceil(BLOCK);
    for first_block in (0..all_blocks).step_by(most_blocks) {
        let blocks = most_blocks.min(all_blocks - first_block);
        let systems = Systems {
            a: Matrix::new(&op.a, op.ty),
            x: op.x.into(),
            columns: columns as u32,
            systems: count as u32,
            matrix_bytes: (op.a.batch_stride * op.ty.size() as isize) as u64,
            is_transposed: op.a.is_transposed,
            is_forward: op.a.is_lower(),
            reach: (below + above) as i64,
            first_block: first_block as i64,
            scratch: if blocks > 1 { scratch.addr() as u64 } else { 0 },
        };
        // SAFETY: the posts fit in the scratch memory and are atomic, each unknown has one writer,
        // and every access is checked against the band and the order.
        unsafe {
            if blocks > 1 {
                scope.fill_zero(scratch.cast(), COUNTER_BYTES + blocks * block_bytes)?;
            }
            launch(scope, &Solve(op.ty), &systems, row_of(blocks * count))?;
        }
    }
    Ok(Route::Kernel(Solve::NAME))
}

/// One of the [`Systems`].
#[derive(CubeType)]
struct System {
    a: Matrix,
    x: Operand,
    is_transposed: bool,
    is_forward: bool,
    reach: i64,
    first_block: i64,
    /// Where its unknowns are posted, or zero.
    posts: u64,
}

#[cube]
fn post_bytes() -> u64 {
    if is_complex() { 16u64.runtime() } else { 8u64.runtime() }
}

#[cube]
impl System {
    fn new(all: &Systems, number: u32) -> System {
        let (matrix, column) = ((number / all.columns) as u64, number % all.columns);
        let x = all.x.matrix(matrix);
        let earlier = (CUBE_COUNT_X / all.systems * number * BLOCK as u32) as u64;
        let posts = all.scratch + comptime!(COUNTER_BYTES as u64) + earlier * post_bytes();
        System {
            a: all.a.moved_by(matrix * all.matrix_bytes),
            x: x.moved_to(x.address_of(0u32, column)),
            is_transposed: all.is_transposed,
            is_forward: all.is_forward,
            reach: all.reach,
            first_block: all.first_block,
            posts: select(all.scratch == 0, 0u64, posts),
        }
    }

    fn index(&self, unknown: i64) -> i64 {
        select(self.is_forward, unknown, self.a.rows - 1 - unknown)
    }

    fn stored(&self, row: i64, col: i64) -> Number {
        let (i, j) = (self.index(row), self.index(col));
        self.a.stored(select(self.is_transposed, j, i), select(self.is_transposed, i, j))
    }

    /// Whether the matrix has an element there that is off its diagonal.
    fn holds(&self, row: i64, col: i64) -> bool {
        row < self.a.rows && ((row - col - 1) as u64) < self.reach as u64
    }

    /// A work-item's elements of `row`, in every [`SHARES`]th column from `first` on.
    fn fetch(&self, row: i64, first: i64) -> Array<Number> {
        let mut stored = Array::<Number>::new(SHARE_LEN);
        #[unroll]
        for step in 0..SHARE_LEN {
            let col = first + comptime!((step * SHARES) as i64);
            if self.holds(row, col) {
                stored[step] = self.stored(row, col);
            }
        }
        stored
    }

    /// An unknown's right-hand side, and the reciprocal of its diagonal element.
    fn equation(&self, unknown: i64) -> (Number, Number) {
        let mut value = zero();
        let mut diagonal = number(Real::from_int(1), Real::from_int(0));
        if unknown < self.a.rows {
            value = self.x.stored(self.index(unknown) as usize, 0usize);
            if !self.a.is_unit {
                diagonal = conjugate_if(self.a.is_conjugate, self.stored(unknown, unknown));
            }
        }
        (value, reciprocal(diagonal))
    }

    fn post_of(&self, unknown: i64) -> u64 {
        let index = unknown - self.first_block * comptime!(BLOCK as i64);
        self.posts + index as u64 * post_bytes()
    }

    fn post(&self, unknown: i64, value: Number) {
        if self.posts != 0 {
            let words = memory_at::<Atomic<u64>>(self.post_of(unknown));
            words[0].store(encode(re(value)));
            if is_complex() {
                words[1].store(encode(im(value)));
            }
        }
        if unknown < self.a.rows {
            self.x.set(self.index(unknown) as usize, 0usize, value);
        }
    }

    /// An unknown of an earlier block, once it is solved.
    fn wait_for(&self, unknown: i64) -> Number {
        if unknown < self.first_block * comptime!(BLOCK as i64) {
            self.x.stored(self.index(unknown) as usize, 0usize)
        } else {
            let words = memory_at::<Atomic<u64>>(self.post_of(unknown));
            let mut first = 0u64;
            let mut last = 0u64;
            while first == 0 || last == 0 {
                first = words[0].load();
                last = if is_complex() { words[1].load() } else { first };
            }
            number(
                Real::cast_from(f64::reinterpret(first)),
                Real::cast_from(f64::reinterpret(last)),
            )
        }
    }
}

#[cube]
fn encode(part: Real) -> u64 {
    let bits = u64::reinterpret(f64::cast_from(part));
    select(bits == 0, NEGATIVE_ZERO.runtime(), bits)
}

/// A complex number is inverted by Smith's method, which squares neither part.
#[cube]
fn reciprocal(value: Number) -> Number {
    let one = Real::from_int(1);
    if is_complex() {
        let is_flat = re(value).abs() >= im(value).abs();
        let large = select(is_flat, re(value), im(value));
        let small = select(is_flat, im(value), re(value));
        let ratio = small / large;
        let scale = one / fma(small, ratio, large);
        number(select(is_flat, scale, ratio * scale), -select(is_flat, ratio * scale, scale))
    } else {
        Number::new(one / re(value))
    }
}

/// Where a block's own triangle keeps an element. Rows above the diagonal fall on other columns.
#[cube]
fn in_triangle(row: u32, col: u32) -> usize {
    (col * (comptime!(2 * BLOCK as u32 - 3) - col) / 2 + row) as usize
}

#[cube]
fn solve(all: &Systems) {
    let (item, block_len) = (UNIT_POS_X, comptime!(BLOCK as i64));
    let mut ticket = Shared::<[u32]>::new_slice(1usize);
    let mut triangle = Shared::<[Number]>::new_slice(comptime!(BLOCK * (BLOCK - 1) / 2 + 1));
    let mut known = Shared::<[Number]>::new_slice(comptime!(2 * BLOCK));
    let mut shares = Shared::<[Number]>::new_slice(GROUP_SIZE);
    if item == 0 {
        ticket[0] = CUBE_POS_X;
        if all.scratch != 0 {
            ticket[0] = memory_at::<Atomic<u32>>(all.scratch)[0].fetch_add(1u32);
        }
    }
    sync_cube();
    let own_system = System::new(all, ticket[0] % all.systems);
    let system = &own_system;
    let block = system.first_block + (ticket[0] / all.systems) as i64;
    let first = block * block_len;

    // Neighbouring work-items read neighbours in memory.
    let (rows, sharers) = comptime!((BLOCK as u32, SHARES as u32));
    let own = select(system.is_transposed, item / sharers, item % rows);
    let share = select(system.is_transposed, item % sharers, item / rows);
    let (row, is_conjugate) = (first + own as i64, system.a.is_conjugate);
    let stored = system.fetch(row, first + share as i64);
    let lane = item % comptime!(TEAM_SIZE as u32);
    let (upper, upper_scale) = system.equation(first + lane as i64);
    let (lower, lower_scale) = system.equation(first + lane as i64 + comptime!(TEAM_SIZE as i64));
    #[unroll]
    for step in 0..SHARE_LEN {
        let col = share + comptime!(step as u32 * sharers);
        if own > col {
            triangle[in_triangle(own, col)] = -conjugate_if(is_conjugate, stored[step]);
        }
    }

    let mut sum = zero();
    for earlier in max(first - system.reach, 0) / block_len..block {
        let left = earlier * block_len + share as i64;
        let stored = system.fetch(row, left);
        let buffer = (earlier % 2) as usize * BLOCK;
        if item < rows {
            known[buffer + item as usize] = system.wait_for(earlier * block_len + item as i64);
        }
        sync_cube();
        let gap = nearby(row - left - system.reach);
        #[unroll]
        for step in 0..SHARE_LEN {
            let seen = conjugate_if(is_conjugate, stored[step]);
            let unknown = known[buffer + share as usize + comptime!(step * SHARES)];
            sum = select(
                gap <= comptime!((step * SHARES) as i32),
                multiply_add(seen, unknown, sum),
                sum,
            );
        }
    }
    shares[(share * rows + own) as usize] = sum;
    sync_cube();

    if item < comptime!(TEAM_SIZE as u32) {
        let mut values = Array::<Number>::new(2usize);
        let mut scales = Array::<Number>::new(2usize);
        values[0] = upper;
        values[1] = lower;
        scales[0] = upper_scale;
        scales[1] = lower_scale;
        #[unroll]
        for slot in 0..comptime!(2 * SHARES) {
            values[comptime!(slot % 2)] -= shares[comptime!(slot * TEAM_SIZE) + lane as usize];
        }
        substitute(system, first, &triangle, &mut values, &scales);
    }
}

/// Solves and posts a block, given its negated triangle. Each member of one team has two rows.
#[cube]
fn substitute(
    system: &System, first: i64, triangle: &[Number], values: &mut Array<Number>,
    scales: &Array<Number>,
) {
    let (lane, lanes) = (UNIT_POS_X, comptime!(TEAM_SIZE as u32));
    let team = fixed_size_group(&sub_group(), lanes);
    let (len, reach) = (nearby(system.a.rows - first) as u32, nearby(system.reach) as u32);
    #[unroll]
    for half in 0..2usize {
        let top = comptime!(half as u32 * lanes);
        for source in 0..min(max(len, top) - top, lanes) {
            let (col, own) = (top + source, multiply(values[half], scales[half]));
            let unknown = broadcast::<LaneGroup, Number>(&team, own, source);
            #[unroll]
            for later in half..2usize {
                let row = lane + comptime!(later as u32 * lanes);
                let updated = multiply_add(triangle[in_triangle(row, col)], unknown, values[later]);
                values[later] = select(row - col - 1 < reach, updated, values[later]);
            }
        }
    }
    #[unroll]
    for half in 0..2usize {
        let unknown = first + (lane + comptime!(half as u32 * lanes)) as i64;
        system.post(unknown, multiply(values[half], scales[half]));
    }
}
