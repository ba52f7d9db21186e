//! From sums to the elements of C, or of one triangle of it.

use super::sharing::{GROUP_SIZE, Sharing, Spacing};
use super::{Product, scaled};
use crate::backend::ops::{Gemm, Gemmt, Symmetry, Terms, Uplo};
use crate::kernels::blas::number::{
    Number, Real, conjugate_if, is_zero, multiply_add, number, re, zero,
};
use crate::kernels::blas::operand::{Operand, Scale};
use crate::kernels::blas::program::program;
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::compile::launch;
use crate::{Result, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

/// The most work-items that share the parts of one element.
const MAX_SHARERS: usize = 64;
/// The most matrices of one launch. Every device has a grid that high.
pub const MAX_BATCH: usize = 65_535;

/// Which elements of C are updated, and how.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Finish {
    alpha: Scale,
    beta: Scale,
    pub skips_upper: bool,
    pub skips_lower: bool,
    /// Whether the mirror image of the sums is added too.
    pub adds_image: bool,
    is_hermitian: bool,
    is_alpha_real: bool,
}

device_copy!(Finish {
    alpha,
    beta,
    skips_upper,
    skips_lower,
    adds_image,
    is_hermitian,
    is_alpha_real
});

impl Finish {
    pub fn whole(op: &Gemm) -> Self {
        Self {
            alpha: op.alpha.into(),
            beta: op.beta.into(),
            skips_upper: false,
            skips_lower: false,
            adds_image: false,
            is_hermitian: false,
            is_alpha_real: false,
        }
    }

    pub fn triangle(op: &Gemmt) -> Self {
        Self {
            skips_upper: op.uplo == Uplo::Lower,
            skips_lower: op.uplo == Uplo::Upper,
            adds_image: matches!(op.terms, Terms::Rank2K(_)),
            is_hermitian: op.terms.is_hermitian(),
            is_alpha_real: op.terms == Terms::RankK(Symmetry::Hermitian),
            ..Self::whole(&op.product)
        }
    }

    /// For one `term` of a rank-2k update, on its own.
    pub fn one_term(op: &Gemmt, term: &Gemm) -> Self {
        Self { adds_image: false, ..Self::triangle(&Gemmt { product: *term, ..*op }) }
    }

    /// The triangle that is updated, if not all of C.
    pub fn uplo(&self) -> Option<Uplo> {
        self.skips_upper.then_some(Uplo::Lower).or(self.skips_lower.then_some(Uplo::Upper))
    }
}

/// A product, and what is done with its sums.
#[derive(CubeType, Clone, Copy)]
pub struct Update {
    pub product: Product,
    pub finish: Finish,
}

device_copy!(Update { product, finish });

impl From<&Gemmt> for Update {
    #[inline]
    fn from(op: &Gemmt) -> Self {
        Self { product: (&op.product).into(), finish: Finish::triangle(op) }
    }
}

#[cube]
impl Update {
    /// The update of all of C with the product's own factors.
    pub fn whole(product: Product) -> Update {
        let (alpha, beta) = (product.alpha, product.beta);
        let finish = Finish {
            alpha,
            beta,
            skips_upper: false,
            skips_lower: false,
            adds_image: false,
            is_hermitian: false,
            is_alpha_real: false,
        };
        Update { product, finish }
    }
}

/// The values of alpha and beta.
#[derive(CubeType)]
pub struct Factors {
    alpha: Number,
    beta: Number,
}

#[cube]
impl Finish {
    pub fn factors(&self) -> Factors {
        Factors {
            alpha: if self.is_alpha_real { self.alpha.get_real() } else { self.alpha.get() },
            beta: if self.is_hermitian { self.beta.get_real() } else { self.beta.get() },
        }
    }

    pub fn keeps(&self, row: usize, col: usize) -> bool {
        !(self.skips_upper && row < col || self.skips_lower && row > col)
    }

    /// The same, where the compiler knows the `triangle`, and the `terms`: 2 with the image.
    pub fn known(&self, #[comptime] triangle: Option<Uplo>, #[comptime] terms: usize) -> Finish {
        Finish {
            alpha: self.alpha,
            beta: self.beta,
            skips_upper: comptime!(triangle == Some(Uplo::Lower)).runtime(),
            skips_lower: comptime!(triangle == Some(Uplo::Upper)).runtime(),
            adds_image: comptime!(terms == 2).runtime(),
            is_hermitian: self.is_hermitian && comptime!(triangle.is_some()).runtime(),
            is_alpha_real: self.is_alpha_real,
        }
    }

    /// Updates an element of `c`. `image` is the sum at (`col`, `row`).
    pub fn store(
        &self, factors: &Factors, c: &Operand, row: usize, col: usize, sum: Number, image: Number,
    ) {
        let mut old = zero();
        if factors.reads_c() {
            old = c.stored(row, col);
        }
        c.set(row, col, self.value(factors, row == col, sum, image, old));
    }

    /// What takes the place of `old`.
    pub fn value(
        &self, factors: &Factors, is_diagonal: bool, sum: Number, image: Number, old: Number,
    ) -> Number {
        let is_real = self.is_hermitian && is_diagonal;
        let mut value = scaled(factors.alpha, sum);
        if self.adds_image {
            value += conjugate_if(self.is_hermitian, scaled(factors.alpha, image));
        }
        if factors.reads_c() {
            value = multiply_add(factors.beta, real_if(is_real, old), value);
        }
        real_if(is_real, value)
    }
}

#[cube]
impl Factors {
    pub fn reads_c(&self) -> bool {
        !is_zero(self.beta)
    }
}

#[cube]
fn real_if(is_real: bool, value: Number) -> Number {
    select(is_real, number(re(value), Real::from_int(0)), value)
}

/// The parts of the sums of a batch. Each is a packed matrix, and those of one C are adjacent.
#[derive(CubeType, Clone, Copy)]
pub struct Parts {
    address: u64,
    rows: u32,
    elements: u32,
    count: u32,
    sharing: Sharing,
    finish: Finish,
    c: Operand,
}

device_copy!(Parts { address, rows, elements, count, sharing, finish, c });

program!(Merge() = "gemm_merge", add_up(Parts), GROUP_SIZE);

/// Adds up `count` parts for each C of `op`, always in the same order, and updates C with the sums.
///
/// # Safety
///
/// The product is valid and enlisted, its batch is at most [`MAX_BATCH`], and the scratch memory
/// holds its parts from `parts` on.
pub unsafe fn merge(
    scope: &mut crate::Scope<'_, '_>, op: &Gemm, finish: Finish, parts: *mut u8, count: usize,
) -> Result<()> {
    let (elements, sharers) = (op.m * op.n, count.div_ceil(4).next_power_of_two().min(MAX_SHARERS));
    let sharing = Sharing::new(GROUP_SIZE, sharers, Spacing::Apart);
    let parts = Parts {
        address: parts as u64,
        rows: op.m as u32,
        elements: elements as u32,
        count: count as u32,
        sharing,
        finish,
        c: op.c.into(),
    };
    let groups = [sharing.groups(elements), op.batch, 1];
    // SAFETY: one work-item writes each element of C, and every access is checked.
    unsafe { launch(scope, &Merge(op.ty), &parts, |_, _| groups) }
}

#[cube]
fn add_up(parts: &Parts) {
    let (element, sharer) = parts.sharing.place();
    let (row, col) = (element % parts.rows, element / parts.rows);
    let is_kept = element < parts.elements && parts.finish.keeps(row as usize, col as usize);
    let memory = &memory_at::<Number>(parts.address)[..];
    let mut sum = zero();
    let mut image = zero();
    if is_kept {
        for part in range_stepped(sharer, parts.count, parts.sharing.sharers()) {
            let start = (CUBE_POS_Y * parts.count + part) * parts.elements;
            sum += memory[(start + element) as usize];
            if parts.finish.adds_image {
                image += memory[(start + col + row * parts.rows) as usize];
            }
        }
    }
    let (sum, image) = parts.sharing.add_up(sum, image, GROUP_SIZE);
    if is_kept && sharer == 0 {
        let c = parts.c.matrix(CUBE_POS_Y as u64);
        parts.finish.store(&parts.finish.factors(), &c, row as usize, col as usize, sum, image);
    }
}
