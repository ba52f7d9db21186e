//! The product with a matrix of few diagonals.
//!
//! A work-group copies all that a block of results needs into local memory, in the order in which
//! it lies, and then each work-item sums whole results.
//!
//! In place, a work-group takes its blocks in the order that leaves their inputs untouched. The few
//! inputs that belong to another work-group are put aside beforehand.

use super::matrix::nearby;
use super::{GROUP_SIZE, Product, blend, input_reach, row_of};
use crate::backend::ops::{MatrixVector, Uses};
use crate::kernels::blas::number::{Number, conjugate_if, is_zero, multiply_add, zero};
use crate::kernels::blas::program::program;
use crate::kernels::compile::copies::{finish_copies, start_copy};
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{Program, launch};
use crate::{Error, Result, Route, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

const LOCAL_BYTES: usize = 32 << 10;
/// For a long band that is too broad for that, where the device has it. Two work-groups still fit.
const BROAD_LOCAL_BYTES: usize = 80 << 10;
const LEAST_LONG: usize = 1 << 13;
const MAX_GROUPS: usize = 1 << 22;

#[derive(CubeType, Clone, Copy)]
pub struct Band {
    product: Product,
    is_direct: bool,
    is_mirrored: bool,
    /// The stored diagonals, on each side of the main one.
    below: i32,
    above: i32,
    /// A result's inputs, on each side of its own index.
    before: i32,
    after: i32,
    /// The results of a block, and the blocks of a work-group.
    block: i32,
    blocks: i64,
    /// For each work-group, the inputs that another overwrites. Zero if there are none.
    borders: u64,
}

device_copy!(Band {
    product,
    is_direct,
    is_mirrored,
    below,
    above,
    before,
    after,
    block,
    blocks,
    borders
});

program!(Multiply(local_bytes: usize) = "matvec_band", multiply(Band), GROUP_SIZE);
program!(SaveBorders() = "matvec_borders", save_borders(Band), GROUP_SIZE);

/// The results of a block, and the local memory that it takes.
#[derive(Clone, Copy)]
pub(super) struct Blocking {
    len: usize,
    local_bytes: usize,
}

impl Blocking {
    /// The one that suits every device.
    #[inline]
    pub fn narrow(op: &MatrixVector) -> Option<Self> {
        Some(Self { len: block_len(op, LOCAL_BYTES)?, local_bytes: LOCAL_BYTES })
    }

    #[inline]
    pub fn on(scope: &crate::Scope<'_, '_>, op: &MatrixVector) -> Option<Self> {
        Self::narrow(op).or_else(|| {
            let (target, local_bytes) =
                (scope.device().compiler().ok()?.target(), BROAD_LOCAL_BYTES);
            let suits = op.a.extents().0 >= LEAST_LONG && target.max_local_bytes >= 2 * local_bytes;
            Some(Self { len: block_len(op, local_bytes).filter(|_| suits)?, local_bytes })
        })
    }
}

/// The results of a block, unless so few fit that their neighbours' columns would crowd them out.
#[inline]
fn block_len(op: &MatrixVector, local_bytes: usize) -> Option<usize> {
    let ((below, above), (outputs, _)) = (op.a.pattern.reach(), op.a.extents());
    let (reach, lead) = (below + above, (below + above + 1) | 1);
    let room = (local_bytes / op.ty.size()).checked_sub(reach.checked_mul(lead + 2)?)?;
    let most = room / (lead + 2);
    // In place, a single block saves a launch.
    if op.is_in_place() && outputs <= most.min(4 * GROUP_SIZE) {
        return Some(outputs);
    }
    // A short vector is spread over many work-groups.
    let block = most.min(GROUP_SIZE * (outputs >> 18).clamp(1, 4));
    let whole = if block >= GROUP_SIZE { GROUP_SIZE } else { 8 };
    (block >= reach.max(whole)).then_some(block / whole * whole)
}

/// # Safety
///
/// As for [`multiply_one`](super::multiply_one), and `blocking` is the product's.
pub(super) unsafe fn run(
    scope: &mut crate::Scope<'_, '_>, op: &MatrixVector, blocking: Blocking,
) -> Result<Route> {
    let block = blocking.len;
    let ((below, above), (before, after)) = (op.a.pattern.reach(), input_reach(op));
    let all_blocks = op.a.extents().0.div_ceil(block);
    let border = if op.is_in_place() && all_blocks > 1 { before + after } else { 0 };
    let (mut borders, mut most_groups) = (0, MAX_GROUPS);
    if border > 0 {
        let scratch = scope.scratch();
        borders = scratch.addr() as u64;
        most_groups = most_groups.min(scratch.len() / (border * op.ty.size()));
        if most_groups == 0 {
            return Err(Error::Unsupported("products in place without scratch memory"));
        }
    }
    let blocks = all_blocks.div_ceil(most_groups);
    let groups = all_blocks.div_ceil(blocks);
    let band = Band {
        product: op.into(),
        is_direct: op.a.uses() != Uses::Mirrored,
        is_mirrored: op.a.uses() != Uses::Direct,
        below: below as i32,
        above: above as i32,
        before: before as i32,
        after: after as i32,
        block: block as i32,
        blocks: blocks as i64,
        borders,
    };
    // SAFETY: the borders fit in the scratch memory, each result belongs to one work-item, and
    // every access is checked against the band and the extents.
    unsafe {
        if border > 0 {
            let savers = (groups * border).div_ceil(GROUP_SIZE);
            launch(scope, &SaveBorders(op.ty), &band, row_of(savers))?;
        }
        launch(scope, &Multiply(op.ty, blocking.local_bytes), &band, row_of(groups))?;
    }
    Ok(Route::Kernel(Multiply::NAME))
}

#[cube]
impl Band {
    /// The results of a work-group.
    fn span(&self) -> i64 {
        self.block as i64 * self.blocks
    }

    /// The first input of that work-group's border. A triangle has one on one side only.
    fn border_start(&self, group: i64) -> i64 {
        group * self.span() + select(self.before > 0, -self.before as i64, self.span())
    }
}

#[cube]
fn save_borders(band: &Band) {
    let (item, len) =
        (CUBE_POS_X * GROUP_SIZE as u32 + UNIT_POS_X, (band.before + band.after) as u32);
    let (group, product) = ((item / len) as i64, &band.product);
    let input = band.border_start(group) + (item % len) as i64;
    if group * band.span() < product.outputs && input >= 0 && input < product.inputs {
        memory_at::<Number>(band.borders)[item as usize] = product.x.stored(input as usize, 0usize);
    }
}

#[cube]
fn multiply(band: &Band, #[comptime] local_bytes: usize) {
    let mut local =
        Shared::<[Number]>::new_slice(comptime!(local_bytes) / Number::size().comptime());
    let start = CUBE_POS_X as i64 * band.span();
    for turn in 0..band.blocks {
        let first =
            start + select(band.before > 0, band.blocks - 1 - turn, turn) * band.block as i64;
        if first < band.product.outputs {
            let block = Block::new(band, first);
            block.stage_matrix(band, &mut local);
            block.stage_vectors(band, &mut local);
            finish_copies();
            sync_cube();
            block.sum(band, &local);
            sync_cube();
        }
    }
}

/// A block of results. Its rows, columns and inputs are counted from the first of those.
#[derive(CubeType)]
struct Block {
    first: i64,
    len: i32,
    /// The bounds of the matrix.
    start: i32,
    row_end: i32,
    col_end: i32,
    /// In local memory, element (i, j) is at `origin + i + j·step`. The step is even, so
    /// neighbouring results read different banks.
    origin: i32,
    step: i32,
    /// Where input 0 and the old result 0 are.
    x: i32,
    y: i32,
}

#[cube]
impl Block {
    fn new(band: &Band, first: i64) -> Block {
        let (a, reach) = (&band.product.a, band.below + band.above);
        let lead = (reach + 1) | 1;
        let x = (band.block + reach) * lead + band.before;
        Block {
            first,
            len: min(nearby(band.product.outputs - first), band.block),
            start: nearby(-first),
            row_end: nearby(a.rows - first),
            col_end: nearby(a.cols - first),
            origin: band.below * lead + band.above,
            step: lead - 1,
            x,
            y: x + band.block + band.after,
        }
    }

    fn stage_matrix(&self, band: &Band, local: &mut [Number]) {
        let height = band.below + band.above + 1;
        let first_col = max(self.start, select(band.is_direct, -band.below, 0i32));
        let col_end = min(self.col_end, self.len + select(band.is_direct, band.above, 0i32));
        let first_row = select(band.is_mirrored, self.start, 0i32);
        let row_end = select(band.is_mirrored, self.row_end, self.len);
        // A work-item keeps to one diagonal, so its bounds are worked out once.
        let (item, step) = (UNIT_POS_X as i32, comptime!(GROUP_SIZE as i32).runtime() / height);
        let (offset, depth) = (item / height, item % height - band.above);
        let col = first_col + offset;
        if offset < step {
            let (a, corner) = (&band.product.a, self.first + col as i64);
            let mut at = a.address_of(corner + depth as i64, corner);
            let next = corner + step as i64;
            let mut jump = a.address_of(next + depth as i64, next) - at;
            let mut to = self.origin + depth + col * (self.step + 1);
            for own in range_stepped(col, min(col_end, row_end - depth), step) {
                // Skipped rather than started later, which would put neighbours out of step.
                if own >= first_row - depth {
                    fetch(at, local, to);
                }
                at += jump;
                jump += a.jump_growth(step);
                to += step * (self.step + 1);
            }
        }
    }

    fn stage_vectors(&self, band: &Band, local: &mut [Number]) {
        let (product, group) = (&band.product, CUBE_POS_X as i64);
        let (item, items) = (UNIT_POS_X as i32, comptime!(GROUP_SIZE as i32));
        let (border, bytes) = ((band.before + band.after) as i64, Number::size().comptime() as u64);
        let end = min(nearby(product.inputs - self.first), self.len + band.after);
        for index in range_stepped(max(self.start, -band.before) + item, end, items) {
            let input = self.first + index as i64;
            let depth = input - band.border_start(group);
            let is_saved = band.borders != 0 && depth >= 0 && depth < border;
            let saved = band.borders + (group * border + depth) as u64 * bytes;
            let own = product.x.address + input as u64 * product.x.row_stride * bytes;
            fetch(select(is_saved, saved, own), local, self.x + index);
        }
        if !is_zero(product.beta.get()) {
            for index in range_stepped(item, self.len, items) {
                let offset = (self.first + index as i64) as u64 * product.y.row_stride;
                fetch(product.y.address + offset * bytes, local, self.y + index);
            }
        }
    }

    fn sum(&self, band: &Band, local: &[Number]) {
        let (product, a) = (&band.product, &band.product.a);
        let (alpha, beta) = (product.alpha.get(), product.beta.get());
        let (lowest, highest) = (a.lowest as i32, a.highest as i32);
        for own in range_stepped(UNIT_POS_X as i32, self.len, comptime!(GROUP_SIZE as i32)) {
            let mut sum = zero();
            if a.is_triangle {
                let diagonal = local[(self.origin + own + own * self.step) as usize];
                sum = a.diagonal_term(diagonal, local[(self.x + own) as usize]);
            }
            if band.is_direct {
                for col in max(self.start, own - highest)..min(self.col_end, own - lowest + 1) {
                    let stored = local[(self.origin + own + col * self.step) as usize];
                    let element = conjugate_if(a.is_conjugate, stored);
                    sum = multiply_add(element, local[(self.x + col) as usize], sum);
                }
            }
            if band.is_mirrored {
                for row in max(self.start, own + lowest)..min(self.row_end, own + highest + 1) {
                    let stored = local[(self.origin + row + own * self.step) as usize];
                    let element = conjugate_if(a.is_mirror_conjugate, stored);
                    sum = multiply_add(element, local[(self.x + row) as usize], sum);
                }
            }
            let result = blend(alpha, sum, beta, local[(self.y + own) as usize]);
            product.y.set((self.first + own as i64) as usize, 0usize, result);
        }
    }
}

/// Starts to copy the element at `address` to local memory.
#[cube]
fn fetch(address: u64, local: &mut [Number], to: i32) {
    let global = memory_at::<Number>(address);
    start_copy::<Number>(&*global, 0usize, local, to as usize, 1usize);
}
