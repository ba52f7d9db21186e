//! A group whose members are evenly spaced runs as a strided batch.
//!
//! The same members in falling order are no batch, and each routine's own tests check that route.

use crate::support::{
    Data, Draw, LAYOUTS, Layout, Need, assert_invalid, in_layout, queue, routed_queues, tests,
};
use anyblas::blas::{
    AxpyGroup, CopyGroup, DgmmGroup, Diag, GemmGroup, GemvGroup, ImatcopyGroup, OmatcopyGroup,
    Side, SyrkGroup, Transpose, TrsmGroup, Uplo, column_major,
};
use anyblas::{Complex32, Queue, Result, Route, Routing, Scalar, Slice, SliceMut, f16};
use fastrand::Rng;

tests![
    a_lone_group_equals_its_members[AnyStrides],
    long_groups_equal_their_members[AnyStrides],
    only_a_few_groups_are_batches[Compiler],
    a_short_member_is_refused_in_its_own_terms,
    a_bad_group_stops_an_earlier_batch,
    all_cores_find_one_odd_member[Cpu],
    narrow_members_are_a_batch_too[AnyStrides],
];

type T = Complex32;

/// Each routine, and the name of its output.
const ROUTINES: [(&str, &str); 9] = [
    ("axpy_batch_grouped", "y"),
    ("copy_batch_grouped", "y"),
    ("dgmm_batch_grouped", "c"),
    ("gemm_batch_grouped", "c"),
    ("gemv_batch_grouped", "y"),
    ("imatcopy_batch_grouped", "ab"),
    ("omatcopy_batch_grouped", "b"),
    ("syrk_batch_grouped", "c"),
    ("trsm_batch_grouped", "b"),
];

/// More than any operand needs, so that there are gaps.
const SLOT: usize = 17;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    Rising,
    Falling,
}

/// Calls `routine` on groups of `size` members but for the last.
#[rustfmt::skip]
fn call<'a>(
    q: &mut Queue, routine: &str, layout: Layout, size: usize,
    [first, second]: [&[Slice<'a, T>]; 2], outputs: &mut [SliceMut<'a, T>],
) -> Result<()> {
    let (m, n, k, lda, ldb, ldc, incx, incy) = (3, 2, 3, 4, 3, 4, -2, -3);
    let (alpha, beta, trans) = (T::new(2.0, -1.0), T::new(0.0, 3.0), Transpose::Conj);
    let (side, uplo, diag) = (Side::Left, Uplo::Upper, Diag::Unit);
    let lists = first.chunks(size).zip(second.chunks(size)).zip(outputs.chunks_mut(size));
    macro_rules! groups {
        ($a:pat, $b:pat, $c:pat => $group:expr) => { &mut Vec::from_iter(lists.map(|(($a, $b), $c)| $group)) };
    }
    match routine.trim_end_matches("_batch_grouped") {
        "axpy" => column_major::axpy_batch_grouped(q, groups!(x, _, y => AxpyGroup { n: m, alpha, x, incx, y, incy })),
        "copy" => column_major::copy_batch_grouped(q, groups!(x, _, y => CopyGroup { n: m, x, incx, y, incy })),
        "dgmm" => in_layout!(layout, dgmm_batch_grouped(q, groups!(a, x, c => DgmmGroup { left_right: side, m, n, a, lda, x, incx, c, ldc }))),
        "gemm" => in_layout!(layout, gemm_batch_grouped(q, groups!(a, b, c => GemmGroup { transa: trans, transb: Transpose::No, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc }))),
        "gemv" => in_layout!(layout, gemv_batch_grouped(q, groups!(a, x, y => GemvGroup { trans, m, n, alpha, a, lda, x, incx: 2, beta, y, incy: 3 }))),
        "imatcopy" => in_layout!(layout, imatcopy_batch_grouped(q, groups!(_, _, ab => ImatcopyGroup { trans, m, n, alpha, ab, lda, ldb }))),
        "omatcopy" => in_layout!(layout, omatcopy_batch_grouped(q, groups!(a, _, b => OmatcopyGroup { trans, m, n, alpha, a, lda, b, ldb }))),
        "syrk" => in_layout!(layout, syrk_batch_grouped(q, groups!(a, _, c => SyrkGroup { uplo, trans: Transpose::Yes, n, k, alpha, a, lda, beta, c, ldc }))),
        _ => in_layout!(layout, trsm_batch_grouped(q, groups!(a, _, b => TrsmGroup { side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb }))),
    }
}

fn integers(len: usize) -> Vec<T> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| T::narrow(rng.number(T::TYPE, Data::Integers))).collect()
}

/// One buffer after a call on `count` members, whose first inputs alternate with their outputs
/// in it. All share their second input.
fn outcome(
    q: &mut Queue, routine: &str, layout: Layout, [count, size]: [usize; 2], order: Order,
) -> Result<(Vec<T>, Option<Route>)> {
    let (mut buffer, shared) = (q.upload(&integers(2 * count * SLOT))?, q.upload(&integers(SLOT))?);
    let pairs = buffer.slice_mut(..).chunks(2 * SLOT).map(|pair| pair.split_at(SLOT));
    let (mut inputs, mut outputs): (Vec<_>, Vec<_>) = pairs.unzip();
    if order == Order::Falling {
        inputs.reverse();
        outputs.reverse();
    }
    let first: Vec<_> = inputs.iter().map(Slice::from).collect();
    let mut outputs: Vec<_> = outputs.iter_mut().map(SliceMut::from).collect();
    call(q, routine, layout, size, [&first, &vec![shared.slice(..); count]], &mut outputs)?;
    let route = q.last_route();
    Ok((q.download(&buffer)?, route))
}

fn is_by_records(route: Option<Route>) -> bool {
    matches!(route, Some(Route::Kernel(name)) if name.contains("grouped"))
}

/// Checks each routine on `count` members in groups of `size`, and gives its two routes.
fn check(q: &mut Queue, layout: Layout, counts: [usize; 2]) -> Result<Vec<[Option<Route>; 2]>> {
    let mut routes = Vec::new();
    for (routine, _) in ROUTINES {
        let (rising, as_batch) = outcome(q, routine, layout, counts, Order::Rising)?;
        let (falling, one_by_one) = outcome(q, routine, layout, counts, Order::Falling)?;
        assert!(rising == falling, "{routine}, {layout:?}, by {as_batch:?}");
        assert!(rising != integers(rising.len()), "{routine} did nothing");
        routes.push([as_batch, one_by_one]);
    }
    Ok(routes)
}

fn a_lone_group_equals_its_members() -> Result<()> {
    for (routing, mut q) in routed_queues() {
        for layout in LAYOUTS {
            for [as_batch, one_by_one] in check(&mut q, layout, [5, 5])? {
                if routing == Routing::PreferKernels && Need::Compiler.is_met() {
                    assert!(!is_by_records(as_batch), "{as_batch:?}");
                    assert!(is_by_records(one_by_one), "{one_by_one:?}");
                }
            }
        }
    }
    Ok(())
}

/// Two batches, and a group that is too short to be one.
fn long_groups_equal_their_members() -> Result<()> {
    check(&mut queue(), Layout::ColumnMajor, [2 * 1024 + 3, 1024]).map(drop)
}

/// Each batch might compile a kernel of its own.
fn only_a_few_groups_are_batches() -> Result<()> {
    let mut q = queue();
    q.set_routing(Routing::PreferKernels);
    for (groups, has_records) in [(8, false), (9, true)] {
        let counts = [groups * 1024, 1024];
        let (_, route) =
            outcome(&mut q, "copy_batch_grouped", Layout::ColumnMajor, counts, Order::Rising)?;
        assert_eq!(is_by_records(route), has_records, "{groups} groups went by {route:?}");
    }
    Ok(())
}

/// The error of a call whose output number `short` has one element, which must write nothing.
fn refusal(
    q: &mut Queue, (routine, output): (&str, &str), [count, size, short]: [usize; 3],
) -> Result<String> {
    let before = integers(count * SLOT);
    let (input, mut buffer) = (q.upload(&integers(SLOT))?, q.upload(&before)?);
    let inputs = vec![input.slice(..); count];
    let slots = buffer.slice_mut(..).chunks(SLOT).enumerate();
    let cut = slots.map(|(index, slot)| slot.into_slice(..if index == short { 1 } else { SLOT }));
    let outcome =
        call(q, routine, Layout::ColumnMajor, size, [&inputs; 2], &mut Vec::from_iter(cut));
    assert!(q.download(&buffer)? == before, "{routine} wrote");
    Ok(assert_invalid(outcome, routine, output))
}

fn a_short_member_is_refused_in_its_own_terms() -> Result<()> {
    for (_, mut q) in routed_queues() {
        for routine in ROUTINES {
            let alone = refusal(&mut q, routine, [1, 1, 0])?;
            for short in 0..3 {
                assert_eq!(refusal(&mut q, routine, [3, 3, short])?, alone);
            }
        }
    }
    Ok(())
}

fn a_bad_group_stops_an_earlier_batch() -> Result<()> {
    let mut q = queue();
    for routine in ROUTINES {
        let problem = refusal(&mut q, routine, [1025, 1024, 1024])?;
        assert!(problem.contains("group 1"), "{problem}");
    }
    Ok(())
}

/// So many are surveyed in parts.
fn all_cores_find_one_odd_member() -> Result<()> {
    let (count, mut q) = (25_000, queue());
    let values = Vec::from_iter((0..count).map(|index| index as f32));
    let (x, other) = (q.upload(&values)?, q.upload(&[-1.0])?);
    for odd in [4095, 4096, count - 1] {
        refusal(&mut q, ROUTINES[1], [count, count, odd])?;
        for (input, value) in [(x.slice(7..), 7.0), (other.slice(..), -1.0)] {
            let (mut y, mut expected) = (q.zeros::<f32>(count)?, values.clone());
            let mut inputs = Vec::from_iter((0..count).map(|index| x.slice(index..)));
            (inputs[odd], expected[odd]) = (input, value);
            let outputs = &mut Vec::from_iter(y.slice_mut(..).chunks(1));
            let group = CopyGroup { n: 1, x: &inputs, incx: 1, y: outputs, incy: 1 };
            column_major::copy_batch_grouped(&mut q, &mut [group])?;
            assert!(q.download(&y)? == expected, "member {odd}");
        }
    }
    Ok(())
}

/// Its inputs and outputs differ in size, and so do their strides in bytes.
fn narrow_members_are_a_batch_too() -> Result<()> {
    for (routing, mut q) in routed_queues() {
        let x = q.upload(&[1.0, 2.0, 0.0, 3.0, 4.0, 0.0, 5.0, 6.0].map(f16::from_f32))?;
        let mut y = q.zeros::<f32>(6)?;
        let a = &[0, 3, 6].map(|start| x.slice(start..));
        let c = &mut Vec::from_iter(y.slice_mut(..).chunks(2));
        let (transa, transb, m, n, k) = (Transpose::Yes, Transpose::No, 1, 1, 2);
        let (alpha, beta, lda, ldb, ldc) = (1.0, 0.0, 2, 2, 1);
        let group = GemmGroup { transa, transb, m, n, k, alpha, a, lda, b: a, ldb, beta, c, ldc };
        column_major::gemm_batch_grouped(&mut q, &mut [group])?;
        assert!(!is_by_records(q.last_route()), "{routing:?}");
        assert_eq!(q.download(&y)?, [5.0, 0.0, 25.0, 0.0, 61.0, 0.0], "{routing:?}");
    }
    Ok(())
}
