//! gemm_batch_grouped against the model.

use super::case::{Case, Problem};
use crate::support::{
    Data, Draw, LAYOUTS, Layout, Need, Uploaded, assert_invalid, in_layout, queue, routed_queues,
    tests,
};
use anyblas::blas::{GemmGroup, Transpose::No, column_major};
use anyblas::{Complex64, Queue, Result, Route, Routing, Scalar, ScalarType};
use fastrand::Rng;
use std::ops::Range;

tests![
    mixed_groups<T>,
    accuracy<T>,
    products_of_several_pieces<T>,
    shared_descriptions<T>,
    narrow_products_of_several_pieces[AnyStrides],
    misaligned_members_share_a_launch[Gpu, Compiler],
    more_products_than_a_table_holds,
    a_bad_group_after_a_full_table_stops_all,
    groups_with_no_work_take_no_route,
];

const SIDES: &[usize] = &[0, 1, 1, 2, 3, 4, 4, 5, 8, 9, 16, 33];

/// A group's case, and a problem for each of its members.
struct Members(Case, Vec<Problem>);

fn draw_group(
    rng: &mut Rng, ty: ScalarType, layout: Layout, data: Data, sides: &[usize], sizes: Range<usize>,
) -> Members {
    let extents = [(); 3].map(|()| rng.pick(sides));
    let mut case = Case { layout, data, ..Case::draw(rng, extents, 1) };
    case.alpha = rng.pick(&[case.alpha, case.alpha, case.alpha, Complex64::ZERO]);
    let places = case.draw_places(rng);
    let shifts = rng.pick(&[1, 4]);
    let member = |rng: &mut Rng| {
        let mut places = places;
        places.iter_mut().for_each(|place| place.offset += rng.usize(..shifts));
        Problem::new(rng, ty, case, places)
    };
    Members(case, (0..rng.usize(sizes)).map(|_| member(rng)).collect())
}

/// Makes one call for all `groups`, and returns each member's C buffer.
fn run<T: Scalar>(
    q: &mut Queue, layout: Layout, groups: &[Members],
) -> Result<Vec<Vec<Complex64>>> {
    let mut upload = |operand: usize| -> Result<Vec<Uploaded<T>>> {
        let problems = groups.iter().flat_map(|group| &group.1);
        problems.map(|problem| problem.operands[operand].upload(q)).collect()
    };
    let (all_a, all_b, mut all_c) = (upload(0)?, upload(1)?, upload(2)?);
    let [a, b] = [&all_a, &all_b].map(|all| all.iter().map(Uploaded::slice).collect::<Vec<_>>());
    let mut c: Vec<_> = all_c.iter_mut().map(Uploaded::slice_mut).collect();
    let (mut a, mut b, mut c) = (&a[..], &b[..], &mut c[..]);
    let mut arguments = Vec::new();
    for Members(case, members) in groups {
        let &Case { transposes: [transa, transb], extents: [m, n, k], .. } = case;
        let [alpha, beta] = [case.alpha, case.beta].map(T::narrow);
        let ld = |i: usize| members.first().map_or(m.max(n).max(k), |one| one.operands[i].place.ld);
        let [lda, ldb, ldc] = [0, 1, 2].map(ld);
        let next = ..members.len();
        let taken = (a.split_off(next), b.split_off(next), c.split_off_mut(next));
        let (Some(a), Some(b), Some(c)) = taken else { unreachable!("all members are uploaded") };
        arguments.push(GemmGroup { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc });
    }
    in_layout!(layout, gemm_batch_grouped(q, &mut arguments))?;
    for input in all_a.iter().chain(&all_b) {
        assert!(input.is_unchanged(q)?, "an input was written");
    }
    all_c.iter().map(|c| c.download(q)).collect()
}

/// The groups of a call, and the members of each.
type Counts = [Range<usize>; 2];

const FEW: Counts = [1..6, 0..5];

fn check_calls<T: Scalar>(
    calls: usize, data: Data, sides: &[usize], [counts, sizes]: Counts,
) -> Result<()> {
    let rng = &mut Rng::with_seed(T::TYPE as u64);
    let mut queues = routed_queues();
    for layout in LAYOUTS.repeat(calls) {
        let count = rng.usize(counts.clone());
        let groups: Vec<_> = (0..count)
            .map(|_| draw_group(rng, T::TYPE, layout, data, sides, sizes.clone()))
            .collect();
        for (routing, q) in &mut queues {
            let problems = groups.iter().flat_map(|group| &group.1);
            for (problem, result) in problems.zip(run::<T>(q, layout, &groups)?) {
                if let Err(fault) = problem.judge(result) {
                    panic!("{fault}\n{routing:?}, {:?}\n{:?}", q.last_route(), problem.case);
                }
            }
        }
    }
    Ok(())
}

fn mixed_groups<T: Scalar>() -> Result<()> {
    check_calls::<T>(12, Data::Integers, SIDES, FEW)
}

fn accuracy<T: Scalar>() -> Result<()> {
    check_calls::<T>(3, Data::Fractions, SIDES, FEW)
}

fn products_of_several_pieces<T: Scalar>() -> Result<()> {
    check_calls::<T>(2, Data::Integers, &[3, 64, 65, 70], FEW)
}

/// A lone group, or long ones, share their descriptions.
fn shared_descriptions<T: Scalar>() -> Result<()> {
    check_calls::<T>(1, Data::Integers, &[3, 33, 65], [1..2, 4..5])?;
    check_calls::<T>(1, Data::Integers, &[1, 2, 5], [1..2, 31..34])?;
    check_calls::<T>(1, Data::Integers, &[1, 2, 5], [2..3, 31..34])
}

fn narrow_products_of_several_pieces() -> Result<()> {
    let (m, n, k) = (70, 67, 1);
    let values: Vec<i8> = (-35..35).collect();
    let outer = |index: usize| i32::from(values[index % m]) * i32::from(values[index / m]);
    // As records, and as a table.
    for (count, (routing, mut q)) in
        [2, 4].into_iter().flat_map(|count| routed_queues().map(|it| (count, it)))
    {
        let (x, mut y) = (q.upload(&values)?, q.zeros::<i32>(count * m * n)?);
        let (a, c) =
            (&vec![x.slice(..); count], &mut Vec::from_iter(y.slice_mut(..).chunks(m * n)));
        c.reverse();
        let (transa, transb, alpha, beta) = (No, No, 1.0, 0.0);
        let group =
            GemmGroup { transa, transb, m, n, k, alpha, a, lda: m, b: a, ldb: k, beta, c, ldc: m };
        column_major::gemm_batch_grouped(&mut q, &mut [group])?;
        let expected = Vec::from_iter((0..m * n).map(outer)).repeat(count);
        assert_eq!(q.download(&y)?, expected, "{routing:?}");
    }
    Ok(())
}

/// The vendor would need a call for each, however many they are.
fn misaligned_members_share_a_launch() -> Result<()> {
    let (n, count, mut q) = (33, 30_000, queue());
    q.set_routing(Routing::Fastest);
    let (ones, mut y) = (q.upload(&vec![1.0_f32; n * n])?, q.zeros::<f32>(count * n * n)?);
    let (a, c) = (&vec![ones.slice(..); count], &mut Vec::from_iter(y.slice_mut(..).chunks(n * n)));
    c.reverse();
    let group = GemmGroup { m: n, n, k: n, lda: n, ldb: n, ldc: n, ..doubling(a, a, c) };
    column_major::gemm_batch_grouped(&mut q, &mut [group])?;
    assert_eq!(q.last_route(), Some(Route::Kernel("gemm_grouped")));
    assert!(q.download(&y)?.iter().all(|&y| y == 2.0 * n as f32));
    Ok(())
}

/// A group that doubles columns of four, times the one element of each `b`.
pub fn doubling<'g, 'a>(
    a: &'g [anyblas::Slice<'a, f32>], b: &'g [anyblas::Slice<'a, f32>],
    c: &'g mut [anyblas::SliceMut<'a, f32>],
) -> GemmGroup<'g, 'a, f32> {
    let (transa, transb, alpha, beta) = (No, No, 2.0, 0.0);
    GemmGroup { transa, transb, m: 4, n: 1, k: 1, alpha, a, lda: 4, b, ldb: 1, beta, c, ldc: 4 }
}

/// Such groups, of `size` members but for the last.
fn doubling_by<'g, 'a>(
    size: usize, a: &'g [anyblas::Slice<'a, f32>], b: &'g [anyblas::Slice<'a, f32>],
    c: &'g mut [anyblas::SliceMut<'a, f32>],
) -> Vec<GemmGroup<'g, 'a, f32>> {
    let operands = a.chunks(size).zip(b.chunks(size)).zip(c.chunks_mut(size));
    operands.map(|((a, b), c)| doubling(a, b, c)).collect()
}

fn more_products_than_a_table_holds() -> Result<()> {
    // Their addresses alone overfill the queue's scratch memory.
    let count: usize = if Need::Gpu.is_met() { 400_000 } else { 12_300 };
    let values: Vec<_> = (0..4 * count).map(|i| i as f32).collect();
    // In one group, in a few, and in so many groups that all cores check them.
    for (size, (routing, mut q)) in [count, count.div_ceil(8), 100]
        .into_iter()
        .flat_map(|size| routed_queues().map(|it| (size, it)))
    {
        let (x, one, mut y) = (q.upload(&values)?, q.upload(&[1.0])?, q.zeros(values.len())?);
        // In rising order they would be a strided batch, which needs no table.
        let a: Vec<_> = (0..count).rev().map(|i| x.slice(4 * i..)).collect();
        let b = vec![one.slice(..); count];
        let mut c: Vec<_> = y.slice_mut(..).chunks(4).collect();
        c.reverse();
        column_major::gemm_batch_grouped(&mut q, &mut doubling_by(size, &a, &b, &mut c))?;
        let has_vendor = !Need::Emulator.is_met();
        let is_vendor =
            !Need::Compiler.is_met() || (has_vendor && routing == Routing::PreferVendor);
        let is_ours =
            matches!(q.last_route(), Some(Route::Kernel(name)) if name.ends_with("grouped"));
        assert_eq!(
            [q.last_route() == Some(Route::Vendor), is_ours],
            [is_vendor, !is_vendor],
            "{routing:?}"
        );
        let wrong = q.download(&y)?.iter().zip(&values).position(|(y, x)| *y != 2.0 * x);
        assert_eq!(wrong, None, "{routing:?}");
    }
    Ok(())
}

fn a_bad_group_after_a_full_table_stops_all() -> Result<()> {
    let count = 20_000;
    for (size, (routing, mut q)) in
        [count, 1].into_iter().flat_map(|size| routed_queues().map(|it| (size, it)))
    {
        let (ones, mut y) = (q.upload(&[1.0; 4])?, q.zeros(4 * count + 3)?);
        let inputs = vec![ones.slice(..); count + 1];
        let mut c: Vec<_> = y.slice_mut(..).chunks(4).collect();
        c[..count].reverse();
        let groups = &mut doubling_by(size, &inputs, &inputs, &mut c);
        assert_invalid(column_major::gemm_batch_grouped(&mut q, groups), "gemm_batch_grouped", "c");
        assert!(q.download(&y)?.iter().all(|&y| y == 0.0), "{routing:?}");
    }
    Ok(())
}

fn groups_with_no_work_take_no_route() -> Result<()> {
    for (_, mut q) in routed_queues() {
        column_major::gemm_batch_grouped::<f32, f32>(&mut q, &mut [])?;
        assert_eq!(q.last_route(), Some(Route::Nothing));
        column_major::gemm_batch_grouped(&mut q, &mut [doubling(&[], &[], &mut [])])?;
        assert_eq!(q.last_route(), Some(Route::Nothing));
    }
    Ok(())
}
