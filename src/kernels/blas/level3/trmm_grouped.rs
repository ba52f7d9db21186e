//! Groups of triangles: which members go together, and which by themselves.

use super::substitution::{self, LEAF};
use super::trmm::traffic;
use crate::backend::ops::{Group, Groupable, Step, Trmm};
use crate::blas::routing::enqueue;
use crate::kernels::blas::KernelWork;
use crate::{Result, Route, Scope};

/// Whether a group's members are too small to fill the device, or to hide a launch.
fn is_narrow(group: &Group<'_, Trmm>) -> bool {
    let op = group.op.on_left();
    op.n <= 4096 || (group.origins.len() > 1 && traffic(&op) <= 8 << 20)
}

fn is_leaves(group: &Group<'_, Trmm>) -> bool {
    group.op.on_left().m <= LEAF && is_narrow(group)
}

/// Whether larger members are so many that they should take their steps together.
fn suits_lockstep(group: &Group<'_, Trmm>) -> bool {
    // Alone, such a member is one launch in place of many.
    let least = if group.op.on_left().as_vector_solves().is_some() { 8 } else { 2 };
    group.origins.len() >= least && is_narrow(group)
}

impl KernelWork for [Group<'_, Trmm>] {
    fn beats_vendor(&self) -> bool {
        self.iter().any(|group| is_leaves(group) || group.op.beats_vendor())
    }

    unsafe fn on_kernel(&self, scope: &mut Scope<'_, '_>) -> Result<Route> {
        scope.compiler()?;
        let mut route = Route::Nothing;
        // SAFETY: the caller's promise covers any of the groups, and any of their members.
        unsafe {
            for group in self.iter().filter(|group| !is_leaves(group)) {
                if suits_lockstep(group) {
                    route = run_in_lockstep(scope, group)?;
                    continue;
                }
                for op in group.problems() {
                    route = enqueue(scope, &op)?;
                }
            }
            if self.iter().any(is_leaves) {
                route =
                    substitution::run_grouped(scope, self.iter().filter(|group| is_leaves(group)))?;
            }
        }
        Ok(route)
    }
}

/// Where B stands in while the steps are worked out, with A at zero. No offset is negative.
const B_START: usize = 1 << (usize::BITS - 1);

/// Runs each step as a group of its own.
///
/// # Safety
///
/// The problems are valid and enlisted, and no output overlaps another operand.
unsafe fn run_in_lockstep(scope: &mut Scope<'_, '_>, group: &Group<'_, Trmm>) -> Result<Route> {
    let op = group.op.at([0, B_START].map(std::ptr::without_provenance_mut));
    let mut route = Route::Nothing;
    // SAFETY: each step of valid work is valid, and lies within its member.
    op.in_steps(LEAF, &mut |step| unsafe {
        let taken = match step {
            Step::Leaf(op) => {
                let origins = &in_each(op.origins(), group.origins);
                substitution::run_grouped(scope, [Group { op, origins }].iter())
            }
            Step::Update(op) => {
                let origins = &in_each(op.origins(), group.origins);
                enqueue(scope, &[Group { op, origins }][..])
            }
        };
        taken.map(|taken| route = taken)
    })?;
    Ok(route)
}

/// Where a step's `origins` lie in each of `members`.
fn in_each<const N: usize>(origins: [*mut u8; N], members: &[[*mut u8; 2]]) -> Vec<[*mut u8; N]> {
    let places = origins.map(|origin| (origin.addr() / B_START, origin.addr() % B_START));
    let within = |member: &[*mut u8; 2]| places.map(|(of, offset)| member[of].wrapping_add(offset));
    members.iter().map(within).collect()
}
