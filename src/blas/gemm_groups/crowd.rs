//! A call of very many tiny products, whose groups are checked on all cores.
//!
//! One core takes longer to check a product than the device takes to compute it.

use super::{GemmGroup, ordinary_shape};
use crate::backend::ops::Groupable;
use crate::blas::MultipliesInto;
use crate::blas::args::Layout;
use crate::blas::members::MOST_GROUPS;
use crate::kernels::{SharedLaunch, TinyProducts};
use crate::runtime::ordering::Access;
use crate::runtime::slice::Owner;
use crate::{Element, Result, Scope};
use rayon::prelude::*;

/// The products that a core takes at a time, and the fewest parts that repay waking the others.
const PART: usize = 4096;
const LEAST_PARTS: usize = 3;

/// Gives `shared` all the groups, and enlists their memory. It gives none unless each is tiny and
/// plainly valid, so that what is wrong is found in order.
pub(super) fn offer_all<T: MultipliesInto<U>, U: Element>(
    scope: &mut Scope<'_, '_>, layout: Layout, groups: &[GemmGroup<'_, '_, T, U>],
    shared: &mut SharedLaunch,
) -> Result<bool> {
    let part_len = PART.div_ceil(groups.first().map_or(0, |group| group.c.len()).max(1));
    // Each of a few groups may be a batch, and is otherwise surveyed on all cores.
    if groups.len() <= MOST_GROUPS
        || groups.len() < LEAST_PARTS * part_len
        || !shared.is_open(scope)
    {
        return Ok(false);
    }
    let parts =
        groups.par_chunks(part_len).map(|part| gather(layout, part, shared.tiny_products(PART)));
    let Some((products, owners)) = parts.collect::<Option<(Vec<_>, Vec<_>)>>() else {
        return Ok(false);
    };
    if owners.iter().flatten().any(|&(owner, access)| scope.enlist(owner, access).is_err()) {
        return Ok(false);
    }
    shared.adopt(scope, &products)?;
    Ok(true)
}

/// The products, and the owners of their memory.
fn gather<'a, T: MultipliesInto<U>, U: Element>(
    layout: Layout, groups: &[GemmGroup<'_, 'a, T, U>], mut products: TinyProducts,
) -> Option<(TinyProducts, Vec<(Owner<'a>, Access)>)> {
    let (mut owners, mut last) = (Vec::new(), [std::ptr::null(); 3]);
    for group in groups {
        let shape = ordinary_shape(layout, group)?;
        for ((a, b), c) in group.a.iter().zip(group.b).zip(group.c.iter()) {
            let uses =
                [(a.owner, Access::Read), (b.owner, Access::Read), (c.0.owner, Access::Write)];
            for ((owner, access), last) in uses.into_iter().zip(&mut last) {
                let Owner::Device(allocation) = owner else { return None };
                if !std::ptr::eq(std::mem::replace(last, allocation), allocation) {
                    owners.push((owner, access));
                }
            }
            let origins =
                [a.start.as_ptr().cast(), b.start.as_ptr().cast(), c.0.start.as_ptr().cast()];
            products.push(&shape.at(origins).turned())?;
        }
    }
    Some((products, owners))
}
