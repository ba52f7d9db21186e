//! The compute modes give up only the precision that they say, and only when asked.

use super::case::{Case, Checker};
use crate::support::{Data, Need, queue, tests};
use anyblas::blas::{Transpose::No, Uplo, column_major};
use anyblas::{ComputeMode, Queue, Result, Route, Routing, Scalar};
use fastrand::Rng;

tests![
    every_form_is_right_in_each_mode<T>,
    halves_keep_each_element_accurate[Compiler],
    halves_pass_on_infinities_and_nan[Compiler],
    huge_halves_span_blocks_and_panels[Gpu, Compiler],
    tf32_reaches_only_the_products_that_ask[Cuda],
];

const HALVES: Route = Route::Kernel("gemm_halves");

/// Small integers are exact in either mode.
fn every_form_is_right_in_each_mode<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(30);
    checker.set_compute_mode(ComputeMode::FloatToTf32);
    checker.check_drawn(1, |rng| Case::draw(rng, [64, 65, 66], 1));
    checker.set_compute_mode(ComputeMode::FloatToF16x2);
    checker.check_drawn(12, |rng| Case::draw_within(rng, 9, 2));
    checker
        .check_drawn(1, |rng| Case { data: Data::Fractions, ..Case::draw(rng, [20, 35, 150], 1) });
    Ok(())
}

fn splitting_queue() -> Queue {
    let mut q = queue();
    q.set_compute_mode(ComputeMode::FloatToF16x2);
    q.set_routing(Routing::PreferKernels);
    q
}

/// Compares each element of A·B that `is_checked` with its own terms, as `f32` sums would be.
fn check_elements(
    q: &mut Queue, [m, n, k]: [usize; 3], a: impl Fn(usize, usize) -> f32,
    b: impl Fn(usize, usize) -> f32, is_checked: impl Fn(usize) -> bool,
) -> Result<()> {
    let a: Vec<_> = (0..m * k).map(|at| a(at % m, at / m)).collect();
    let b: Vec<_> = (0..k * n).map(|at| b(at % k, at / k)).collect();
    let (left, right, mut c) = (q.upload(&a)?, q.upload(&b)?, q.zeros::<f32>(m * n)?);
    column_major::gemm(q, No, No, m, n, k, 1.0, &left, m, &right, k, 0.0, &mut c, m)?;
    assert_eq!(q.last_route(), Some(HALVES));
    for (at, got) in q.download(&c)?.into_iter().enumerate().filter(|(at, _)| is_checked(*at)) {
        let terms = (0..k).map(|p| f64::from(a[at % m + p * m]) * f64::from(b[p + at / m * k]));
        let (sum, size) =
            terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        let is_right = match sum {
            _ if sum.is_nan() => got.is_nan(),
            _ if sum.is_infinite() => f64::from(got) == sum,
            _ => (f64::from(got) - sum).abs() <= 8.0 * f64::from(f32::EPSILON) * size,
        };
        assert!(is_right, "element {at} is {got}, not {sum}");
    }
    Ok(())
}

fn fraction(row: usize, col: usize) -> f32 {
    // The first draws from nearby seeds are correlated.
    2.0 * Rng::with_seed((row << 20 | col) as u64).fork().f32() - 1.0
}

fn halves_keep_each_element_accurate() -> Result<()> {
    let power = |index: usize| 2.0_f32.powi(index as i32 % 7 * 18 - 54);
    let q = &mut splitting_queue();
    let scalings: [fn(usize, usize) -> [usize; 2]; 2] =
        [|line, _| [line, line], |_, depth| [depth, 6 - depth % 7]];
    for scaling in scalings {
        let a = |row, depth| fraction(row, depth) * power(scaling(row, depth)[0]);
        let b = |depth, col| fraction(depth, col + 99) * power(scaling(col, depth)[1]);
        check_elements(q, [37, 9, 21], a, b, |_| true)?;
    }
    let subnormal = |row, depth| fraction(row, depth) * 1e-40;
    check_elements(q, [3, 4, 5], subnormal, |depth, col| fraction(depth, col) * 3e38, |_| true)
}

fn halves_pass_on_infinities_and_nan() -> Result<()> {
    let a = |row, depth| match (row, depth) {
        (1, 2) => f32::INFINITY,
        (5, 0) => f32::NAN,
        _ => fraction(row, depth),
    };
    let b =
        |depth, col| if (depth, col) == (3, 2) { f32::NEG_INFINITY } else { fraction(depth, col) };
    check_elements(&mut splitting_queue(), [70, 67, 6], a, b, |_| true)
}

fn huge_halves_span_blocks_and_panels() -> Result<()> {
    let mut q = splitting_queue();
    q.set_routing(if Need::Cuda.is_met() { Routing::Fastest } else { Routing::PreferKernels });
    // No row of A is a column of B: the bound is for long sums whose terms have either sign.
    let line = |depth: usize, seed| fraction(depth % 1009, seed) * (1 + depth / 4000) as f32;
    let (a, b) = (|row, depth| line(depth, 499 + row % 499), |depth, col| line(depth, col % 499));
    check_elements(&mut q, [4111, 8201, 8300], a, b, |at| at % 80_021 == 0)
}

fn tf32_reaches_only_the_products_that_ask() -> Result<()> {
    const N: usize = 512;
    let (mut q, mut other) = (queue(), queue());
    let fine = 1024.0_f32 + 0.125;
    let diagonal = |value| {
        (0..N * N).map(|at| if at % (N + 1) == 0 { value } else { 0.0 }).collect::<Vec<_>>()
    };
    let (a, b, mut c) = (q.upload(&diagonal(fine))?, q.upload(&diagonal(1.0))?, q.zeros(N * N)?);
    let mut product = |q: &mut Queue| {
        column_major::gemm(q, No, No, N, N, N, 1.0, &a, N, &b, N, 0.0, &mut c, N)?;
        Ok::<_, anyblas::Error>(q.download(c.slice(..1))?[0])
    };
    q.set_compute_mode(ComputeMode::FloatToTf32);
    assert_eq!([product(&mut q)?, product(&mut other)?], [1024.0, fine]);
    let mut gram = q.zeros(N * N)?;
    column_major::syrk(&mut q, Uplo::Lower, No, N, N, 1.0, &a, N, 0.0, &mut gram, N)?;
    assert_eq!(q.download(gram.slice(..1))?, [fine * fine]);
    q.set_compute_mode(ComputeMode::Standard);
    assert_eq!(product(&mut q)?, fine);
    Ok(())
}
