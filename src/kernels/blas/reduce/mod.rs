//! Sums and searches over vectors.
//!
//! Each work-group reduces the tiles that fall to it. If there are several groups, they leave their
//! outcomes in the scratch memory, and the last to do so combines them all. The order depends on
//! the length and the device, and not on the increments, the alignment or which group is last.

mod search;
mod sums;

use super::KernelWork;
use super::number::{Number, compute_in, zero};
use super::operand::Operand;
use crate::backend::Target;
use crate::backend::ops::{Extreme, Reduce, Reduction};
use crate::kernels::compile::intrinsics::{device_fence, memory_at};
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::{Result, Route, ScalarType, Scope, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;
use sums::Terms;

const GROUP_SIZE: usize = 256;
/// Few enough that all are resident at once, whatever registers the kernel takes.
const GROUPS_PER_UNIT: usize = 4;
/// What a work-item has in flight from each vector.
const ITEM_BYTES: usize = 64;
/// One group gets through this many tiles sooner than several can pool their outcomes.
const LONE_TILES: usize = 4;
/// Room for what one group leaves.
const PARTIAL_BYTES: usize = 24;
/// The vendor's dot product takes longer to start, and is at the memory limit from here on.
const VENDOR_DOT_BYTES: usize = 64 << 20;

/// A [`Reduce`] in a kernel.
#[derive(CubeType, Clone, Copy)]
pub struct Pass {
    n: usize,
    x: Operand,
    y: Operand,
    partials: u64,
    /// Of the groups that have left their outcomes.
    counter: u64,
    result: u64,
    addend: f64,
    /// A wide sum is rounded to the elements' type.
    is_narrowed: bool,
    /// A search is for the smallest magnitude.
    is_reversed: bool,
}

device_copy!(Pass { n, x, y, partials, counter, result, addend, is_narrowed, is_reversed });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reducer {
    Sum(ScalarType, Terms),
    Search(ScalarType),
}

impl Program for Reducer {
    const NAME: &'static str = "reduce";
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = Pass;
    type Plan = Self;

    fn plan(&self, _: &Target) -> Result<Self> {
        Ok(*self)
    }

    fn group_size(_: &Self) -> [u32; 3] {
        [GROUP_SIZE as u32, 1, 1]
    }

    fn expand(&reducer: &Self, ir: &Ir, pass: PassExpand) {
        let (Self::Sum(ty, _) | Self::Search(ty)) = reducer;
        compute_in(ir, ty);
        match reducer {
            Self::Sum(_, terms) => sums::emit(ir, &pass, ty, terms),
            Self::Search(_) => search::search::expand(ir, &pass, ty),
        }
    }
}

/// The elements of a tile that each work-item takes.
const fn items(ty: ScalarType) -> usize {
    ITEM_BYTES / ty.size()
}

impl KernelWork for Reduce {
    #[inline]
    fn beats_vendor(&self) -> bool {
        self.reduction != Reduction::Dot || self.n < VENDOR_DOT_BYTES / self.ty.size()
    }

    /// cuBLAS's norm loses subnormal elements, and a NaN that lies beside an infinity.
    #[inline]
    fn needs_kernel(&self) -> bool {
        self.reduction == Reduction::Norm
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        let &Reduce { ty, reduction, n, .. } = self;
        let mut pass = Pass {
            n,
            x: self.x.into(),
            y: self.y.into(),
            partials: 0,
            counter: 0,
            result: self.result as u64,
            addend: 0.0,
            is_narrowed: false,
            is_reversed: reduction == Reduction::IndexOf(Extreme::Smallest),
        };
        let reducer = match reduction {
            Reduction::Dot => Reducer::Sum(ty, Terms::Products),
            Reduction::WideDot { addend, result_ty } => {
                (pass.addend, pass.is_narrowed) = (addend.into(), result_ty == ty);
                Reducer::Sum(ty, Terms::WideProducts)
            }
            Reduction::AbsoluteSum => Reducer::Sum(ty, Terms::Magnitudes),
            Reduction::Norm => Reducer::Sum(ty, Terms::Squares),
            Reduction::IndexOf(_) => Reducer::Search(ty),
        };
        let (tiles, mut groups) = (n.div_ceil(items(ty) * GROUP_SIZE), 1);
        if tiles > LONE_TILES {
            let (units, scratch) = (scope.compiler()?.target().compute_units, scope.scratch());
            let most = (units as usize * GROUPS_PER_UNIT).min(scratch.len() / PARTIAL_BYTES);
            groups = tiles.min(most).max(1);
            (pass.partials, pass.counter) = (scratch.addr() as u64, scope.counter()? as u64);
        }
        // SAFETY: it reads within the vectors, each group writes a slot of its own, and one
        // work-item of the last writes the result.
        unsafe { launch(scope, &reducer, &pass, |_, _| [groups, 1, 1])? };
        Ok(Route::Kernel(Reducer::NAME))
    }
}

#[cube]
impl Pass {
    /// Whether all other groups have left their outcomes too. The whole work-group calls this
    /// together, once its first work-item has left its own.
    fn is_last(&self) -> bool {
        let mut earlier = Shared::<[u32]>::new_slice(1usize);
        if UNIT_POS_X == 0 {
            let counter = memory_at::<Atomic<u32>>(self.counter);
            device_fence();
            earlier[0] = counter[0].fetch_add(1u32);
            if earlier[0] == CUBE_COUNT_X - 1 {
                counter[0].store(0u32);
                device_fence();
            }
        }
        sync_cube();
        earlier[0] == CUBE_COUNT_X - 1
    }
}

/// The part of a tile that a work-item takes: every `GROUP_SIZE`-th element from `first` on.
#[derive(CubeType)]
struct Share {
    first: usize,
    /// From `first` to the end of the vector or of the tile.
    reach: u32,
    #[cube(comptime)]
    items: usize,
}

#[cube]
impl Share {
    /// `first` is below `n`.
    fn new(first: usize, n: usize, #[comptime] items: usize) -> Share {
        Share { first, reach: min(n - first, comptime!(items * GROUP_SIZE)) as u32, items }
    }

    fn has(&self, #[comptime] item: usize) -> bool {
        self.reach > comptime!((item * GROUP_SIZE) as u32)
    }

    /// The stored elements, and zeros past the end. All the loads are in flight together.
    fn load(&self, vector: &Operand) -> Array<Number> {
        let stride = vector.row_stride * Number::size().comptime() as u64;
        let mut address = vector.address + self.first as u64 * stride;
        let mut elements = Array::<Number>::new(self.items);
        #[unroll]
        for item in 0..self.items {
            elements[item] = zero();
            if self.has(item) {
                elements[item] = memory_at::<Number>(address)[0];
            }
            address += stride * GROUP_SIZE as u64;
        }
        elements
    }
}

/// Where this work-item's first share starts, and how far it is to its next.
#[cube]
fn walk(#[comptime] items: usize) -> (usize, usize) {
    let tile = comptime!(items * GROUP_SIZE);
    (CUBE_POS_X as usize * tile + UNIT_POS_X as usize, CUBE_COUNT_X as usize * tile)
}
