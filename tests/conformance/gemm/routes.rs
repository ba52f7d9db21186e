//! Each route is reached, repeats its bits, and allocates nothing.

use super::case::{Case, Checker, Problem, Routine};
use crate::support::{Data, Need, allocations_of, queue, routed_queues, same_bits, tests};
use anyblas::blas::{Coefficient, Transpose::No, column_major};
use anyblas::{Complex64, Queue, Result, Route, Routing, Scalar};
use fastrand::Rng;

tests![
    small_jobs_take_the_general_kernel<T>[Compiler],
    long_batches_take_their_own_kernel_on_request<T>[Compiler],
    big_batches_are_right_by_the_fastest_route<T>,
    large_matrices_go_to_the_vendor[Vendor],
    results_repeat_bit_for_bit<T>,
    a_batch_of_one_is_gemm,
    vendor_calls_allocate_nothing[Vendor],
    gemm_takes_no_device_memory[Emulator],
    a_stored_alpha_reaches_every_block[Cuda],
];

const DIRECT: Route = Route::Kernel("gemm_direct");
const STAGED: Route = Route::Kernel("gemm_staged");

fn vendor_or(kernel: Route) -> Route {
    if Need::Emulator.is_met() { kernel } else { Route::Vendor }
}

/// The route of [`Routing::Fastest`] where its rules choose `kernel`.
pub fn fastest(kernel: Route) -> Route {
    if Need::Compiler.is_met() && !Need::Rocm.is_met() { kernel } else { Route::Vendor }
}

fn small_jobs_take_the_general_kernel<T: Scalar>() -> Result<()> {
    let routes = Checker::new::<T>(20).check(Case::plain([4, 5, 6], 10));
    assert_eq!(routes, [fastest(DIRECT), vendor_or(DIRECT), DIRECT]);
    let mut checker = Checker::new::<T>(25);
    for (extents, batch) in [([330, 301, 17], 1), ([29, 31, 35], 63)] {
        let case = Case::draw(&mut checker.rng, extents, batch);
        assert_eq!(checker.check(case)[2], Route::Kernel("gemm_tiled"), "{case:?}");
    }
    Ok(())
}

fn long_batches_take_their_own_kernel_on_request<T: Scalar>() -> Result<()> {
    let routes = Checker::new::<T>(21).check(Case::plain([4; 3], 64));
    assert_eq!(routes, [fastest(DIRECT), vendor_or(DIRECT), STAGED]);
    Ok(())
}

fn big_batches_are_right_by_the_fastest_route<T: Scalar>() -> Result<()> {
    let batch = (9 << 20) / (3 * 16 * size_of::<T>());
    let routes = Checker::new::<T>(22).check(Case::plain([4; 3], batch));
    let own = if Need::Compiler.is_met() { STAGED } else { Route::Vendor };
    assert_eq!(routes, [fastest(STAGED), vendor_or(STAGED), own]);
    Ok(())
}

fn large_matrices_go_to_the_vendor() -> Result<()> {
    let mut q = queue();
    prepared_product(&mut q, 1024, 1)?(&mut q)?;
    assert_eq!(q.last_route(), Some(Route::Vendor));
    Ok(())
}

/// A problem whose result depends on the order of its sums.
fn rounding_problem<T: Scalar>(routine: Routine, extents: [usize; 3], batch: usize) -> Problem {
    let rng = &mut Rng::with_seed(24);
    let case = Case { routine, data: Data::Fractions, ..Case::plain(extents, batch) };
    let places = case.draw_places(rng);
    Problem::new(rng, T::TYPE, case, places)
}

fn results_repeat_bit_for_bit<T: Scalar>() -> Result<()> {
    for (extents, batch) in [([4, 4, 4], 200), ([60, 50, 70], 1), ([4, 4, 6000], 1)] {
        let problem = rounding_problem::<T>(Routine::GemmBatch, extents, batch);
        for ((routing, mut q), (_, mut other)) in routed_queues().into_iter().zip(routed_queues()) {
            let first = problem.run::<T>(&mut q)?;
            for again in [&mut q, &mut other] {
                assert!(same_bits(&first, &problem.run::<T>(again)?), "{extents:?}, {routing:?}");
            }
        }
    }
    Ok(())
}

fn a_batch_of_one_is_gemm() -> Result<()> {
    let mut q = queue();
    let mut outcome = |routine| -> Result<(Vec<Complex64>, Option<Route>)> {
        Ok((rounding_problem::<f32>(routine, [70, 80, 90], 1).run::<f32>(&mut q)?, q.last_route()))
    };
    assert!(outcome(Routine::Gemm)? == outcome(Routine::GemmBatch)?);
    Ok(())
}

/// A call that multiplies `batch` squares of zeros, which are allocated now.
pub fn prepared_product(
    q: &mut Queue, n: usize, batch: usize,
) -> Result<impl FnMut(&mut Queue) -> Result<()> + use<>> {
    let (a, mut c) = (q.zeros::<f32>(n * n * batch)?, q.zeros(n * n * batch)?);
    let s = n * n;
    Ok(move |q: &mut Queue| {
        column_major::gemm_batch(
            q, No, No, n, n, n, 1.0, &a, n, s, &a, n, s, 0.5, &mut c, n, s, batch,
        )
    })
}

fn vendor_calls_allocate_nothing() -> Result<()> {
    let mut q = queue();
    q.set_routing(Routing::PreferVendor);
    for (n, batch) in [(4, 1), (4, 10), (40, 1)] {
        let mut multiply = prepared_product(&mut q, n, batch)?;
        // The first call may make the library's handle.
        multiply(&mut q)?;
        assert_eq!(allocations_of(|| multiply(&mut q))?.host_bytes, 0, "n = {n}, batch {batch}");
        assert_eq!(q.last_route(), Some(Route::Vendor));
    }
    Ok(())
}

fn gemm_takes_no_device_memory() -> Result<()> {
    for (_, mut q) in routed_queues() {
        assert_eq!(allocations_of(|| q.zeros::<f32>(1).map(drop))?.device_blocks, 1);
        for (n, batch) in [(4, 1), (4, 100), (40, 2)] {
            let mut multiply = prepared_product(&mut q, n, batch)?;
            assert_eq!(allocations_of(|| multiply(&mut q))?.device_blocks, 0);
        }
    }
    Ok(())
}

/// Each C, or each batch, is more than the memory that holds the sums.
fn a_stored_alpha_reaches_every_block() -> Result<()> {
    let mut q = queue();
    for (m, n, batch) in [(4100, 4200, 1), (700, 600, 45)] {
        let k = 70;
        let counting = |len: usize| (0..len).map(|i| (i % 13) as f32 - 6.0).collect::<Vec<_>>();
        let (a, b) = (q.upload(&counting(m * k * batch))?, q.upload(&counting(k * n * batch))?);
        let two = q.upload(&[2.0_f32])?;
        let [stored, given] = [Coefficient::from(&two), 2.0.into()].map(|alpha| {
            let mut c = q.upload(&counting(m * n * batch))?;
            column_major::gemm_batch(
                &mut q,
                No,
                No,
                m,
                n,
                k,
                alpha,
                &a,
                m,
                m * k,
                &b,
                k,
                k * n,
                3.0,
                &mut c,
                m,
                m * n,
                batch,
            )?;
            q.download(&c)
        });
        assert!(stored? == given?, "{m}×{n} in a batch of {batch}");
    }
    Ok(())
}
