//! Calls of every form against the model.

use super::call::{Callable, run};
use super::case::Routine::*;
use super::case::{Case, Checker, Problem, ROUTINES, Routine};
use crate::gemm::routes::fastest;
use crate::support::{
    Data, Draw, LAYOUTS, Layout, Spacing, TRANSPOSES, allocations_of, queue, routed_queues,
    same_bits, tests,
};
use anyblas::blas::{Diag, Side, Transpose, Uplo, column_major};
use anyblas::{Complex64, Result, Route, Routing};
use fastrand::Rng;

tests![
    every_option<T>,
    small_shapes<T>,
    large_shapes<T>,
    every_edge_keeps_to_its_triangle<T>[Cpu],
    thin_shapes<T>,
    long_batches<T>,
    middling_shapes<T>,
    short_sums<T>,
    solves_with_few_columns<T>,
    large_updates_and_solves<T>[Cuda],
    accuracy<T>,
    empty_extents<T>,
    zero_coefficients<T>,
    stored_coefficients<T>,
    results_repeat_bit_for_bit<T>,
    triangles_keep_infinities_out_of_earlier_rows[Ranges],
    small_vendor_calls_allocate_nothing[Vendor],
];

fn every_option<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(1);
    for layout in LAYOUTS {
        for uplo in [Uplo::Lower, Uplo::Upper] {
            for trans in TRANSPOSES {
                for side in [Side::Left, Side::Right] {
                    checker.check_each(&ROUTINES, &[[5, 3, 1], [3, 6, 2]], |case, _| {
                        (case.layout, case.uplo, case.side) = (layout, uplo, side);
                        if trans != Transpose::Yes || !case.routine.is_hermitian() {
                            case.transposes[0] = trans;
                        }
                    });
                }
            }
        }
    }
    Ok(())
}

fn small_shapes<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(2);
    for (count, largest) in [(16, 2), (8, 9), (2, 35)] {
        checker.check_each(&ROUTINES, &vec![[0, 0, 3]; count], |case, rng| {
            (case.order, case.other) = (rng.usize(1..=largest), rng.usize(1..=largest));
        });
    }
    Ok(())
}

fn large_shapes<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(3);
    checker.check_each(&ROUTINES, &[[67, 35, 2]], |_, _| ());
    checker.check_each(&[Symm, Hemm, Gemmt, Trmm, Trsm], &[[275, 3, 1]], |_, _| ());
    checker.check_each(&[Syrk, Herk, Syr2k, Her2k], &[[99, 2, 1]], |_, _| ());
    checker.check_each(&[Gemmt, Syr2k], &[[150, 66, 1]], |_, _| ());
    checker.check_each(&[Trmm, Trsm], &[[140, 5, 2]; 2], |_, _| ());
    checker.check_each(&[Trsm], &[[133, 141, 2]], |_, _| ());
    Ok(())
}

/// The diagonal can cross a register tile in many ways, and each has a mask of its own.
fn every_edge_keeps_to_its_triangle<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(15);
    let shapes: Vec<_> = (97..=120).map(|order| [order, 1, 1]).collect();
    for uplo in [Uplo::Lower, Uplo::Upper] {
        checker.check_each(&[Gemmt], &shapes, |case, _| {
            (case.layout, case.uplo) = (Layout::ColumnMajor, uplo);
        });
    }
    Ok(())
}

fn thin_shapes<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(4);
    checker.check_each(&ROUTINES, &[[3, 700, 2], [70, 1, 1]], |_, _| ());
    checker.check_each(&[Gemmt, Syrk, Herk, Syr2k, Her2k], &[[3, 9001, 2]], |_, _| ());
    Ok(())
}

/// Under `PreferKernels` each of these compiles a kernel for its shape.
fn long_batches<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(5);
    checker.check_each(&[Syrk, Herk], &[[5, 4, 131]], |_, _| ());
    checker.check_each(&[Trsm], &[[3, 3, 523], [8, 6, 131], [18, 9, 67]], |_, _| ());
    Ok(())
}

/// Where the device has matrix cores, they take these.
fn middling_shapes<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(11);
    checker.check_each(&[Syrk, Herk], &[[35, 46, 64]], |_, _| ());
    checker.check_each(&[Gemmt, Herk, Her2k], &[[45, 1100, 1]], |_, _| ());
    checker.check_each(&[Symm, Hemm, Trmm], &[[140, 110, 1]], |_, _| ());
    checker.check_each(&[Gemmt, Syrk], &[[131, 80, 1]], |_, _| ());
    Ok(())
}

/// Checks each routine at each `[order, other, batch]`, and that the default route is `kernel`.
fn check_route<T: Callable>(
    seed: u64, routines: &[Routine], shapes: &[[usize; 3]], kernel: &'static str,
) -> Result<()> {
    let mut checker = Checker::new::<T>(seed);
    for routine in checker.among(routines) {
        for &[order, other, batch] in shapes {
            let case = Case::draw(&mut checker.rng, routine, order, other, batch);
            assert_eq!(checker.check(case)[0], fastest(Route::Kernel(kernel)), "{case:?}");
        }
    }
    Ok(())
}

fn short_sums<T: Callable>() -> Result<()> {
    check_route::<T>(12, &[Gemmt, Syrk, Herk, Syr2k, Her2k], &[[411, 2, 1]], "gemm_short")
}

fn solves_with_few_columns<T: Callable>() -> Result<()> {
    check_route::<T>(13, &[Trsm], &[[41, 5, 3], [100, 2, 2], [200, 7, 3]], "solve_vector")
}

/// The cores' larger blocks, a launch for each term, and a solve by large steps.
fn large_updates_and_solves<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(14);
    checker.check_each(&[Syrk, Herk], &[[100, 40, 64], [730, 50, 1]], |_, _| ());
    checker.check_each(&[Syr2k, Her2k], &[[905, 96, 1]], |_, _| ());
    checker.check_each(&[Trsm], &[[700, 150, 1]], with_fractions::<T>);
    Ok(())
}

fn with_fractions<T: Callable>(case: &mut Case, rng: &mut Rng) {
    [case.alpha, case.beta] = [(); 2].map(|()| 2.0 * rng.number(T::TYPE, Data::Fractions));
    case.data = Data::Fractions;
}

fn accuracy<T: Callable>() -> Result<()> {
    let shapes = [[1, 1, 9], [4, 1, 3], [7, 9, 2], [7, 9, 1], [45, 20, 1]];
    let mut checker = Checker::new::<T>(6);
    checker.check_each(&ROUTINES, &shapes, with_fractions::<T>);
    checker.check_each(&[Trsm], &[[150, 4, 1], [270, 2, 1], [270, 2, 1]], with_fractions::<T>);
    Ok(())
}

fn empty_extents<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(7);
    for routine in checker.among(&ROUTINES) {
        for [order, other, batch] in
            [[0, 3, 1], [0, 0, 2], [3, 3, 0], [3, 0, 1], [3, 0, 2], [45, 0, 1]]
        {
            let case = Case::draw(&mut checker.rng, routine, order, other, batch);
            let (routes, (rows, cols)) = (checker.check(case), case.output());
            if rows * cols * case.batch == 0 {
                assert_eq!(routes, [Route::Nothing; 3], "{case:?}");
            }
        }
    }
    Ok(())
}

/// Checks each routine, at one shape for each way that it is computed, after each of `changes`.
fn check_changed(mut checker: Checker, changes: &[fn(&mut Case)]) -> Result<()> {
    for change in changes {
        checker.check_each(&ROUTINES, &[[5, 3, 2], [42, 2, 1]], |case, _| change(case));
        checker.check_each(&[Syrk, Her2k, Trmm, Trsm], &[[130, 1, 1]], |case, _| change(case));
    }
    Ok(())
}

fn zero_coefficients<T: Callable>() -> Result<()> {
    check_changed(
        Checker::new::<T>(8),
        &[
            |case| (case.alpha, case.beta) = (Complex64::ZERO, Complex64::new(2.0, 1.0)),
            |case| (case.alpha, case.beta) = (Complex64::ZERO, Complex64::ZERO),
            |case| (case.alpha, case.beta) = (Complex64::ZERO, Complex64::ONE),
        ],
    )
}

fn stored_coefficients<T: Callable>() -> Result<()> {
    check_changed(
        Checker::new::<T>(9),
        &[
            |case| case.is_stored = [true, true],
            |case| (case.beta, case.is_stored) = (Complex64::ZERO, [false, true]),
            |case| (case.alpha, case.is_stored) = (Complex64::ZERO, [true, false]),
        ],
    )
}

fn results_repeat_bit_for_bit<T: Callable>() -> Result<()> {
    let rng = &mut Rng::with_seed(10);
    for (routine, order, other) in [(Syrk, 3, 9001), (Trsm, 140, 5), (Symm, 67, 3)] {
        let mut case =
            Case { spacings: [Spacing::Packed; 3], ..Case::draw(rng, routine, order, other, 1) };
        with_fractions::<T>(&mut case, rng);
        let places = case.draw_places(rng);
        let problem = Problem::new(rng, T::TYPE, case, places);
        for ((routing, mut q), (_, mut other)) in routed_queues().into_iter().zip(routed_queues()) {
            let first = run::<T>(&problem, &mut q)?;
            assert!(same_bits(&first, &run::<T>(&problem, &mut other)?), "{case:?}, {routing:?}");
        }
    }
    Ok(())
}

/// A method that multiplied by the zeros of the triangle would turn them into NaN.
fn triangles_keep_infinities_out_of_earlier_rows() -> Result<()> {
    let mut q = queue();
    q.set_routing(Routing::PreferKernels);
    let (side, uplo, trans, diag) = (Side::Left, Uplo::Lower, Transpose::No, Diag::NonUnit);
    for (m, n) in [(3, 1), (40, 8)] {
        let columns = |row: fn(f32) -> f32| {
            let column = (1..m).map(|i| row(i as f32)).chain([f32::INFINITY]);
            column.collect::<Vec<_>>().repeat(n)
        };
        let (a, sums) = (q.upload(&vec![1.0_f32; m * m])?, columns(|i| i * (i + 1.0) / 2.0));
        let mut b = q.upload(&sums)?;
        column_major::trsm(&mut q, side, uplo, trans, diag, m, n, 1.0, &a, m, &mut b, m)?;
        assert_eq!(q.download(&b)?, columns(|i| i));
        column_major::trmm(&mut q, side, uplo, trans, diag, m, n, 1.0, &a, m, &mut b, m)?;
        assert_eq!(q.download(&b)?, sums);
    }
    Ok(())
}

fn small_vendor_calls_allocate_nothing() -> Result<()> {
    let mut q = queue();
    q.set_routing(Routing::PreferVendor);
    let (a, mut c) = (q.upload(&[1.0_f32; 64])?, q.zeros::<f32>(64)?);
    let (side, uplo, no) = (Side::Left, Uplo::Lower, Transpose::No);
    let mut calls = || {
        column_major::syrk(&mut q, uplo, no, 8, 8, 1.0, &a, 8, 0.5, &mut c, 8)?;
        column_major::symm(&mut q, side, uplo, 8, 8, 1.0, &a, 8, &a, 8, 0.5, &mut c, 8)?;
        column_major::trsm(&mut q, side, uplo, no, Diag::Unit, 8, 8, 1.0, &a, 8, &mut c, 8)
    };
    // The first call may make the library's handle.
    calls()?;
    assert_eq!(allocations_of(calls)?.host_bytes, 0);
    assert_eq!(q.last_route(), Some(Route::Vendor));
    Ok(())
}
