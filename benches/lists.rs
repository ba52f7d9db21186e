//! Grouped calls with one group, beside cuBLAS's calls on lists of pointers.
//!
//! Members in rising order are a strided batch, and in falling order they are not. cuBLAS's lists
//! are on the device before the clock starts.

mod support;

use anyblas::blas::{GemmGroup, GemvGroup, TrsmGroup, column_major};
use anyblas::prelude::*;
use std::time::Duration;
use support::case::Case;
use support::jobs::Job;
use support::{Number, Operands, Outcome, bench_runner, time_calls};

/// The order of the square matrices, and their number.
const SHAPES: [[usize; 2]; 5] = [[5, 20], [8, 1000], [8, 100_000], [29, 20_000], [100, 500]];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    Rising,
    Falling,
}

fn main() -> Outcome<()> {
    let (criterion, device) = (&mut support::criterion(), &Device::best()?);
    for op in ["gemm", "gemv", "trsm"] {
        for [n, batch] in SHAPES {
            let (op, trans) = (op.to_owned(), "NN".to_owned());
            let case = Case { op, ty: "f32".to_owned(), trans, m: n, n, k: n, batch, pad: 0 };
            bench::<f32>(criterion, device, &case)?;
            bench::<f64>(criterion, device, &Case { ty: "f64".to_owned(), ..case })?;
        }
    }
    criterion.final_summary();
    Ok(())
}

fn bench<T: Number>(
    criterion: &mut criterion::Criterion, device: &Device, case: &Case,
) -> Outcome<()> {
    let (queue, job) = (&mut Queue::new(device)?, &Job::<T>::new(case)?);
    let operands = &mut Operands::new(queue, job)?;
    let group = &mut criterion.benchmark_group(format!("lists,{case}"));
    for order in [Order::Rising, Order::Falling] {
        bench_runner(group, &format!("{order:?}"), |calls| {
            ours(queue, case, operands, order, calls)
        });
    }
    #[cfg(feature = "cuda-backend")]
    if device.backend() == anyblas::BackendKind::Cuda {
        let cublas = &mut support::cublas::Cublas::new(device)?;
        let runner = cublas.runner_in(support::raw::Form::Listed, job, operands);
        bench_runner(group, "cuBLAS", runner.ok_or("cuBLAS lacks the routine")?);
    }
    Ok(())
}

#[rustfmt::skip]
fn ours<T: Number>(
    queue: &mut Queue, case: &Case, Operands { inputs, output }: &mut Operands<T>, order: Order,
    calls: u64,
) -> Outcome<Duration> {
    let &Case { n, batch, .. } = case;
    let [mut a, mut b] = [&inputs[0], &inputs[1]].map(|all| {
        Vec::from_iter((0..batch).map(|index| all.slice(index * (all.len() / batch)..)))
    });
    let stride = output.len() / batch;
    let mut c = Vec::from_iter(output.slice_mut(..).chunks(stride));
    if order == Order::Falling {
        a.reverse();
        b.reverse();
        c.reverse();
    }
    let (a, b, c) = (&a[..], &b[..], &mut c[..]);
    let (trans, alpha, beta) = (Transpose::No, T::one(), T::zero());
    match case.op.as_str() {
        "gemm" => {
            let group = &mut [GemmGroup { transa: trans, transb: trans, m: n, n, k: n, alpha, a, lda: n, b, ldb: n, beta, c, ldc: n }];
            time_calls(queue, calls, |queue| column_major::gemm_batch_grouped::<T, T>(queue, group))
        }
        "gemv" => {
            let group = &mut [GemvGroup { trans, m: n, n, alpha, a, lda: n, x: b, incx: 1, beta, y: c, incy: 1 }];
            time_calls(queue, calls, |queue| column_major::gemv_batch_grouped(queue, group))
        }
        _ => {
            let (side, uplo, diag) = (Side::Left, Uplo::Lower, Diag::NonUnit);
            let group = &mut [TrsmGroup { side, uplo, trans, diag, m: n, n, alpha, a, lda: n, b: c, ldb: n }];
            time_calls(queue, calls, |queue| column_major::trsm_batch_grouped(queue, group))
        }
    }
}
