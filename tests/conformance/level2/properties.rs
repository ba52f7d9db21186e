//! Every routine against its model, over shapes, options, increments, padding and offsets.

use super::call::Callable;
use super::case::{Case, Family::*, ROUTINES, Scheme::*};
use super::problem::{Checker, Problem};
use crate::gemm::routes::fastest;
use crate::support::{Data, Draw, Need, queue, same_bits, tests};
use anyblas::blas::Transpose;
use anyblas::{Complex64, Result, Route};
use fastrand::Rng;

tests![
    small_shapes<T>,
    shapes_of_several_blocks<T>,
    long_bands<T>,
    broad_bands<T>[Cuda],
    thin_matrices<T>,
    small_products_take_one_launch<T>[Compiler],
    long_sums_are_shared_out[Compiler],
    fractions<T>,
    zero_alpha<T>,
    empty_matrices<T>,
    repeated_inputs<T>,
    many_small_products<T>,
    results_repeat_to_the_bit,
];

/// Checks each routine `count` times, with extents and diagonals in those ranges.
fn check_each<T: Callable>(
    seed: u64, count: usize, extents: std::ops::Range<usize>, diagonals: usize,
    change: fn(Case) -> Case,
) -> Result<()> {
    let mut checker = Checker::new::<T>(seed);
    for routine in ROUTINES.repeat(count) {
        let rng = &mut checker.rng;
        let extents = [(); 2].map(|()| rng.usize(extents.clone()));
        let band = [(); 2].map(|()| rng.usize(..diagonals));
        let case = change(Case::draw(rng, routine, extents, band));
        checker.check(case);
    }
    Ok(())
}

fn small_shapes<T: Callable>() -> Result<()> {
    check_each::<T>(200, 8, 1..6, 7, |case| case)?;
    check_each::<T>(201, 6, 6..40, 20, |case| case)
}

fn shapes_of_several_blocks<T: Callable>() -> Result<()> {
    check_each::<T>(202, 1, 60..140, 70, |case| case)?;
    check_each::<T>(203, 1, 140..300, 150, |case| case)
}

fn long_bands<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(204);
    for (family, diagonals) in [Gemv, Hemv, Trmv, Trsv].into_iter().flat_map(|f| [(f, 5), (f, 25)])
    {
        let rng = &mut checker.rng;
        let extents = [(); 2].map(|()| rng.usize(600..1300));
        let band = [(); 2].map(|()| rng.usize(..diagonals));
        let case = Case::draw(rng, (family, Band), extents, band);
        checker.check(case);
    }
    Ok(())
}

/// These need more local memory than every device has.
fn broad_bands<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(212);
    let reach = (32_000 / size_of::<T>()).isqrt();
    for (family, band) in [(Gemv, [reach / 2; 2]), (Hemv, [reach; 2]), (Trmv, [reach; 2])] {
        let case = Case::draw(&mut checker.rng, (family, Band), [8300, 8250], band);
        let preferred = checker.check(case)[2];
        assert!(preferred == Route::Kernel("matvec_band") || !Need::Compiler.is_met(), "{case:?}");
    }
    Ok(())
}

fn thin_matrices<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(205);
    for routine in [(Gemv, Full), (Gemv, Full), (Gemv, Band), (Gerc, Full)] {
        for extents in [[3, 1500], [1500, 3], [131, 7]] {
            let band = [(); 2].map(|()| checker.rng.pick(&[2, 90]));
            let case = Case::draw(&mut checker.rng, routine, extents, band);
            checker.check(case);
        }
    }
    // These sums are so long that gemm's kernels share them out.
    for _ in 0..2 {
        let case = Case::draw(&mut checker.rng, (Gemv, Full), [3, 17_000], [0, 0]);
        checker.check(Case { trans: Transpose::No, ..case });
    }
    Ok(())
}

/// The tiled kernel would give each of these sums to one work-group.
fn long_sums_are_shared_out() -> Result<()> {
    let mut checker = Checker::new::<f32>(214);
    let case = Case::draw(&mut checker.rng, (Gemv, Full), [17_000, 40], [0, 0]);
    let routes = checker.check(Case { trans: Transpose::Yes, ..case });
    assert!(!routes.contains(&Route::Kernel("gemm_tiled")), "{routes:?}");
    Ok(())
}

fn small_products_take_one_launch<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(213);
    let storages = [Full, Band, Packed].into_iter();
    for routine in storages.flat_map(|scheme| [(Hemv, scheme), (Trmv, scheme)]) {
        let case = Case::draw(&mut checker.rng, routine, [0, 141], [90, 90]);
        let case = Case { are_on_device: [false; 2], ..case };
        assert_eq!(checker.check(case)[0], fastest(Route::Kernel("matvec_dots")), "{case:?}");
    }
    Ok(())
}

fn fractions<T: Callable>() -> Result<()> {
    check_each::<T>(206, 2, 2..100, 40, |case| Case { data: Data::Fractions, ..case })
}

fn zero_alpha<T: Callable>() -> Result<()> {
    let (mut checker, mut faults) = (Checker::new::<T>(207), Vec::new());
    for routine in ROUTINES.into_iter().filter(|routine| !routine.0.is_triangular()) {
        for (n, is_on_device) in [(3, false), (70, false), (3, true), (70, true), (200, true)] {
            let mut case = Case::draw(&mut checker.rng, routine, [n - 1, n], [1, 2]);
            case.factors[0] = Complex64::ZERO;
            case.are_on_device[0] = is_on_device && Need::AnyStrides.is_met();
            faults.extend(checker.try_check(case).err());
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

fn empty_matrices<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(208);
    for routine in ROUTINES {
        for extents in [[0, 0], [3, 0], [0, 3]] {
            let case = Case::draw(&mut checker.rng, routine, extents, [1, 2]);
            if case.m == 0 || case.n == 0 {
                assert_eq!(checker.check(case), [Route::Nothing; 3]);
            }
        }
    }
    Ok(())
}

/// An increment or a batch stride of zero repeats an input.
fn repeated_inputs<T: Callable>() -> Result<()> {
    check_each::<T>(209, 1, 2..70, 5, |mut case| {
        if !case.routine.0.is_triangular() && Need::AnyStrides.is_met() {
            (case.incs[0], case.strides[0], case.strides[1]) = (0, 0, 0);
        }
        case
    })
}

fn many_small_products<T: Callable>() -> Result<()> {
    let mut checker = Checker::new::<T>(210);
    let case = Case::draw(&mut checker.rng, (GemvBatch, Full), [5, 3], [0, 0]);
    checker.check(Case { batch: 131, incs: [1, 1], trans: Transpose::Conj, ..case }.padded(0));
    checker.check(Case { batch: 70, incs: [-2, -1], ..case }.padded(1));
    Ok(())
}

/// On two queues, and for the CPU on one thread and on several.
fn results_repeat_to_the_bit() -> Result<()> {
    let mut rng = Rng::with_seed(211);
    for routine in [(Gemv, Full), (Hemv, Packed), (Trmv, Full), (Trsv, Full)] {
        let case = Case::draw(&mut rng, routine, [400, 400], [0, 0]);
        let case = Case { data: Data::Fractions, ..case };
        let problem = Problem::new(&mut rng, anyblas::ScalarType::C64, case);
        let [first, second] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.expect("threads start").install(|| problem.run::<Complex64>(&mut queue()))
        });
        let first = first?;
        assert!(same_bits(&first, &second?), "{case:?}");
        assert_eq!(problem.judge(first), Ok(()), "{case:?}");
    }
    Ok(())
}
