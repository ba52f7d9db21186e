//! Dot products, sums of magnitudes and norms.

use super::{GROUP_SIZE, Pass, PassExpand, Share, items, walk};
use crate::ScalarType;
use crate::backend::ops::SafeSquares;
use crate::kernels::blas::number::{Number, Real, im, is_complex, multiply_add, number, re};
use crate::kernels::compile::Ir;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::group::{Plus, WorkGroup, reduce, work_group};
use cubecl::ir::{ElemType, FloatKind};
use cubecl::prelude::*;
use cubecl_core as cubecl;

define_scalar!(Sum);

/// What is summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Terms {
    Products,
    WideProducts,
    Magnitudes,
    /// In three sums: of parts that are scaled up, of those left alone, and of those scaled down.
    Squares,
}

impl Terms {
    fn sums(self, ty: ScalarType) -> usize {
        match self {
            Self::Products if ty.is_complex() => 2,
            Self::Squares => 3,
            _ => 1,
        }
    }
}

pub(super) fn emit(ir: &Ir, pass: &PassExpand, ty: ScalarType, terms: Terms) {
    let is_single = ty.real() == ScalarType::F32 && terms != Terms::WideProducts;
    let kind = if is_single { FloatKind::F32 } else { FloatKind::F64 };
    ir.register_type::<Sum>(ElemType::Float(kind));
    sum::expand(ir, pass, ty, terms);
}

#[cube]
fn sum(pass: &Pass, #[comptime] ty: ScalarType, #[comptime] terms: Terms) {
    let (count, items) = comptime!((terms.sums(ty), items(ty)));
    let mut sums = Array::<Sum>::new(count);
    let (start, step) = walk(items);
    for first in range_stepped(start, pass.n, step) {
        add_share(&mut sums, pass, &Share::new(first, pass.n, items), ty, terms);
    }
    add_up(&mut sums, count);
    let mut is_last = true;
    if CUBE_COUNT_X > 1 {
        let partials = memory_at::<Sum>(pass.partials);
        #[unroll]
        for index in 0..count {
            if UNIT_POS_X == 0 {
                partials[CUBE_POS_X as usize * count + index] = sums[index];
            }
            sums[index] = Sum::from_int(0);
        }
        is_last = pass.is_last();
        if is_last {
            for group in range_stepped(UNIT_POS_X as usize, CUBE_COUNT_X as usize, GROUP_SIZE) {
                #[unroll]
                for index in 0..count {
                    sums[index] += partials[group * count + index];
                }
            }
            add_up(&mut sums, count);
        }
    }
    if is_last && UNIT_POS_X == 0 {
        finish(&sums, pass, ty, terms);
    }
}

/// Makes each sum the work-group's total.
#[cube]
fn add_up(sums: &mut Array<Sum>, #[comptime] count: usize) {
    #[unroll]
    for index in 0..count {
        sums[index] = reduce::<WorkGroup, Plus, Sum>(&work_group(), sums[index]);
    }
}

#[cube]
fn add_share(
    sums: &mut Array<Sum>, pass: &Pass, share: &Share, #[comptime] ty: ScalarType,
    #[comptime] terms: Terms,
) {
    let xs = share.load(&pass.x);
    if comptime!(terms == Terms::Products) {
        let ys = share.load(&pass.y);
        let mut total = as_number(&*sums);
        #[unroll]
        for item in 0..share.items {
            total = multiply_add(pass.x.as_read(xs[item]), ys[item], total);
        }
        sums[0] = Sum::cast_from(re(total));
        if is_complex() {
            sums[1] = Sum::cast_from(im(total));
        }
    } else if comptime!(terms == Terms::WideProducts) {
        let ys = share.load(&pass.y);
        #[unroll]
        for item in 0..share.items {
            sums[0] = fma(Sum::cast_from(re(xs[item])), Sum::cast_from(re(ys[item])), sums[0]);
        }
    } else {
        #[unroll]
        for item in 0..share.items {
            add_part(sums, re(xs[item]), ty, terms);
            if is_complex() {
                add_part(sums, im(xs[item]), ty, terms);
            }
        }
    }
}

#[cube]
fn as_number(sums: &Array<Sum>) -> Number {
    let last = if is_complex() { sums[1] } else { sums[0] };
    number(Real::cast_from(sums[0]), Real::cast_from(last))
}

#[cube]
fn constant(#[comptime] value: f64) -> Sum {
    Sum::cast_from(value)
}

#[cube]
fn add_part(
    sums: &mut Array<Sum>, part: Real, #[comptime] ty: ScalarType, #[comptime] terms: Terms,
) {
    let magnitude = Sum::cast_from(part).abs();
    if comptime!(terms == Terms::Magnitudes) {
        sums[0] += magnitude;
    } else {
        let safe = comptime!(SafeSquares::of(ty));
        let (is_low, is_high) = (magnitude < constant(safe.low), magnitude > constant(safe.high));
        let up = magnitude * constant(safe.scale);
        let down = magnitude * constant(comptime!(1.0 / safe.scale));
        sums[0] = select(is_low, fma(up, up, sums[0]), sums[0]);
        sums[1] = select(is_low || is_high, sums[1], fma(magnitude, magnitude, sums[1]));
        sums[2] = select(is_high, fma(down, down, sums[2]), sums[2]);
    }
}

#[cube]
fn finish(sums: &Array<Sum>, pass: &Pass, #[comptime] ty: ScalarType, #[comptime] terms: Terms) {
    if comptime!(terms == Terms::Products) {
        memory_at::<Number>(pass.result)[0] = as_number(sums);
    } else if comptime!(terms == Terms::WideProducts) {
        let total = Sum::cast_from(pass.addend) + sums[0];
        if pass.is_narrowed {
            memory_at::<Real>(pass.result)[0] = Real::cast_from(total);
        } else {
            memory_at::<Sum>(pass.result)[0] = total;
        }
    } else if comptime!(terms == Terms::Magnitudes) {
        memory_at::<Sum>(pass.result)[0] = sums[0];
    } else {
        // The highest sum that has any terms takes in the one below. A NaN is in the middle one.
        let scale = comptime!(SafeSquares::of(ty).scale);
        let (up, down) = (constant(scale), constant(comptime!(1.0 / scale)));
        let mut norm = sums[0].sqrt() * down;
        if sums[2] != Sum::from_int(0) {
            norm = (sums[2] + sums[1] * down * down).sqrt() * up;
        } else if sums[1] != Sum::from_int(0) {
            norm = (sums[1] + sums[0] * down * down).sqrt();
        }
        memory_at::<Sum>(pass.result)[0] = norm;
    }
}
