//! The direct kernel on one group, whose members it finds in a list.
//!
//! A work-group spans many tiny or thin members, where the shared launch would give each a nearly
//! empty block. The host sends only their origins.

use super::direct::{Job, LONGEST, cost, update_element};
use super::merge::Finish;
use super::reading::Reading;
use super::records::SMALL_SIDE;
use super::sharing::GROUP_SIZE;
use crate::backend::ops::{Gemm, Groupable, Matrices};
use crate::kernels::blas::program::program;
use crate::kernels::blas::table::{Piece, enough_scratch, send};
use crate::kernels::compile::{Program, launch};
use crate::{Result, Route, Routing, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

type Origins = <Gemm as Groupable>::Origins;

/// The most elements of C in one launch, whose work-items HIP counts in 32 bits.
const MOST_ELEMENTS: usize = 1 << 28;

#[derive(CubeType, Clone, Copy)]
pub struct List {
    job: Job,
    origins: u64,
}

device_copy!(List { job, origins });

program!(Listed() = "gemm_direct_grouped", listed(List), GROUP_SIZE);

/// The shared launch that a group would otherwise join.
#[derive(Clone, Copy)]
pub struct Rival {
    /// How many times as long as gemm's it takes over a block.
    pub slowness: usize,
    /// The groups of the call.
    pub groups: usize,
    pub routing: Routing,
}

/// Whether `count` such products are done sooner here. Times are counted as [`cost`] does.
pub fn suits(op: &Gemm, count: usize, rival: Rival) -> bool {
    /// Fewer blocks take as long, since they do not fill the device.
    const LEAST_BLOCKS: usize = 256;
    /// A copy and a launch.
    const START: usize = 6 << 20;
    let &Gemm { ty, m, n, k, .. } = op;
    // A longer sum needs enough elements to fill the device with their sharers.
    let longest = if (m * n).saturating_mul(count) >= GROUP_SIZE { 1 << 30 } else { LONGEST };
    // Only a matrix-vector product keeps up with a call of its own, however large it is.
    if k > longest || m * n > MOST_ELEMENTS || (m.min(n) > 1 && cost(op, 1) > 2 * START) {
        return false;
    }
    let blocks = m.div_ceil(SMALL_SIDE) * n.div_ceil(SMALL_SIDE) * count;
    let (blocks, start) = match rival {
        Rival { groups: 2.., .. } => (blocks, START),
        Rival { routing: Routing::Fastest, .. } => (blocks.max(LEAST_BLOCKS), 0),
        _ => (blocks, 0),
    };
    let shared = (blocks * rival.slowness)
        .saturating_mul(k.saturating_mul(16 * ty.size()).saturating_add(3072));
    cost(op, 1).saturating_mul(count).saturating_add(start) <= shared
}

/// # Safety
///
/// The product [`suits`] this kernel, and is valid and enlisted at each of `origins`. No output
/// overlaps another operand.
pub unsafe fn run(
    scope: &mut crate::Scope<'_, '_>, op: &Gemm, finish: Finish, origins: &[Origins],
) -> Result<Route> {
    let scratch = enough_scratch(scope)?;
    let most = (scratch.len() / size_of::<Origins>()).min(MOST_ELEMENTS / (op.m * op.n));
    // The list alone tells the members apart.
    let [a, b, c] = [op.a, op.b, op.c].map(|of| Matrices {
        origin: std::ptr::null_mut(),
        batch_stride: 0,
        ..of
    });
    for origins in origins.chunks(most) {
        let (job, groups) = Job::new(&Gemm { batch: origins.len(), a, b, c, ..*op }, finish);
        let list = List { job, origins: scratch.cast::<u8>() as u64 };
        // SAFETY: the list fits in the scratch memory, and earlier users of it run first. One
        // work-item writes each element of C, and every access is checked.
        unsafe {
            send(scope, origins, scratch.cast())?;
            launch(scope, &Listed(op.ty), &list, |_, _| [groups, 1, 1])?;
        }
    }
    Ok(Route::Kernel(Listed::NAME))
}

#[cube]
fn listed(list: &List) {
    let (update, sharing) = (&list.job.update, &list.job.sharing);
    let shared = &update.product;
    let member = sharing.place().0 / shared.m as u32 / shared.n as u32;
    let member = min(member as u64, shared.batch - 1);
    let origins = list.origins + member * comptime!(size_of::<Origins>() as u64);
    let product = shared.at(&Piece { origins, unit: 0u32 });
    update_element(&product, &update.finish, sharing, comptime!(Reading::Whole));
}
