//! Work-items that each make a part of one element's sum, and add the parts up in a fixed order.

use crate::device_copy;
use crate::kernels::blas::number::Number;
use cubecl::prelude::*;
use cubecl_core as cubecl;

pub const GROUP_SIZE: usize = 256;
/// The terms whose factors a work-item has on their way at once.
pub const TERMS: usize = 4;
/// Enough work-items to fill a large device.
const ENOUGH_ITEMS: usize = 1 << 17;

/// How the terms of a sum lie in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// So neighbouring work-items share an element.
    Adjacent,
    /// So they have neighbouring elements.
    Apart,
}

/// Which bits of a work-item's number tell it from the others of its element.
#[derive(CubeType, Clone, Copy)]
pub struct Sharing {
    bits: u32,
    lowest: u32,
    /// The elements of a work-group.
    width: u32,
}

device_copy!(Sharing { bits, lowest, width });

impl Sharing {
    /// `sharers` is a power of two, up to `group_size`.
    #[inline]
    pub fn new(group_size: usize, sharers: usize, spacing: Spacing) -> Self {
        let width = (group_size >> sharers.ilog2()) as u32;
        let lowest = if spacing == Spacing::Adjacent { 0 } else { width.ilog2() };
        Self { bits: sharers.ilog2(), lowest, width }
    }

    /// With as many as `wanted` sharers, if a sum of that `depth` keeps them busy.
    #[inline]
    pub fn up_to(group_size: usize, wanted: usize, depth: usize, spacing: Spacing) -> Self {
        let sharers = wanted.min(depth.div_ceil(TERMS)).clamp(1, group_size);
        Self::new(group_size, 1 << sharers.ilog2(), spacing)
    }

    /// With enough sharers for that many `elements` to fill the device, and to read whole sectors.
    #[inline]
    pub fn filling(elements: usize, depth: usize, spacing: Spacing) -> Self {
        let wanted = match spacing {
            Spacing::Adjacent => (ENOUGH_ITEMS / elements).max(8),
            Spacing::Apart => (ENOUGH_ITEMS / elements).min((ENOUGH_ITEMS / 4 / elements).max(64)),
        };
        Self::up_to(GROUP_SIZE, wanted, depth, spacing)
    }

    #[inline]
    pub fn groups(self, elements: usize) -> usize {
        elements.div_ceil(self.width as usize)
    }
}

#[cube]
impl Sharing {
    pub fn sharers(&self) -> u32 {
        1u32 << self.bits
    }

    /// This work-item's element along the grid's first axis, and its number among the sharers.
    pub fn place(&self) -> (u32, u32) {
        let element =
            select(self.lowest == 0, UNIT_POS_X >> self.bits, UNIT_POS_X & (self.width - 1));
        (CUBE_POS_X * self.width + element, (UNIT_POS_X >> self.lowest) & (self.sharers() - 1))
    }

    /// Gives the first sharer the totals of two sums. The whole work-group calls this together.
    pub fn add_up(
        &self, first: Number, second: Number, #[comptime] group_size: usize,
    ) -> (Number, Number) {
        let mut local = Shared::<[Number]>::new_slice(comptime!(2 * group_size));
        let (sharer, slot) = (self.place().1, 2 * UNIT_POS_X as usize);
        let mut first = first;
        let mut second = second;
        let mut half = self.sharers() / 2;
        while half > 0 {
            if sharer >= half && sharer < 2 * half {
                local[slot] = first;
                local[slot + 1] = second;
            }
            sync_cube();
            if sharer < half {
                let other = slot + ((2 * half) << self.lowest) as usize;
                first += local[other];
                second += local[other + 1];
            }
            half /= 2;
        }
        (first, second)
    }
}
