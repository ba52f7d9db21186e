//! Finds an extreme magnitude. Magnitudes are ranked as integers, which gives NaN a place.

use super::{GROUP_SIZE, Pass, Share, items, walk};
use crate::ScalarType;
use crate::kernels::blas::number::{Number, im, is_complex, re};
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::group::{Maximum, Minimum, WorkGroup, reduce, work_group};
use cubecl::prelude::*;
use cubecl_core as cubecl;

const SIGN: u64 = 1 << 63;
const LAST: u64 = u64::MAX;

/// The highest rank wins, and every element's is above zero.
#[cube]
fn rank(element: Number, is_reversed: bool, #[comptime] ty: ScalarType) -> u64 {
    let mut magnitude = re(element).abs();
    if is_complex() {
        magnitude += im(element).abs();
    }
    let bits = if comptime!(ty.real() == ScalarType::F32) {
        u64::cast_from(u32::reinterpret(magnitude))
    } else {
        u64::reinterpret(magnitude)
    };
    select(magnitude.is_nan(), LAST, bits ^ select(is_reversed, comptime!(SIGN - 1), SIGN))
}

#[cube]
pub(super) fn search(pass: &Pass, #[comptime] ty: ScalarType) {
    let items = comptime!(items(ty));
    let mut best = 0u64;
    let mut index = 0u64;
    let (start, step) = walk(items);
    for first in range_stepped(start, pass.n, step) {
        let share = Share::new(first, pass.n, items);
        let elements = share.load(&pass.x);
        let earlier = best;
        let mut place = 0u32;
        #[unroll]
        for item in 0..items {
            let rank = rank(elements[item], pass.is_reversed, ty);
            let wins = share.has(item) && rank > best;
            best = select(wins, rank, best);
            place = select(wins, comptime!((item * GROUP_SIZE) as u32), place);
        }
        index = select(best > earlier, first as u64 + place as u64, index);
    }
    let (mut highest, mut winner) = winner_of(best, index);
    let mut is_last = true;
    if CUBE_COUNT_X > 1 {
        let partials = memory_at::<u64>(pass.partials);
        if UNIT_POS_X == 0 {
            partials[2 * CUBE_POS_X as usize] = highest;
            partials[2 * CUBE_POS_X as usize + 1] = winner;
        }
        is_last = pass.is_last();
        if is_last {
            for group in range_stepped(UNIT_POS_X as usize, CUBE_COUNT_X as usize, GROUP_SIZE) {
                let (rank, place) = (partials[2 * group], partials[2 * group + 1]);
                winner =
                    select(rank > highest || (rank == highest && place < winner), place, winner);
                highest = max(rank, highest);
            }
            winner = winner_of(highest, winner).1;
        }
    }
    if is_last && UNIT_POS_X == 0 {
        memory_at::<u64>(pass.result)[0] = winner;
    }
}

/// The work-group's highest rank, and the first index that has it.
#[cube]
fn winner_of(rank: u64, index: u64) -> (u64, u64) {
    let group = work_group();
    let highest = reduce::<WorkGroup, Maximum, u64>(&group, rank);
    (highest, reduce::<WorkGroup, Minimum, u64>(&group, select(rank == highest, index, LAST)))
}
