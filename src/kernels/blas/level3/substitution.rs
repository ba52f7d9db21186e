//! A triangle of any order up to [`LEAF`] times, or into, any number of columns.
//!
//! Extents, strides and options are all learnt at run time.

use super::substitution_steps::substitute;
use super::trmm::traffic;
use crate::backend::Target;
use crate::backend::ops::{Action, Diag, Group, Matrices, Trmm};
use crate::kernels::blas::gemm::is_worth_compiling;
use crate::kernels::blas::gemm::staging::ACCESS_BYTES;
use crate::kernels::blas::number::compute_in;
use crate::kernels::blas::operand::{Operand, Scale};
use crate::kernels::blas::table::{Table, TableExpand, in_tables};
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::{Result, Route, Routing, ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

pub const NAME: &str = "trmm_substitution";
/// The largest order.
pub const LEAF: usize = 128;
/// The orders that small jobs are rounded up to.
const CLASSES: [usize; 4] = [ROWS + ROWS, 32, 64, LEAF];
/// The rows of a work-item, and the columns of a panel.
pub const ROWS: usize = 8;
/// The work-items side by side.
pub const ACROSS: usize = 16;
/// The most work-groups in one launch. Their columns can be counted in 32 bits.
const MAX_GROUPS: usize = 1 << 23;
/// The most that a work-group's columns of B take.
const MAX_TILE_BYTES: usize = 36 << 10;

/// [`Trmm`] in a kernel, with A on the left.
#[derive(CubeType, Clone, Copy)]
pub struct Triangles {
    pub m: u32,
    pub n: u64,
    pub batch: u64,
    pub alpha: Scale,
    pub a: Operand,
    pub b: Operand,
    pub is_solve: bool,
    pub is_unit: bool,
    /// Whether the rows of each are the more closely packed.
    pub is_a_by_rows: bool,
    pub is_b_by_rows: bool,
}

device_copy!(Triangles { m, n, batch, alpha, a, b, is_solve, is_unit, is_a_by_rows, is_b_by_rows });

impl From<&Trmm> for Triangles {
    #[inline]
    fn from(op: &Trmm) -> Self {
        let is_by_rows = |of: Matrices| of.row_stride.abs() != 1;
        Self {
            m: op.m as u32,
            n: op.n as u64,
            batch: op.batch as u64,
            alpha: op.alpha.into(),
            a: op.a.into(),
            b: op.b.into(),
            is_solve: op.action == Action::Solve,
            is_unit: op.diag == Diag::Unit,
            is_a_by_rows: is_by_rows(op.a),
            is_b_by_rows: is_by_rows(op.b),
        }
    }
}

/// The part of B that a work-group holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    ty: ScalarType,
    /// A multiple of [`ROWS`].
    pub rows: usize,
    /// The columns of one work-item.
    pub width: usize,
}

impl Tile {
    fn for_order(ty: ScalarType, order: usize) -> Self {
        let rows = CLASSES.into_iter().find(|&rows| order <= rows).unwrap_or(LEAF);
        Self { ty, rows, width: if ty.size() > 8 { 1 } else { 2 } }
    }

    /// The tile that wastes the least on `op`.
    fn fitting(op: &Trmm) -> Self {
        let rows = op.m.next_multiple_of(ROWS);
        let tiles = (1..=4.min(32 / op.ty.size())).map(|width| Self { ty: op.ty, rows, width });
        let fits = |tile: &Self| rows * tile.cols() * op.ty.size() <= MAX_TILE_BYTES;
        // Each tile also costs its passes over A.
        let cost = |tile: &Self| op.n.div_ceil(tile.cols()) * (tile.width + 1);
        tiles.filter(fits).min_by_key(cost).unwrap_or(Self::for_order(op.ty, op.m))
    }

    pub fn cols(self) -> usize {
        ACROSS * self.width
    }

    pub fn group_size(self) -> usize {
        self.rows / ROWS * ACROSS
    }

    /// From row to row of the tile in local memory. It is odd, which spreads a column over the banks.
    pub fn lead(self) -> usize {
        self.cols() + 1
    }

    /// From a work-item's first element there to its element number `slot`.
    pub fn offset(self, slot: usize) -> usize {
        slot % ROWS * self.lead() + slot / ROWS * ACROSS
    }

    /// The elements in the widest access.
    pub fn run(self) -> usize {
        ACCESS_BYTES / self.ty.size()
    }

    /// From one column of a panel to the next.
    pub fn panel_lead(self) -> usize {
        self.rows + self.run()
    }

    pub fn panel_len(self) -> usize {
        ROWS * self.panel_lead()
    }

    /// Two panels and the rows that are handed on, or else the tile on its way in or out.
    pub fn local_len(self) -> usize {
        (2 * self.panel_len() + ROWS * self.cols()).max(self.rows * self.lead())
    }
}

impl Program for Tile {
    const NAME: &'static str = NAME;
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = Triangles;
    type Plan = Self;

    fn plan(&self, _: &Target) -> Result<Self> {
        Ok(*self)
    }

    fn group_size(tile: &Self) -> [u32; 3] {
        [tile.group_size() as u32, 1, 1]
    }

    fn expand(tile: &Self, ir: &Ir, triangles: TrianglesExpand) {
        compute_in(ir, tile.ty);
        strided::expand(ir, &triangles, *tile);
    }
}

/// # Safety
///
/// The work is valid and enlisted, with A on the left and an order of at most [`LEAF`].
pub unsafe fn run(scope: &mut crate::Scope<'_, '_>, op: &Trmm) -> Result<Route> {
    let (usual, strips) = (Tile::for_order(op.ty, op.m), op.n.div_ceil(ACROSS) * op.batch);
    let tile = match strips {
        // Until they fill the device, narrow tiles end their chains sooner.
        ..=128 => Tile { width: 1, ..usual },
        _ if op.batch > 512 => Tile::fitting(op),
        1025.. if is_worth_compiling(traffic(op), Routing::Fastest) => Tile::fitting(op),
        _ => usual,
    };
    let (op, most) = (op.as_lower(), MAX_GROUPS * tile.cols());
    for col in (0..op.n).step_by(most) {
        let strip = Trmm { n: most.min(op.n - col), b: op.b.part(op.ty, 0, 0, col), ..op };
        let tiles = strip.n.div_ceil(tile.cols());
        for first in (0..op.batch).step_by(MAX_GROUPS / tiles) {
            let part = strip.matrices(first..op.batch.min(first + MAX_GROUPS / tiles));
            // SAFETY: each column of B belongs to one work-group, and every access is checked.
            unsafe { launch(scope, &tile, &(&part).into(), |_, _| [tiles * part.batch, 1, 1])? };
        }
    }
    Ok(Route::Kernel(NAME))
}

#[cube]
fn strided(op: &Triangles, #[comptime] tile: Tile) {
    let (n, cols) = (op.n as u32, comptime!(tile.cols() as u32));
    let per_matrix = (n + comptime!(cols - 1)) / cols;
    let (matrix, first) = ((CUBE_POS_X / per_matrix) as u64, CUBE_POS_X % per_matrix * cols);
    let b = op.b.matrix(matrix);
    let b = b.moved_to(b.address_of(0u32, first));
    substitute(op, &op.a.matrix(matrix), &b, min(n - first, cols), tile);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Grouped(Tile);

impl Program for Grouped {
    const NAME: &'static str = "trmm_grouped";
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = Table;
    type Plan = Tile;

    fn plan(&self, _: &Target) -> Result<Tile> {
        Ok(self.0)
    }

    fn group_size(tile: &Tile) -> [u32; 3] {
        <Tile as Program>::group_size(tile)
    }

    fn expand(tile: &Tile, ir: &Ir, table: TableExpand) {
        compute_in(ir, tile.ty);
        grouped::expand(ir, &table, *tile);
    }
}

/// One launch for each class of order.
///
/// # Safety
///
/// The problems are valid and enlisted, their orders are at most [`LEAF`], their columns can be
/// counted in 32 bits, and no output overlaps another operand.
pub unsafe fn run_grouped<'a>(
    scope: &mut crate::Scope<'_, '_>, groups: impl Iterator<Item = &'a Group<'a, Trmm>> + Clone,
) -> Result<Route> {
    let tile_of = |group: &Group<'_, Trmm>| Tile::for_order(group.op.ty, group.op.on_left().m);
    for rows in CLASSES {
        let class = groups.clone().filter(|group| tile_of(group).rows == rows);
        let Some(tile) = class.clone().next().map(tile_of) else { continue };
        let describe = |op: &Trmm| {
            let op = op.as_lower();
            (Triangles::from(&op), op.n.div_ceil(tile.cols()))
        };
        in_tables(scope, class, describe, |scope, table| {
            // SAFETY: the pieces are disjoint parts of valid problems.
            unsafe { launch(scope, &Grouped(tile), &table, |_, _| [table.len, 1, 1]) }
        })?;
    }
    Ok(Route::Kernel(Grouped::NAME))
}

#[cube]
fn grouped(table: &Table, #[comptime] tile: Tile) {
    let (op, piece) = table.get::<Triangles>();
    let cols = comptime!(tile.cols() as u32);
    let first = piece.unit * cols;
    let a = op.a.moved_to(piece.locate(0usize, op.a.address));
    let b = op.b.moved_to(piece.locate(1usize, op.b.address_of(0u32, first)));
    substitute(&op, &a, &b, min(op.n as u32 - first, cols), tile);
}
