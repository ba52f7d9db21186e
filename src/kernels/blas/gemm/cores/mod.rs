//! Products on the matrix cores.
//!
//! The cores multiply in `f64`, and as fast as the other units do in `f32`, so they serve all four
//! types. They gain on the vendor where its tiles fit C badly, where a matrix is a triangle, and
//! where there are too few blocks to fill the device unless each sum is made in parts.

mod feed;
pub mod kernel;
pub mod plan;
pub mod rules;
mod search;
pub mod shape;
mod sums;
pub mod triangle;

use super::merge::{Finish, MAX_BATCH, Update, UpdateExpand, merge};
use super::{STAGED_MIN_BATCH, traffic};
use crate::backend::Target;
use crate::backend::ops::{Factor, Gemm, Matrices};
use crate::kernels::blas::number::compute_in;
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::{Error, Result, Route, Routing, Scope};
use plan::Plan;
pub use shape::Form;
use shape::{Fit, LARGE, Shape, TALLEST};

/// The fewest depths in a part of a sum.
const LEAST_PART: usize = 64;
/// The multiply-adds that a multiprocessor does while a second kernel is launched.
const LAUNCH_WORK: usize = 1 << 19;

/// A product, and how the matrix cores would do it.
pub struct OnCores {
    op: Gemm,
    finish: Finish,
    shape: Shape,
    /// The most parts that each sum may have in the scratch memory. Zero if it goes straight to C.
    most_parts: usize,
}

impl OnCores {
    /// `None` if the device has no matrix cores, or they cannot do this.
    pub fn of(scope: &mut Scope<'_, '_>, op: &Gemm, form: Form, finish: Finish) -> Option<Self> {
        scope.has_matrix_cores().then_some(())?;
        let units = scope.compiler().ok()?.target().compute_units as usize;
        let (&Gemm { ty, m, n, k, batch, .. }, traffic) = (op, traffic(op));
        let is_asked = scope.routing() == Routing::PreferKernels && batch >= STAGED_MIN_BATCH;
        let fit = match form {
            Form::General | Form::Update(_) if is_asked => Fit::Exact,
            _ => rules::fit(op, form),
        };
        // Only the columns of a block come in small numbers.
        let is_turned = form == Form::General && fit == Fit::Rough && m <= 16 && m < n;
        let op = &if is_turned { op.transposed() } else { *op };
        let (m, n) = (op.m, op.n);
        let bytes = m * n * batch * ty.size();
        let room = if batch <= MAX_BATCH { free_scratch(scope, op) / bytes } else { 0 };
        // Only a work-group that has all the rows of its columns may overwrite B.
        let needs_merge = finish.adds_image || (form.input().is_some() && m > TALLEST);
        let is_sparse = form.input().is_none() && is_sparse(op, form, fit, units);
        // The parts should add little to the time, which is counted here in bytes moved.
        let time = traffic.max(bytes.saturating_mul(k) / 64).max(32 << 20);
        let most = room.min(time / 8 / bytes).min(k / LEAST_PART).min(MAX_BATCH);
        let most_parts = match () {
            () if needs_merge && room == 0 => return None,
            () if needs_merge || (is_sparse && most > 1) => most.max(1),
            () => 0,
        };
        let c = if most_parts > 0 { Matrices::packed(std::ptr::null_mut(), m, n) } else { op.c };
        Some(Self { op: *op, finish, shape: Shape::of(&Gemm { c, ..*op }, form, fit)?, most_parts })
    }

    /// # Safety
    ///
    /// The product is valid, though C may be B if A is triangular, and its memory is enlisted with
    /// this task.
    pub unsafe fn run(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        let Self { op, finish, shape, most_parts } = self;
        let mut parts = 1;
        let groups = |plan: &Plan, target: &Target| {
            let (blocks, units) = (plan.blocks(op) * op.batch, target.compute_units as usize);
            parts = best_parts(blocks, units, plan.resident(), *most_parts);
            [blocks, parts, 1]
        };
        let c = Matrices::packed(scope.scratch().cast(), op.m, op.n);
        let bare = Gemm { alpha: Factor::ONE, beta: Factor::ZERO, c, ..*op };
        let update = match most_parts {
            0 => Update { product: op.into(), finish: *finish },
            _ => Update { product: (&bare).into(), finish: Finish::whole(&bare) },
        };
        // SAFETY: each element of C, or of a part, belongs to one work-item, every access is
        // checked, and the scratch memory has room for the parts.
        unsafe {
            launch(scope, shape, &update, groups)?;
            if *most_parts > 0 {
                merge(scope, op, *finish, c.origin, parts)?;
            }
        }
        Ok(Route::Kernel(Shape::NAME))
    }
}

/// The number of parts, up to `most`, that spreads `blocks` best over multiprocessors which each
/// have room for `resident` of them.
fn best_parts(blocks: usize, units: usize, resident: usize, most: usize) -> usize {
    let choices = (1..=resident).map(|load| (load * units / blocks).min(most).max(1));
    // A multiprocessor idles for about half as long as it takes over one of them.
    let time = |&parts: &usize| ((2 * (blocks * parts).div_ceil(units) + 1) << 20) / parts;
    if most > 1 { choices.min_by_key(time).unwrap_or(1) } else { 1 }
}

/// Whether the blocks are so few, and their sums so long, that making those in parts saves time.
fn is_sparse(op: &Gemm, form: Form, fit: Fit, units: usize) -> bool {
    let (&Gemm { ty, m, n, k, batch, .. }, side) = (op, if fit == Fit::Loose { 32 } else { 64 });
    let blocks = rules::wanted(m.div_ceil(side) * n.div_ceil(side), form) * batch;
    let cost = if ty.is_complex() { 4 } else { ty.size() / 4 };
    let area = m.clamp(32, side) * n.clamp(32, side) * cost;
    // Exact blocks may be several times that size.
    let is_uncertain = fit == Fit::Exact && form == Form::General && m.max(n) >= LARGE;
    if is_uncertain && k >= 4 * LEAST_PART {
        return blocks < 3 * units;
    }
    blocks < 2 * units && area.saturating_mul(k) > LAUNCH_WORK * (4 * blocks / units).max(1)
}

/// The bytes of scratch memory, or none if a larger job keeps an operand of `op` there.
fn free_scratch(scope: &mut Scope<'_, '_>, op: &Gemm) -> usize {
    let scratch = scope.scratch();
    let is_inside = |of: Matrices| of.origin.addr().wrapping_sub(scratch.addr()) < scratch.len();
    if [op.a, op.b, op.c].into_iter().any(is_inside) { 0 } else { scratch.len() }
}

impl Program for Shape {
    const NAME: &'static str = "gemm_cores";
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = Update;
    type Plan = Plan;

    fn plan(&self, _: &Target) -> Result<Plan> {
        let plan =
            if self.fit == Fit::Exact { search::best_plan(self) } else { Some(Plan::usual(self)) };
        plan.ok_or(Error::Unsupported("this product on the matrix cores"))
    }

    fn group_size(plan: &Plan) -> [u32; 3] {
        [plan.group_size() as u32, 1, 1]
    }

    fn resident_groups(plan: &Plan) -> Option<usize> {
        Some(plan.resident())
    }

    fn expand(plan: &Plan, ir: &Ir, update: UpdateExpand) {
        compute_in(ir, plan.ty);
        kernel::multiply::expand(ir, &update, *plan);
    }
}
