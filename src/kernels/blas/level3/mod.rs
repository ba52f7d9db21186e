//! The matrix products in which one matrix is a triangle, or is stored as one.
//!
//! Small jobs take one launch. Large ones leave most of their arithmetic to gemm, by whichever
//! route is faster for each block.

mod gemmt;
mod gemmt_kernels;
mod substitution;
mod substitution_steps;
mod symm;
mod trmm;
mod trmm_grouped;
mod trmm_staged;

use super::gemm::cores::{Form, OnCores, rules};
use super::gemm::merge::Finish;
use crate::backend::ops::{Gemm, Step};
use crate::blas::routing::enqueue;
use crate::{Result, Route, Routing, Scope};

/// Enqueues one step. A leaf's route becomes the whole job's.
///
/// # Safety
///
/// The step is valid and enlisted, and is one that `run_leaf` takes if it is a leaf.
unsafe fn run_step<Op>(
    scope: &mut Scope<'_, '_>, step: Step<Op>,
    run_leaf: unsafe fn(&mut Scope<'_, '_>, &Op) -> Result<Route>, route: &mut Route,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match step {
            Step::Leaf(leaf) => run_leaf(scope, &leaf).map(|taken| *route = taken),
            Step::Update(product) => match on_cores(scope, &product) {
                Some(job) => job.run(scope).map(drop),
                None => enqueue(scope, &product).map(drop),
            },
        }
    }
}

fn on_cores(scope: &mut Scope<'_, '_>, product: &Gemm) -> Option<OnCores> {
    (scope.routing() == Routing::Fastest && rules::suits_step(product)).then_some(())?;
    OnCores::of(scope, product, Form::General, Finish::whole(product))
}
