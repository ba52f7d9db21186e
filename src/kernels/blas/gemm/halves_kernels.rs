//! The kernels that come before and after the products of halves.

use super::Product;
use super::encoding::{from_f16, to_f16};
use super::sharing::{GROUP_SIZE, Sharing, Spacing};
use super::tiled::{Block, multiply_block, slot_place, store_block};
use crate::backend::Target;
use crate::backend::ops::{Gemm, Matrices};
use crate::kernels::atomics;
use crate::kernels::blas::number::{Number, compute_in};
use crate::kernels::blas::operand::Operand;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::kernels::group::{WorkGroup, all_of, work_group};
use crate::{Result, Route, ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;
use std::ops::Range;

/// A low half is stored this much larger, so that it has the range of a high one.
pub const LOW_SCALE: f32 = 2048.0;
/// A line's largest element is scaled to have this exponent.
const TOP_EXPONENT: i32 = 14;
/// The least normal `f16`. A scaled element below it is faint, and is stored to within 2⁻³⁶.
const FAINT: f32 = 1.0 / 16384.0;
/// So a faint element changes a sum by 2⁻²¹ at most, which is below the rounding of one this large.
const LEAST_SUM_PER_FAINT: f32 = 8.0;
const INFINITY_BITS: u32 = 0x7f80_0000;
/// The elements of one work-item.
const ITEMS: usize = 16;
const SIDE: usize = 64;
const BLOCK: Block = Block { rows: SIDE, cols: SIDE };

/// The half that comes first in each line of a copy.
#[derive(Clone, Copy)]
pub enum Leading {
    High,
    Low,
}

/// Some rows of A, or of the transpose of B.
pub struct Lines {
    source: Matrices,
    pub count: usize,
    /// The rows and columns of each half's copy.
    padded: [usize; 2],
    /// Each row has one half and then the other.
    pub both: Matrices,
    pub high: Matrices,
    low: Matrices,
    /// For each row, the bits of its largest magnitude, and the number of its faint elements.
    ranges: *mut u8,
    sharing: Sharing,
    sharers: usize,
}

impl Lines {
    /// The copies lie as the source does, so nothing is transposed.
    pub fn new(
        source: Matrices, count: usize, padded: [usize; 2], copy: *mut u8, ranges: *mut u8,
        leading: Leading,
    ) -> Self {
        let [rows, cols] = padded;
        let (both, sharers) = match source.col_stride {
            1 => (Matrices::packed(copy, 2 * cols, rows).transposed(), 64),
            _ => (Matrices::packed(copy, rows, 2 * cols), 1),
        };
        let second = both.part_of_size(size_of::<u16>(), 0, 0, cols);
        let (high, low) = match leading {
            Leading::High => (both, second),
            Leading::Low => (second, both),
        };
        let sharing = Sharing::new(GROUP_SIZE, sharers, Spacing::Adjacent);
        Self { source, count, padded, both, high, low, ranges, sharing, sharers }
    }

    /// # Safety
    ///
    /// The source has those columns, which fit a copy, and all three are enlisted.
    unsafe fn run(
        &self, scope: &mut crate::Scope<'_, '_>, pass: Pass, columns: Range<usize>,
    ) -> Result<()> {
        let [rows, cols] = self.padded;
        let panel = Panel {
            source: self.source.part(ScalarType::F32, 0, 0, columns.start).into(),
            extents: (self.count as u32, columns.len() as u32),
            padded: (rows as u32, cols as u32),
            high: self.high.into(),
            low: self.low.origin as u64,
            ranges: self.ranges as u64,
            sharing: self.sharing,
        };
        let groups = [self.sharing.groups(rows), cols.div_ceil(self.sharers * ITEMS), 1];
        // SAFETY: the caller's promise, and every access is checked.
        unsafe { launch(scope, &pass, &panel, |_, _| groups) }
    }
}

/// Finds each line's largest magnitude in those panels.
///
/// # Safety
///
/// As for [`split`], with each panel.
pub unsafe fn measure(
    scope: &mut crate::Scope<'_, '_>, lines: &Lines, mut panels: impl Iterator<Item = Range<usize>>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        scope.fill_zero(lines.ranges, 2 * size_of::<u32>() * lines.padded[0])?;
        panels.try_for_each(|panel| lines.run(scope, Pass::Measure, panel))
    }
}

/// Writes the halves of a panel of lines that have been measured.
///
/// # Safety
///
/// The source has those columns, which fit a copy, and all the memory of the lines is enlisted.
pub unsafe fn split(
    scope: &mut crate::Scope<'_, '_>, lines: &Lines, panel: Range<usize>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { lines.run(scope, Pass::Split, panel) }
}

#[derive(CubeType, Clone, Copy)]
struct Panel {
    source: Operand,
    extents: (u32, u32),
    padded: (u32, u32),
    high: Operand,
    /// The address of the low halves, which lie as the high ones do.
    low: u64,
    ranges: u64,
    sharing: Sharing,
}

device_copy!(Panel { source, extents, padded, high, low, ranges, sharing });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Pass {
    Measure,
    Split,
}

impl Program for Pass {
    const NAME: &'static str = "gemm_halves_split";
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = Panel;
    type Plan = Self;

    fn plan(&self, _: &Target) -> Result<Self> {
        Ok(*self)
    }

    fn group_size(_: &Self) -> [u32; 3] {
        [GROUP_SIZE as u32, 1, 1]
    }

    fn expand(pass: &Self, ir: &Ir, panel: PanelExpand) {
        go_over::expand(ir, &panel, *pass);
    }
}

#[cube]
fn go_over(panel: &Panel, #[comptime] pass: Pass) {
    let ((line, sharer), step) = (panel.sharing.place(), panel.sharing.sharers());
    let first = CUBE_POS_Y * step * ITEMS as u32 + sharer;
    if line < panel.padded.0 {
        let mut values = Array::<f32>::new(ITEMS);
        let mut largest = 0u32;
        #[unroll]
        for item in 0..ITEMS {
            let depth = first + step * comptime!(item as u32);
            if line < panel.extents.0 && depth < panel.extents.1 {
                let offset = panel.source.offset(line as usize, depth as usize);
                values[item] = memory_at::<f32>(panel.source.address)[offset];
            }
        }
        #[unroll]
        for item in 0..ITEMS {
            largest = max(largest, u32::reinterpret(values[item]) & 0x7fff_ffff);
        }
        let range = &atomics::<u32>(memory_at::<u32>(panel.ranges))[2 * line as usize..];
        let known = range[0].load();
        if comptime!(pass == Pass::Measure) {
            // Only the exponent matters, so most work-items have nothing to add.
            if largest >> 23 > known >> 23 {
                range[0].fetch_max(largest);
            }
        } else {
            let scale = power_of_two(-excess(known));
            #[unroll]
            for item in 0..ITEMS {
                let (depth, value) = (first + step * comptime!(item as u32), values[item]);
                let scaled = f32::cast_from(f64::cast_from(value) * scale);
                let high = to_f16(scaled);
                if value != 0.0 && scaled.abs() < FAINT && range[1].load() < 1u32 << 30 {
                    range[1].fetch_add(1u32);
                }
                if depth < panel.padded.1 {
                    let offset = panel.high.offset(line as usize, depth as usize);
                    memory_at::<u16>(panel.high.address)[offset] = high;
                    memory_at::<u16>(panel.low)[offset] =
                        to_f16((scaled - from_f16(high)) * LOW_SCALE);
                }
            }
        }
    }
}

/// By how many binary places a line whose largest magnitude has these bits is too large.
#[cube]
fn excess(largest: u32) -> i32 {
    (largest >> 23) as i32 - comptime!(127 + TOP_EXPONENT)
}

#[cube]
fn power_of_two(exponent: i32) -> f64 {
    f64::reinterpret(u64::cast_from(exponent + 1023) << 52)
}

/// Updates C from the scaled `sums`.
///
/// # Safety
///
/// The one product is valid, `sums` has its extents, `ranges` are those of the lines of A and B, and
/// all are enlisted.
pub unsafe fn finish(
    scope: &mut crate::Scope<'_, '_>, op: &Gemm, sums: Matrices, ranges: [*mut u8; 2],
) -> Result<Route> {
    let arguments = (op.into(), sums.into(), ranges[0] as u64, ranges[1] as u64);
    let groups = [op.m.div_ceil(BLOCK.rows), op.n.div_ceil(BLOCK.cols), 1];
    // SAFETY: each element of C belongs to one work-item, and every access is checked.
    unsafe { launch(scope, &Unscale, &arguments, |_, _| groups)? };
    Ok(Route::Kernel(Unscale::NAME))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Unscale;

impl Program for Unscale {
    const NAME: &'static str = "gemm_halves";
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = (Product, Operand, u64, u64);
    type Plan = ();

    fn plan(&self, _: &Target) -> Result<()> {
        Ok(())
    }

    fn group_size((): &()) -> [u32; 3] {
        [BLOCK.group_size() as u32, 1, 1]
    }

    fn expand((): &(), ir: &Ir, (product, sums, a, b): cubecl::ExpandType<Self::Arguments>) {
        compute_in(ir, ScalarType::F32);
        unscale::expand(ir, &product, &sums, a, b);
    }
}

#[cube]
fn unscale(product: &Product, sums: &Operand, a_ranges: u64, b_ranges: u64) {
    let (top, left) = (CUBE_POS_X as usize * SIDE, CUBE_POS_Y as usize * SIDE);
    let mut values = Array::<Number>::new(comptime!(BLOCK.slots()));
    let mut is_sound = true;
    #[unroll]
    for slot in 0..comptime!(BLOCK.slots()) {
        let (i, j) = slot_place(slot, BLOCK);
        let (row, col) = (min(top + i, product.m - 1), min(left + j, product.n - 1));
        let (a, b) =
            (&memory_at::<u32>(a_ranges)[2 * row..], &memory_at::<u32>(b_ranges)[2 * col..]);
        let sum = memory_at::<f32>(sums.address)[sums.offset(row, col)];
        let least = (f32::cast_from(a[1]) + f32::cast_from(b[1])) * LEAST_SUM_PER_FAINT;
        is_sound = is_sound && max(a[0], b[0]) < INFINITY_BITS && sum.abs() >= least;
        values[slot] =
            Number::cast_from(f64::cast_from(sum) * power_of_two(excess(a[0]) + excess(b[0])));
    }
    if all_of::<WorkGroup>(&work_group(), is_sound) {
        store_block(product, top, left, &values, BLOCK);
    } else {
        multiply_block(product, top, left, BLOCK);
    }
}
