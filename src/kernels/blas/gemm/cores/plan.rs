//! How work-groups and their sub-groups share out C, and stage A and B.

use super::shape::{Fit, Form, LARGE, STEP, STRIP, Shape, Source, unit};
use super::triangle;
use crate::ScalarType;
use crate::backend::ops::{Gemm, Uplo};
use crate::kernels::blas::gemm::banks::LANES;
use crate::kernels::blas::gemm::staging::Lines;

// What one multiprocessor of an H100 has.
const LOCAL_BYTES: usize = 227 << 10;
const REGISTERS: usize = 1 << 16;
const WORK_GROUPS: usize = 32;
/// With too few, the compiler refuses the instruction.
const LEAST_REGISTERS: usize = 80;
/// The parts of it that each have a matrix core and a share of the registers.
pub const QUARTERS: usize = 4;

/// How the rows of A, or the columns of B, are shared out and staged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Side {
    pub source: Source,
    /// The units of one sub-group.
    pub tile: usize,
    /// The rows or columns of one sub-group, and of a work-group.
    pub span: usize,
    pub extent: usize,
    /// The depths of one stage.
    pub depth: usize,
    /// From line to line in local memory.
    pub lead: usize,
}

impl Side {
    /// With the lead that puts the elements which a sub-group reads at once in different banks.
    fn padded(self, ty: ScalarType) -> Self {
        let gap = if self.is_across() { 32 / ty.size() } else { STEP };
        Self { lead: (self.panel().0 + gap).next_multiple_of(2 * gap) - gap, ..self }
    }

    pub fn sub_groups(&self) -> usize {
        self.extent / self.span
    }

    pub fn is_across(&self) -> bool {
        self.source.along != Some(Lines::Rows)
    }

    /// The elements of a line of a stage, and its lines.
    pub fn panel(&self) -> (usize, usize) {
        if self.is_across() { (self.extent, self.depth) } else { (self.depth, self.extent) }
    }

    /// The steps in local memory across the sum, and along it.
    pub fn strides(&self) -> (usize, usize) {
        if self.is_across() { (1, self.lead) } else { (self.lead, 1) }
    }

    fn stage_len(&self) -> usize {
        self.panel().1 * self.lead
    }
}

/// All that is compiled into a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    pub ty: ScalarType,
    pub form: Form,
    pub left: Side,
    pub right: Side,
    pub c_along: Option<Lines>,
    /// The slices of the sum that local memory holds at once.
    pub stages: usize,
    /// Whether B is read from A's stage.
    pub shares_stage: bool,
    /// Whether one sub-group has all of C, so that the compiler knows where the diagonal is.
    is_one_tile: bool,
}

impl Plan {
    /// `shares` has the units of a sub-group and the number of sub-groups, down and then across.
    pub fn new(shape: &Shape, shares: [(usize, usize); 2], depth: usize, stages: usize) -> Self {
        let &Shape { ty, form, extents: [m, n, _], c_along, .. } = shape;
        let [left, mut right] = [0, 1].map(|axis| {
            let (source, (tile, sub_groups)) = (shape.sources[axis], shares[axis]);
            let span = tile * unit(ty)[axis];
            Side { source, tile, span, extent: span * sub_groups, depth, lead: 0 }.padded(ty)
        });
        let is_one_block =
            shape.fit == Fit::Exact && m.max(n) < LARGE && m <= left.extent && n <= right.extent;
        let shares_stage = shape.is_gram && is_one_block && right.extent <= left.extent;
        if shares_stage {
            right.lead = left.lead;
        }
        let is_one_tile = is_one_block && left.sub_groups() * right.sub_groups() == 1;
        Self { ty, form, left, right, c_along, stages, shares_stage, is_one_tile }
    }

    /// The plan for a shape whose extents are those of a block.
    pub fn usual(shape: &Shape) -> Self {
        let [rows, cols, depth] = shape.extents;
        let down = rows / (2 * STRIP);
        let widest = if shape.ty.is_complex() { 32 } else { 64 };
        let across = (QUARTERS / down).max(cols / widest).clamp(1, cols / STRIP);
        let shares = [(2 * STRIP / unit(shape.ty)[0], down), (cols / STRIP / across, across)];
        Self::new(shape, shares, depth, if depth * shape.ty.size() == 128 { 4 } else { 3 })
    }

    /// The plan for what lies above the diagonal of a mirrored A, which is read from below it.
    pub fn mirrored(&self) -> Self {
        if self.form.symmetry().is_none() {
            return *self;
        }
        let left = Side { source: self.left.source.transposed(), ..self.left };
        Self { form: Form::General, left: left.padded(self.ty), ..*self }
    }

    pub fn depth(&self) -> usize {
        self.left.depth
    }

    pub fn sub_groups(&self) -> usize {
        self.left.sub_groups() * self.right.sub_groups()
    }

    pub fn group_size(&self) -> usize {
        self.sub_groups() * LANES
    }

    pub fn right_start(&self) -> usize {
        if self.shares_stage { 0 } else { self.left.stage_len() }
    }

    pub fn stage_len(&self) -> usize {
        self.left.stage_len().max(self.right_start() + self.right.stage_len())
    }

    pub fn local_len(&self) -> usize {
        self.stages * self.stage_len().max(self.mirrored().stage_len())
    }

    /// The elements of a unit that a lane holds.
    pub fn slots(&self) -> usize {
        unit(self.ty)[0] * STRIP / LANES
    }

    /// The elements of a tile that a lane holds. They go by units, and those by columns.
    pub fn elements(&self) -> usize {
        self.left.tile * self.right.tile * self.slots()
    }

    /// How far down and across from its first element a lane's element number `index` lies.
    pub fn place(&self, index: usize) -> (usize, usize) {
        let (number, slot) = (index / self.slots(), index % self.slots());
        let row = number % self.left.tile * unit(self.ty)[0] + slot / 2 * STRIP;
        (row, number / self.left.tile * STRIP + slot % 2)
    }

    /// Whether that unit of a tile may meet what is wanted of C.
    pub fn sums_unit(&self, number: usize) -> bool {
        let ((row, col), height) = (self.place(number * self.slots()), unit(self.ty)[0]);
        match self.form.output().filter(|_| self.is_one_tile) {
            None => true,
            Some(Uplo::Lower) => row / height >= col / height,
            Some(Uplo::Upper) => row / height <= col / height,
        }
    }

    /// The units that a sub-group sums.
    pub fn units(&self) -> usize {
        let all = self.left.tile * self.right.tile;
        if self.is_one_tile {
            (0..all).filter(|&number| self.sums_unit(number)).count()
        } else {
            all
        }
    }

    /// A block's extents across and along the lines of a triangular C: its columns if it is lower.
    pub fn line_block(&self) -> (u32, u32) {
        let (rows, cols) = (self.left.extent as u32, self.right.extent as u32);
        if self.form.output() == Some(Uplo::Upper) { (rows, cols) } else { (cols, rows) }
    }

    /// The work-groups of a C.
    pub fn blocks(&self, op: &Gemm) -> usize {
        let (thickness, len) = self.line_block();
        match self.form.output() {
            Some(_) => triangle::counts(op.n as u32, thickness, len).1 as usize,
            None => op.m.div_ceil(self.left.extent) * op.n.div_ceil(self.right.extent),
        }
    }

    /// The work-groups that a multiprocessor has room for, if the compiler is thrifty.
    pub fn resident(&self) -> usize {
        let parts = if self.ty.is_complex() { 2 } else { 1 };
        let fragments = parts * (4 * self.left.tile + 2 * self.right.tile);
        let registers =
            (36 + 8 * self.units() + fragments).next_multiple_of(8).max(LEAST_REGISTERS);
        let sub_groups = REGISTERS / QUARTERS / LANES / registers * QUARTERS;
        let local_bytes = self.local_len() * self.ty.size() + 1024;
        (sub_groups / self.sub_groups()).min(LOCAL_BYTES / local_bytes).min(WORK_GROUPS)
    }
}
