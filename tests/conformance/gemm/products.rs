//! Products of every form against the model.

use super::case::{Case, Checker, Home, Routine};
use super::routes::fastest;
use crate::support::{Data, Draw, LAYOUTS, Layout, Need, Spacing, TRANSPOSES, tests};
use anyblas::{Complex64, Result, Route, Scalar};
use fastrand::Rng;

tests![
    every_layout_and_transpose<T>,
    every_spacing<T>,
    small_batches<T>,
    long_batches<T>,
    packed_squares<T>,
    middling_shapes<T>,
    few_rows<T>,
    short_sums<T>,
    large_matrices<T>,
    one_long_extent<T>,
    views_with_any_strides<T>[AnyStrides],
    accuracy<T>,
    empty_extents<T>,
    zero_coefficients<T>,
    stored_coefficients<T>,
    stored_zero_beta_ignores_c<T>,
    stored_zero_alpha_ignores_a_and_b<T>[AnyStrides],
];

/// Long enough for a kernel made for the shape, so each such case compiles one. It is prime, so
/// the last work-group is not full.
const LONG: usize = 131;

fn every_layout_and_transpose<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(1);
    for (routine, batch) in [(Routine::Gemm, 1), (Routine::GemmBatch, 3), (Routine::GemmViews, 2)] {
        for layout in LAYOUTS {
            for transposes in TRANSPOSES.into_iter().flat_map(|a| TRANSPOSES.map(|b| [a, b])) {
                for (extents, spacing) in
                    [([5, 3, 4], Spacing::Padded), ([2, 7, 3], Spacing::Packed)]
                {
                    let plain = Case::plain(extents, batch);
                    let spacings = [spacing; 3];
                    checker.check(Case { routine, layout, transposes, spacings, ..plain });
                }
            }
        }
    }
    Ok(())
}

fn every_spacing<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(2);
    for [a, b] in Spacing::INPUTS.into_iter().flat_map(|a| Spacing::INPUTS.map(|b| [a, b])) {
        for c in Spacing::OUTPUTS {
            checker
                .check_drawn(1, |rng| Case { spacings: [a, b, c], ..Case::draw_within(rng, 6, 4) });
        }
    }
    Ok(())
}

fn small_batches<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(3);
    for (count, largest, most) in [(100, 3, 40), (60, 9, 9), (20, 35, 3)] {
        checker.check_drawn(count, |rng| {
            let batch = rng.usize(1..=most);
            Case::draw_within(rng, largest, batch)
        });
    }
    Ok(())
}

fn long_batches<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(4);
    for (count, largest, batch) in [(4, 4, 8 * LONG), (6, 12, LONG), (2, 32, 67)] {
        checker.check_drawn(count, |rng| Case::draw_within(rng, largest, batch));
    }
    Ok(())
}

fn packed_squares<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(5);
    for (n, batch) in [(2, 9 * LONG), (3, 5 * LONG), (8, LONG), (16, 67), (32, 65)] {
        let plain = Case::plain([n; 3], batch);
        checker
            .check(Case { beta: if n % 16 == 0 { Complex64::ZERO } else { plain.beta }, ..plain });
    }
    Ok(())
}

/// Where the device has matrix cores, they take these: in one block or several, and in parts.
fn middling_shapes<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(15);
    for (extents, batch) in [([34, 33, 35], 64), ([48, 40, 72], 2), ([33, 41, 700], 1)] {
        let case = Case::draw(&mut checker.rng, extents, batch);
        let [.., preferred] = checker.check(case);
        assert!(
            preferred == Route::Kernel("gemm_cores") || !Need::MatrixCores.is_met(),
            "{case:?}"
        );
    }
    Ok(())
}

/// The matrix cores take the transpose of such a product.
fn few_rows<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(16);
    let k = 1900 / size_of::<T>();
    let case = Case::draw(&mut checker.rng, [9, 1500, k], 1);
    let [fastest, ..] = checker.check(Case { layout: Layout::ColumnMajor, ..case });
    assert!(fastest == Route::Kernel("gemm_cores") || !Need::MatrixCores.is_met(), "{case:?}");
    Ok(())
}

fn short_sums<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(17);
    for (extents, batch) in [([431, 403, 2], 1), ([29, 27, 4], 190), ([70, 67, 1], 43)] {
        let case = Case::draw(&mut checker.rng, extents, batch);
        assert_eq!(checker.check(case)[0], fastest(Route::Kernel("gemm_short")), "{case:?}");
    }
    Ok(())
}

fn large_matrices<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(6);
    for (extents, batch) in [
        ([97, 66, 130], 1),
        ([33, 65, 40], 3),
        ([700, 1, 70], 2),
        ([1, 700, 70], 2),
        ([150, 130, 1], 1),
        ([2, 3, 5000], 2),
    ] {
        checker.check_drawn(1, |rng| Case::draw(rng, extents, batch));
    }
    Ok(())
}

/// Under `PreferKernels` each of these compiles a kernel for its shape.
fn one_long_extent<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(14);
    for (extents, batch) in [([4133, 3, 2], 2), ([2, 4608, 5], 1), ([17, 6, 4099], 1)] {
        let case = Case::draw(&mut checker.rng, extents, batch);
        let kernel = if extents[2] > 4096 { "gemm_split" } else { "gemm_staged" };
        let [.., preferred] = checker.check(case);
        assert!(preferred == Route::Kernel(kernel) || !Need::Compiler.is_met(), "{case:?}");
    }
    Ok(())
}

fn views_with_any_strides<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(7);
    for (count, largest, batch) in [(40, 4, 1), (80, 7, 3), (6, 40, 2), (3, 6, LONG)] {
        checker.check_drawn(count, |rng| {
            let case = Case::draw_within(rng, largest, batch);
            let scatter = |other| rng.pick(&[Spacing::Scattered, Spacing::Scattered, other]);
            Case { routine: Routine::GemmViews, spacings: case.spacings.map(scatter), ..case }
        });
    }
    Ok(())
}

fn accuracy<T: Scalar>() -> Result<()> {
    let with_fractions = |rng: &mut Rng, case| {
        let [alpha, beta] = [(); 2].map(|()| 2.0 * rng.number(T::TYPE, Data::Fractions));
        Case { alpha, beta, data: Data::Fractions, ..case }
    };
    let mut checker = Checker::new::<T>(8);
    for (count, extents, batch) in [
        (20, [1, 1, 1], 9),
        (10, [4, 5, 1], 9),
        (10, [7, 3, 9], 5),
        (2, [6, 8, 7], LONG),
        (1, [50, 40, 90], 1),
        (1, [3, 2, 4000], 1),
    ] {
        checker.check_drawn(count, |rng| {
            let case = Case::draw(rng, extents, batch);
            with_fractions(rng, case)
        });
    }
    Ok(())
}

fn empty_extents<T: Scalar>() -> Result<()> {
    let mut checker = Checker::new::<T>(9);
    for zeros in 1..16 {
        let [m, n, k, batch] = [0, 1, 2, 3].map(|axis| if zeros >> axis & 1 == 1 { 0 } else { 3 });
        for routine in [Routine::GemmBatch, Routine::GemmViews].repeat(4) {
            let case = Case { routine, ..Case::draw(&mut checker.rng, [m, n, k], batch) };
            let routes = checker.check(case);
            if m * n * batch == 0 || case.beta == Complex64::ONE {
                assert_eq!(routes, [Route::Nothing; 3], "{case:?}");
            }
        }
    }
    checker.check(Case::plain([3, 4, 0], LONG));
    Ok(())
}

/// One shape for each way that a product is computed.
const SHAPES: [([usize; 3], usize); 4] =
    [([1, 1, 1], 1), ([5, 4, 3], 7), ([4, 4, 4], LONG), ([40, 35, 33], 1)];

/// Checks each of [`SHAPES`] after `change`.
fn check_shapes(mut checker: Checker, changes: &[fn(&mut Case)]) -> Result<()> {
    for (extents, batch) in SHAPES {
        for change in changes {
            let spacings = [if batch == LONG { Spacing::Packed } else { Spacing::Padded }; 3];
            let mut case = Case { spacings, ..Case::plain(extents, batch) };
            change(&mut case);
            checker.check(case);
        }
    }
    Ok(())
}

fn zero_coefficients<T: Scalar>() -> Result<()> {
    check_shapes(
        Checker::new::<T>(10),
        &[
            |case| case.alpha = Complex64::ZERO,
            |case| case.beta = Complex64::ZERO,
            |case| (case.alpha, case.beta) = (Complex64::ZERO, Complex64::ZERO),
            |case| (case.alpha, case.beta) = (Complex64::ZERO, Complex64::ONE),
            // Zero only for the real types.
            |case| (case.alpha, case.beta) = (Complex64::I, Complex64::I),
        ],
    )
}

fn stored_coefficients<T: Scalar>() -> Result<()> {
    check_shapes(
        Checker::new::<T>(11),
        &[
            |case| case.homes = [Home::Device, Home::Device],
            |case| case.homes = [Home::Host, Home::Host],
            |case| case.homes = [Home::Device, Home::Host],
            |case| case.homes = [Home::Host, Home::Device],
            |case| (case.alpha, case.homes) = (Complex64::ZERO, [Home::Host, Home::Device]),
        ],
    )
}

fn stored_zero_beta_ignores_c<T: Scalar>() -> Result<()> {
    check_shapes(
        Checker::new::<T>(12),
        &[
            |case| (case.beta, case.homes) = (Complex64::ZERO, [Home::Host, Home::Device]),
            |case| (case.beta, case.homes) = (Complex64::ZERO, [Home::Device, Home::Host]),
        ],
    )
}

fn stored_zero_alpha_ignores_a_and_b<T: Scalar>() -> Result<()> {
    check_shapes(
        Checker::new::<T>(13),
        &[|case| (case.alpha, case.homes) = (Complex64::ZERO, [Home::Device, Home::Host])],
    )
}
