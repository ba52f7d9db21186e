//! Vectors that outgrow the scratch memory, and positions past those of 32-bit integers.

use super::case::{Case, Family::*, Scheme::*};
use super::problem::Checker;
use crate::support::{Layout, queue, tests};
use anyblas::blas::{Diag, Transpose, Uplo, column_major};
use anyblas::{Complex64, HostTask, Result, Routing};

tests![
    vectors_that_outgrow_the_scratch_memory[Compiler],
    matrices_in_several_pieces,
    huge_packed_matrix[Gpu, Compiler, Alone(&[])],
    huge_strides_do_not_wrap[Gpu, Compiler, Alone(&[])],
];

/// In place, in both directions, through each kernel.
fn vectors_that_outgrow_the_scratch_memory() -> Result<()> {
    let capacity = queue().host_task(|scope| Ok(scope.scratch().len()))? / size_of::<Complex64>();
    let mut checker = Checker::new::<Complex64>(240);
    // A wide band needs at least two sums for each result.
    let shapes = [
        (Trmv, 2, capacity),
        (Trsv, 2, capacity),
        (Trmv, 33, capacity / 2),
        (Hemv, 33, capacity / 4),
    ];
    for (family, k, n) in shapes {
        for uplo in [Uplo::Lower, Uplo::Upper] {
            let case = Case::draw(&mut checker.rng, (family, Band), [0, n + 300], [k, k]);
            let (layout, trans) = (Layout::ColumnMajor, Transpose::No);
            checker.check_ours(Case { uplo, layout, trans, ..case }.padded(0));
        }
    }
    // Here even the borders between work-groups do not fit, unless there is much scratch memory.
    for uplo in [Uplo::Lower, Uplo::Upper] {
        let case = Case::draw(&mut checker.rng, (Trmv, Band), [0, 7000], [26, 26]);
        checker.check_ours(
            Case { uplo, trans: Transpose::Yes, layout: Layout::RowMajor, ..case }.padded(0),
        );
    }
    Ok(())
}

/// The CPU cuts these by columns or by rows, and a GPU with little scratch memory takes passes.
fn matrices_in_several_pieces() -> Result<()> {
    let mut checker = Checker::new::<Complex64>(241);
    let shapes = [
        ([9000, 9], Gemv, Full),
        ([9, 9000], Gemv, Full),
        ([0, 9000], Hemv, Band),
        ([0, 700], Hemv, Packed),
        ([0, 700], Trmv, Packed),
    ];
    for (extents, family, scheme) in shapes {
        let case = Case::draw(&mut checker.rng, (family, scheme), extents, [8, 8]);
        for layout in crate::support::LAYOUTS {
            checker.check_ours(Case { layout, ..case }.padded(0));
        }
    }
    Ok(())
}

/// A triangle of ones with more than 2³² elements.
fn huge_packed_matrix() -> Result<()> {
    let (mut q, n) = (queue(), 93_000);
    let ones = vec![1.0_f32; n];
    for uplo in [Uplo::Lower, Uplo::Upper] {
        let (mut a, mut x, mut y) = (q.zeros(n * (n + 1) / 2)?, q.upload(&ones)?, q.zeros(n)?);
        column_major::spr(&mut q, uplo, n, 1.0, &x, 1, &mut a)?;
        column_major::spmv(&mut q, uplo, n, 1.0, &a, &x, 1, 0.0, &mut y, 1)?;
        assert!(q.download(&y)?.iter().all(|&sum| sum == n as f32), "{uplo:?}");
        column_major::tpmv(&mut q, uplo, Transpose::No, Diag::NonUnit, n, &a, &mut x, 1)?;
        let terms = |row| if uplo == Uplo::Lower { row + 1 } else { n - row } as f32;
        assert!(q.download(&x)?.into_iter().eq((0..n).map(terms)), "{uplo:?}");
        column_major::tpsv(&mut q, uplo, Transpose::No, Diag::NonUnit, n, &a, &mut x, 1)?;
        assert!(q.download(&x)? == ones, "{uplo:?}");
    }
    Ok(())
}

fn huge_strides_do_not_wrap() -> Result<()> {
    let (mut q, no, upper) = (queue(), Transpose::No, Uplo::Upper);
    for routing in [Routing::Fastest, Routing::PreferVendor, Routing::PreferKernels] {
        q.set_routing(routing);
        for step in [(1_usize << 31) + 8, (1 << 32) + 8] {
            let (x, inc) = (q.upload(&[1.0_f32, 2.0])?, step as isize);
            let (mut a, mut y) = (q.zeros(step + 4)?, q.zeros(step + 1)?);
            column_major::ger(&mut q, 2, 2, 1.0, &x, 1, &x, 1, &mut a, step)?;
            assert_eq!(q.download(a.slice(step..step + 2))?, [2.0, 4.0], "{routing:?}");
            column_major::gemv(&mut q, no, 2, 2, 1.0, &a, step, &x, 1, 0.0, &mut y, inc)?;
            column_major::trmv(&mut q, upper, no, Diag::NonUnit, 2, &a, step, &mut y, inc)?;
            column_major::trsv(&mut q, upper, no, Diag::Unit, 2, &a, step, &mut y, inc)?;
            let ends = [q.download(y.slice(..1))?, q.download(y.slice(step..))?];
            assert_eq!(ends.concat(), [-55.0, 40.0], "{routing:?} at a step of {step}");
        }
    }
    Ok(())
}
