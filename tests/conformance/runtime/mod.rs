//! Devices, queues, memory and ordering.

#[cfg(feature = "cuda")]
pub mod cuda;
#[cfg(feature = "cuda")]
pub mod cudarc;
pub mod dlpack;
pub mod foreign;
pub mod graphs;
pub mod lifetimes;
pub mod model;
pub mod ordering;
pub mod replayed;
#[cfg(feature = "rocm")]
pub mod rocm;
pub mod selection;
pub mod transfers;

use crate::devices::deferred;
use crate::support::{Need, device};
use anyblas::blas::{Transpose::No, column_major};
use anyblas::{Buffer, Device, Queue, Result, Slice, SliceMut};

/// Runs `test` on the device under test, and on `deferred` devices of many seeds.
fn on_each_schedule(test: impl Fn(&Device) -> Result<()>) -> Result<()> {
    test(device())?;
    (0..16).try_for_each(|seed| test(&deferred(seed)))
}

fn queues<const N: usize>(device: &Device) -> [Queue; N] {
    [(); N].map(|()| Queue::new(device).expect("the device opens a queue"))
}

/// Keeps a real GPU's queue busy for milliseconds, so that others overtake it. Keep the result,
/// since its memory could tie the queue to whichever gets it next.
fn stall(q: &mut Queue) -> Result<Buffer<u8>> {
    let half = if q.device() == device() && Need::Gpu.is_met() { 64 << 20 } else { 1 };
    let mut ballast = q.zeros(2 * half)?;
    for _ in 0..100 {
        let (source, destination) = ballast.slice_mut(..).split_at(half);
        q.copy(&source, destination)?;
    }
    Ok(ballast)
}

/// `y ← x·factor + y`, where `factor` holds one element.
fn add_scaled(
    q: &mut Queue, x: Slice<'_, f64>, factor: &Buffer<f64>, y: SliceMut<'_, f64>,
) -> Result<()> {
    let (len, mut y) = (y.len(), y);
    column_major::gemm(q, No, No, len, 1, 1, 1.0, x, len, factor, 1, 1.0, &mut y, len)
}
