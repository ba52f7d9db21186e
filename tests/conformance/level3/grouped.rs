//! syrk_batch_grouped and trsm_batch_grouped.

use super::case::{Case, Problem, Routine};
use crate::support::{
    Draw, LAYOUTS, Layout, Place, Spacing, assert_invalid, in_layout, queue, routed_queues, tests,
};
use anyblas::blas::{SyrkGroup, TrsmGroup};
use anyblas::{Queue, Result, Scalar, Slice, SliceMut};
use fastrand::Rng;

tests![mixed_groups<T>, one_bad_group_stops_all];

/// A group's case, the leading dimensions of its input and output, and those operands.
type Members<'a, T> = (Case, [usize; 2], Vec<Slice<'a, T>>, Vec<SliceMut<'a, T>>);

fn call<T: Scalar>(
    q: &mut Queue, routine: Routine, layout: Layout, groups: &mut [Members<'_, T>],
) -> Result<()> {
    let (mut updates, mut systems) = (Vec::new(), Vec::new());
    for (case, [lda, ld], a, output) in groups {
        let Case { side, uplo, diag, transposes: [trans, _], other: k, .. } = *case;
        let ((m, n), [alpha, beta]) = (case.output(), [case.alpha, case.beta].map(T::narrow));
        let (lda, ld) = (*lda, *ld);
        if routine == Routine::Syrk {
            updates.push(SyrkGroup { uplo, trans, n, k, alpha, a, lda, beta, c: output, ldc: ld });
        } else {
            systems.push(TrsmGroup {
                side,
                uplo,
                trans,
                diag,
                m,
                n,
                alpha,
                a,
                lda,
                b: output,
                ldb: ld,
            });
        }
    }
    match routine {
        Routine::Syrk => in_layout!(layout, syrk_batch_grouped(q, &mut updates)),
        _ => in_layout!(layout, trsm_batch_grouped(q, &mut systems)),
    }
}

fn mixed_groups<T: Scalar>() -> Result<()> {
    let rng = &mut Rng::with_seed(T::TYPE as u64);
    // The order, the other extent and the number of members.
    let shapes = [
        [3, 2, 40],
        [0, 2, 1],
        [4, 0, 2],
        [5, 5, 0],
        [1, 1, 3],
        [17, 40, 2],
        [45, 6, 2],
        [133, 2, 1],
        [130, 1, 8],
    ];
    for (routine, layout) in
        [Routine::Syrk, Routine::Trsm].into_iter().flat_map(|r| LAYOUTS.map(|l| (r, l)))
    {
        let groups = shapes.map(|[order, other, members]| {
            // Only the solves have a route for many large members.
            let members = if routine == Routine::Syrk && order == 130 { 0 } else { members };
            let spacings = [rng.pick(&[Spacing::Packed, Spacing::Padded]); 3];
            let mut case = Case { layout, spacings, ..Case::draw(rng, routine, order, other, 1) };
            case.alpha *= rng.pick(&[1.0, 1.0, 1.0, 0.0]);
            let places: [Place; 3] = case.draw_places(rng);
            let problems: Vec<_> =
                (0..members).map(|_| Problem::new(rng, T::TYPE, case, places)).collect();
            (case, [places[0].ld, places[2].ld], problems)
        });
        let problems = || groups.iter().flat_map(|group| &group.2);
        for (routing, mut q) in routed_queues() {
            let mut upload = |operand: usize| {
                problems().map(|problem| problem.operands[operand].upload::<T>(&mut q)).collect()
            };
            let (inputs, outputs): (Result<Vec<_>>, Result<Vec<_>>) = (upload(0), upload(2));
            let (inputs, mut outputs) = (inputs?, outputs?);
            let mut a = inputs.iter().map(|input| input.slice());
            let mut c = outputs.iter_mut().map(|output| output.slice_mut());
            let mut members = groups.each_ref().map(|(case, lds, problems)| {
                let len = problems.len();
                (*case, *lds, a.by_ref().take(len).collect(), c.by_ref().take(len).collect())
            });
            call(&mut q, routine, layout, &mut members)?;
            for (problem, output) in problems().zip(&outputs) {
                if let Err(fault) = problem.judge(output.download(&mut q)?) {
                    panic!("{routing:?}: {fault}\n{:?}", problem.case);
                }
            }
        }
    }
    Ok(())
}

fn one_bad_group_stops_all() -> Result<()> {
    let mut q = queue();
    let (ones, mut c) = (q.upload(&[1.0_f32; 4])?, q.upload(&[7.0; 8])?);
    let (good, short) = (ones.slice(..), ones.slice(..3));
    for (routine, name, output, ld) in [
        (Routine::Syrk, "syrk_batch_grouped", "c", "ldc"),
        (Routine::Trsm, "trsm_batch_grouped", "b", "ldb"),
    ] {
        let case = Case::draw(&mut Rng::with_seed(1), routine, 2, 2, 1);
        for (argument, a, lds) in [
            ("a", vec![good, good], [2, 2]),
            ("a", vec![short], [2, 2]),
            ("lda", vec![good], [1, 2]),
            (ld, vec![good], [2, 1]),
            (output, vec![good], [2, 3]),
        ] {
            let (first, second) = c.slice_mut(..).split_at(4);
            let mut groups =
                [(case, [2, 2], vec![good], vec![first]), (case, lds, a, vec![second])];
            let problem =
                assert_invalid(call(&mut q, routine, case.layout, &mut groups), name, argument);
            assert!(problem.contains("group 1"), "{problem}");
        }
    }
    assert_eq!(q.download(&c)?, [7.0; 8]);
    Ok(())
}
