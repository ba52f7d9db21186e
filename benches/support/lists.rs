//! A strided batch as the one group of a grouped call.

use super::case::Case;
use super::jobs::Job;
use super::raw::{Argument, RawCall};
use super::{Number, Operands, Outcome, Peer, compare, sample, seconds_per_call, time_calls};
use anyblas::blas::{GemmGroup, GemvGroup, SyrkGroup, TrsmGroup, column_major};
use anyblas::prelude::*;
use anyblas::{Graph, Slice, SliceMut};

pub const COLUMNS: &str = "spaced_us,scattered_us,replayed_us,vendor_lists_us";

#[derive(Clone, Copy, PartialEq)]
enum Order {
    /// The members are evenly spaced, and so a batch.
    Rising,
    /// They are not.
    Falling,
}

/// The seconds of each of the [`COLUMNS`], or NaN where there is no such call.
pub fn measure(queue: &mut Queue, peers: &mut [Peer], case: &Case) -> Outcome<[f64; 4]> {
    match (case.op.as_str(), case.scalar_type()) {
        ("gemm_batch" | "gemv_batch" | "syrk_batch" | "trsm_batch", Ok(ty)) => {
            crate::with_type!(ty, T => measure_job(queue, peers, &Job::<T>::new(case)?))
        }
        _ => Ok([f64::NAN; 4]),
    }
}

fn measure_job<T: Number>(
    queue: &mut Queue, peers: &mut [Peer], job: &Job<T>,
) -> Outcome<[f64; 4]> {
    let (raw, operands) = (job.raw.as_ref().ok_or("no raw call")?, &mut Operands::new(queue, job)?);
    (job.ours)(queue, &operands.inputs, &mut operands.output)?;
    let expected = sample(queue, &operands.output)?;
    let mut time = |order| {
        operands.reset(queue)?;
        with_call(raw, operands, order, |call| Ok(call(queue)?))?;
        compare::<T>(&sample(queue, &operands.output)?, &expected)?;
        with_call(raw, operands, order, |call| {
            seconds_per_call(|calls| time_calls(queue, calls, &mut *call))
        })
    };
    let (spaced, scattered) = (time(Order::Rising)?, time(Order::Falling)?);
    let graph = with_call(raw, operands, Order::Falling, |call| Ok(Graph::record(queue, call)?))?;
    let replayed = seconds_per_call(|calls| time_calls(queue, calls, |queue| graph.replay(queue)))?;
    drop(graph);
    let vendor = peers.first_mut().and_then(|peer| peer.runner_on_lists(job, operands));
    Ok([spaced, scattered, replayed, vendor.map_or(Ok(f64::NAN), seconds_per_call)?])
}

/// Lends `body` the grouped call, whose lists are made beforehand.
fn with_call<T: Number, R>(
    raw: &RawCall, Operands { inputs, output }: &mut Operands<T>, order: Order,
    body: impl FnOnce(&mut dyn FnMut(&mut Queue) -> anyblas::Result<()>) -> Outcome<R>,
) -> Outcome<R> {
    let [mut a, mut b] = [0, 1].map(|input| {
        Vec::from_iter((0..raw.batch).map(|index| inputs[input].slice(index * raw.stride(input)..)))
    });
    let mut c = Vec::from_iter(output.slice_mut(..).chunks(raw.stride(2)));
    if order == Order::Falling {
        a.reverse();
        b.reverse();
        c.reverse();
    }
    body(&mut |queue| call(queue, raw, [&a, &b], &mut c))
}

#[rustfmt::skip]
fn call<'a, T: Number>(
    queue: &mut Queue, raw: &RawCall, [a, b]: [&[Slice<'a, T>]; 2], c: &mut [SliceMut<'a, T>],
) -> anyblas::Result<()> {
    use Argument::{Flag, Size, Transpose};
    let (alpha, beta, diag) = (T::one(), T::zero(), Diag::NonUnit);
    let side = |flag| if flag == b'L' { Side::Left } else { Side::Right };
    let uplo = |flag| if flag == b'L' { Uplo::Lower } else { Uplo::Upper };
    match (raw.name, &raw.arguments[..]) {
        ("gemm", &[Transpose(transa), Transpose(transb), Size(m), Size(n), Size(k), _, _, Size(lda), _, _, Size(ldb), .., Size(ldc), _]) => {
            column_major::gemm_batch_grouped::<T, T>(queue, &mut [GemmGroup { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc }])
        }
        ("gemv", &[Transpose(trans), Size(m), Size(n), _, _, Size(lda), ..]) => {
            column_major::gemv_batch_grouped(queue, &mut [GemvGroup { trans, m, n, alpha, a, lda, x: b, incx: 1, beta, y: c, incy: 1 }])
        }
        ("syrk", &[Flag(half, _), Transpose(trans), Size(n), Size(k), _, _, Size(lda), .., Size(ldc), _]) => {
            column_major::syrk_batch_grouped(queue, &mut [SyrkGroup { uplo: uplo(half), trans, n, k, alpha, a, lda, beta, c, ldc }])
        }
        ("trsm", &[Flag(place, _), Flag(half, _), Transpose(trans), _, Size(m), Size(n), _, _, Size(lda), .., Size(ldb), _]) => {
            column_major::trsm_batch_grouped(queue, &mut [TrsmGroup { side: side(place), uplo: uplo(half), trans, diag, m, n, alpha, a, lda, b: c, ldb }])
        }
        (name, _) => unreachable!("{name} has other arguments"),
    }
}
