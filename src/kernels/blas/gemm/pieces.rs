//! The grouped kernels, in which each work-group computes a block of the product that it is given.

use super::Product;
use super::cores::shape::{Form, Shape};
use super::cores::{kernel, plan::Plan};
use super::encoding::Encoding;
use super::merge::Update;
use super::mixed::{Mixed, Narrow};
use super::records::RecordList;
use super::tiled::{Block, multiply_block};
use crate::backend::Target;
use crate::kernels::blas::number::compute_in;
use crate::kernels::blas::table::Table;
use crate::kernels::compile::{IndexWidth, Ir, Program, launch};
use crate::kernels::device_copy::Record;
use crate::{Result, Route};
use cubecl::ExpandType;
use cubecl::prelude::*;
use cubecl_core as cubecl;
use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;

const NAME: &str = "gemm_grouped";

/// A product, and where a work-group's block of its C starts.
#[derive(CubeType)]
pub struct Piece {
    product: Product,
    top: u32,
    left: u32,
}

/// What tells each work-group its piece.
pub(super) trait Source: Record + Debug + Eq + Hash {
    fn piece(ir: &Ir, source: &ExpandType<Self>, side: usize) -> PieceExpand;
}

impl Source for RecordList {
    fn piece(ir: &Ir, records: &ExpandType<Self>, _: usize) -> PieceExpand {
        recorded::expand(ir, records)
    }
}

#[cube]
fn recorded(records: &RecordList) -> Piece {
    Piece { product: records.product(), top: 0u32, left: 0u32 }
}

impl Source for Table {
    fn piece(ir: &Ir, table: &ExpandType<Self>, side: usize) -> PieceExpand {
        tabled::expand(ir, table, side as u32)
    }
}

#[cube]
fn tabled(table: &Table, #[comptime] side: u32) -> Piece {
    let (shared, piece) = table.get::<Product>();
    let down = (shared.m as u32 + comptime!(side - 1)) / side;
    Piece {
        product: shared.at(&piece),
        top: piece.unit % down * side,
        left: piece.unit / down * side,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pieces {
    encoding: Encoding,
    /// Wide blocks take registers that tiny products would rather spend on more work-groups.
    side: usize,
}

impl Pieces {
    pub fn new(encoding: Encoding, side: usize) -> Self {
        Self { encoding, side }
    }

    /// # Safety
    ///
    /// `source` has that many disjoint pieces of valid, enlisted products.
    pub(super) unsafe fn run<S: Source>(
        self, scope: &mut crate::Scope<'_, '_>, source: &S, count: usize,
    ) -> Result<Route> {
        let (Encoding { ty, input, .. }, groups) = (self.encoding, [count, 1, 1]);
        // SAFETY: the caller's promise.
        unsafe {
            // The matrix cores have no narrow types.
            if input.is_none() && scope.has_matrix_cores() {
                // Shallow stages leave room for many work-groups, which hide each other's waits.
                let extents = [self.side, self.side, (64 / ty.size()).max(8)];
                let shape = Shape::loose(ty, Form::General, extents);
                launch(scope, &OnCores(shape, PhantomData), source, |_, _| groups)?;
            } else {
                launch(scope, &Tiled(self, PhantomData), source, |_, _| groups)?;
            }
        }
        Ok(Route::Kernel(NAME))
    }

    fn block(self) -> Block {
        Block { rows: self.side, cols: self.side }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tiled<S>(Pieces, PhantomData<S>);

impl<S: Source> Program for Tiled<S> {
    const NAME: &'static str = NAME;
    const INDEX_WIDTH: IndexWidth = IndexWidth::Wide;
    type Arguments = S;
    type Plan = Pieces;

    fn plan(&self, _: &Target) -> Result<Pieces> {
        Ok(self.0)
    }

    fn group_size(plan: &Pieces) -> [u32; 3] {
        [plan.block().group_size() as u32, 1, 1]
    }

    fn expand(plan: &Pieces, ir: &Ir, source: ExpandType<S>) {
        plan.encoding.adopt(ir);
        tiled::expand(ir, &S::piece(ir, &source, plan.side), plan.encoding, plan.block());
    }
}

#[cube]
fn tiled(piece: &Piece, #[comptime] encoding: Encoding, #[comptime] block: Block) {
    let (product, row, col) = (&piece.product, piece.top as usize, piece.left as usize);
    if comptime!(encoding.input.is_some()) {
        let kind = comptime!(Narrow::alike(encoding, block));
        Mixed::plain(product).multiply_block(product, row, col, kind);
    } else {
        multiply_block(product, row, col, block);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct OnCores<S>(Shape, PhantomData<S>);

impl<S: Source> Program for OnCores<S> {
    const NAME: &'static str = NAME;
    const INDEX_WIDTH: IndexWidth = Shape::INDEX_WIDTH;
    type Arguments = S;
    type Plan = Plan;

    fn plan(&self, target: &Target) -> Result<Plan> {
        self.0.plan(target)
    }

    fn group_size(plan: &Plan) -> [u32; 3] {
        Shape::group_size(plan)
    }

    fn resident_groups(plan: &Plan) -> Option<usize> {
        Shape::resident_groups(plan)
    }

    fn expand(plan: &Plan, ir: &Ir, source: ExpandType<S>) {
        compute_in(ir, plan.ty);
        on_cores::expand(ir, S::piece(ir, &source, plan.left.extent), *plan);
    }
}

#[cube]
fn on_cores(piece: Piece, #[comptime] plan: Plan) {
    kernel::multiply_block(&Update::whole(piece.product), 0u64, piece.top, piece.left, plan);
}
