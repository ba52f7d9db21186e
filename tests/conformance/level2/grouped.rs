//! gemv on groups of matrices and vectors that lie anywhere.

use super::case::{Case, Family::Gemv, Scheme::Full};
use super::problem::Problem;
use crate::support::{LAYOUTS, assert_invalid, in_layout, queue, routed_queues, tests};
use anyblas::blas::{GemvGroup, Transpose, column_major};
use anyblas::{Result, Scalar, Slice, SliceMut};
use fastrand::Rng;

tests![groups_of_any_shape<T>[AnyStrides], many_short_groups[AnyStrides], one_bad_group_stops_all];

fn groups_of_any_shape<T: Scalar>() -> Result<()> {
    let mut rng = Rng::with_seed(220 + T::TYPE as u64);
    for layout in LAYOUTS {
        let draw = |(extents, count)| {
            let case =
                Case { layout, ..Case::draw(&mut rng, (Gemv, Full), extents, [0, 0]) }.padded(1);
            (case, (0..count).map(|_| Problem::new(&mut rng, T::TYPE, case)).collect::<Vec<_>>())
        };
        let shapes =
            [([3, 4], 3), ([0, 2], 1), ([1, 1], 2), ([9, 2], 0), ([70, 300], 2), ([33, 17], 2)];
        let groups = shapes.map(draw);
        let problems = || groups.iter().flat_map(|(_, problems)| problems);
        for (routing, q) in &mut routed_queues() {
            let mut uploaded = problems().map(|p| p.upload::<T>(q)).collect::<Result<Vec<_>>>()?;
            let (mut a, mut x, mut y) = (Vec::new(), Vec::new(), Vec::new());
            for [matrix, input, output] in &mut uploaded {
                a.push(matrix.slice());
                x.push(input.slice());
                y.push(output.slice_mut());
            }
            let (mut a, mut x, mut y) = (&a[..], &x[..], &mut y[..]);
            let mut arguments = groups.each_ref().map(|(case, problems)| {
                let Case { trans, m, n, lda, incs: [incx, incy], .. } = *case;
                let ([alpha, beta], own) = (case.factors.map(T::narrow), ..problems.len());
                let members = (a.split_off(own), x.split_off(own), y.split_off_mut(own));
                let (Some(a), Some(x), Some(y)) = members else {
                    panic!("each problem has operands")
                };
                GemvGroup { trans, m, n, alpha, a, lda, x, incx, beta, y, incy }
            });
            in_layout!(layout, gemv_batch_grouped(q, &mut arguments))?;
            for (problem, [.., y]) in problems().zip(&uploaded) {
                assert_eq!(problem.judge(y.download(q)?), Ok(()), "{routing:?}, {layout:?}");
            }
        }
    }
    Ok(())
}

/// They fill several lists of records, and the last has a stride that no record holds.
fn many_short_groups() -> Result<()> {
    let count = 700;
    let values = Vec::from_iter((0..2 * count).map(|index| index as f32));
    for (routing, mut q) in routed_queues() {
        let (all, x, mut y) = (q.upload(&values)?, q.upload(&[1.0, 0.0])?, q.zeros(count)?);
        let (a, x) = (Vec::from_iter((0..count).map(|at| all.slice(2 * at..))), &[x.slice(..)]);
        let mut outputs = Vec::from_iter(y.slice_mut(..).chunks(1));
        let (trans, m, n, alpha, beta) = (Transpose::No, 1, 2, 1.0, 0.0);
        let group =
            |(a, y)| GemvGroup { trans, m, n, alpha, a, lda: 1, x, incx: 1, beta, y, incy: 1 };
        let mut groups = Vec::from_iter(a.chunks(1).zip(outputs.chunks_mut(1)).map(group));
        groups[count - 1].incx = -1;
        column_major::gemv_batch_grouped(&mut q, &mut groups)?;
        let expected = (0..count).map(|at| values[2 * at + usize::from(at == count - 1)]);
        assert_eq!(q.download(&y)?, Vec::from_iter(expected), "{routing:?}");
    }
    Ok(())
}

fn one_bad_group_stops_all() -> Result<()> {
    fn group<'g, 'a>(
        a: &'g [Slice<'a, f32>], y: &'g mut [SliceMut<'a, f32>],
    ) -> GemvGroup<'g, 'a, f32> {
        let trans = Transpose::No;
        GemvGroup { trans, m: 2, n: 2, alpha: 1.0, a, lda: 2, x: a, incx: 1, beta: 0.0, y, incy: 1 }
    }
    let mut q = queue();
    let (ones, mut y) = (q.upload(&[1.0_f32; 4])?, q.zeros::<f32>(4)?);
    type Spoil = fn(&mut GemvGroup<'_, '_, f32>);
    let faults: [(_, Spoil); 7] = [
        ("a", |group| group.a = &[]),
        ("x", |group| group.x = &[]),
        ("a", |group| group.lda = 3),
        ("lda", |group| group.lda = 1),
        ("x", |group| group.incx = -4),
        ("y", |group| group.incy = 2),
        ("incy", |group| group.incy = 0),
    ];
    for (argument, spoil) in faults {
        let (inputs, (first, second)) = ([ones.slice(..)], y.slice_mut(..).split_at(2));
        let (mut first, mut second) = ([first], [second]);
        let mut groups = [group(&inputs, &mut first), group(&inputs, &mut second)];
        spoil(&mut groups[1]);
        let outcome = column_major::gemv_batch_grouped(&mut q, &mut groups);
        assert!(assert_invalid(outcome, "gemv_batch_grouped", argument).contains("group 1"));
        assert_eq!(q.download(&y)?, [0.0; 4]);
    }
    Ok(())
}
