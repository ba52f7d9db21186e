//! The records that give each work-group of the grouped kernel its piece of a product.
//!
//! Writing and sending the records is most of a call on tiny products, so one takes as few as six
//! words: the three origins, two words of leading dimensions and extents, and then alpha and beta.

use super::Product;
use super::encoding::Encoding;
use super::tiled::LARGEST_SIDE;
use crate::backend::ops::{Conjugate, Factor, Gemm, Matrices};
use crate::kernels::blas::operand::{Operand, Scale};
use crate::kernels::compile::intrinsics::memory_at;
use crate::{ScalarType, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;

pub const SMALL_SIDE: usize = LARGEST_SIDE;
/// A block of this side has as many work-items as a small one, and each does four times as much.
const WIDE_SIDE: usize = 2 * SMALL_SIDE;

/// The side of the blocks that `op` is cut into.
#[inline(always)]
pub fn side_for(op: &Gemm) -> usize {
    // Local memory has no room for a wide block of the largest type.
    if op.m.max(op.n) <= SMALL_SIDE || op.ty == ScalarType::C64 { SMALL_SIDE } else { WIDE_SIDE }
}

/// Records on the host.
pub struct Records {
    words: Vec<u64>,
    /// The type of the factors.
    ty: ScalarType,
    encoding: Encoding,
    /// Of any piece so far.
    largest_side: usize,
}

// Where the fields lie in the half of a record's fifth word that follows C's leading dimension.
const COLS_SHIFT: u64 = 7;
/// One bit for each operand that lies by rows, and then for each input that is conjugated.
const FLAGS_SHIFT: u64 = 14;
const DEPTH_SHIFT: u64 = 19;

/// The words of a record whose factors have type `ty`. Those of 16 bytes must stay aligned.
#[inline(always)]
fn record_words(ty: ScalarType) -> usize {
    5 + ty.size() / 4 + usize::from(ty == ScalarType::C64)
}

impl Records {
    #[inline(always)]
    pub fn new(ty: ScalarType, encoding: Encoding) -> Self {
        Self { words: Vec::new(), ty, encoding, largest_side: SMALL_SIDE }
    }

    /// None of the same kind, with room for `count`.
    pub fn with_room(&self, count: usize) -> Self {
        let words = Vec::with_capacity(count * record_words(self.ty));
        Self { words, ..Self::new(self.ty, self.encoding) }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn count(&self) -> usize {
        self.words.len() / record_words(self.ty)
    }

    #[inline(always)]
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn largest_side(&self) -> usize {
        self.largest_side
    }

    pub fn clear(&mut self) {
        self.words.clear();
    }

    /// The kernel's view of a copy at `address`.
    pub fn at(&self, address: *mut u8) -> RecordList {
        let (record_bytes, factor_bytes) = (8 * record_words(self.ty), self.ty.size());
        RecordList {
            address: address as u64,
            record_bytes: record_bytes as u64,
            factor_bytes: factor_bytes as u64,
        }
    }

    /// Adds the pieces of `op`, unless it has a factor on the device or a number too large for it.
    #[inline(always)]
    pub fn push(&mut self, op: &Gemm) -> bool {
        let &Gemm { ty, m, n, k, a, b, c, .. } = op;
        let (Factor::Host(alpha), Factor::Host(beta)) = (op.alpha, op.beta) else { return false };
        let (Some(lda), Some(ldb), Some(ldc)) = (leading(a), leading(b), leading(c)) else {
            return false;
        };
        if k >> (32 - DEPTH_SHIFT) != 0 {
            return false;
        }
        let (alpha, beta) = (Factor::encode(alpha, ty), Factor::encode(beta, ty));
        let factors = match ty {
            ScalarType::F32 => [alpha[0] | beta[0] << 32, 0, 0, 0],
            ScalarType::F64 | ScalarType::C32 => [alpha[0], beta[0], 0, 0],
            ScalarType::C64 => [alpha[0], alpha[1], beta[0], beta[1]],
        };
        let turned = |of: Matrices| u64::from(of.row_stride > of.col_stride);
        let conjugated = |of: Matrices| u64::from(of.conjugate == Conjugate::Yes);
        let flags =
            turned(a) | turned(b) << 1 | turned(c) << 2 | conjugated(a) << 3 | conjugated(b) << 4;
        let shape = [lda | ldb << 32, ldc << 32 | (k as u64) << DEPTH_SHIFT | flags << FLAGS_SHIFT];
        let record = Record { origins: [a.origin, b.origin, c.origin], shape, factors };
        if m.max(n) <= SMALL_SIDE {
            record.write(ty, m, n, &mut self.words);
            return true;
        }
        let side = side_for(op);
        self.largest_side = side;
        let (input, output) = (self.encoding.input_size(), self.encoding.output_size());
        for across in 0..n.div_ceil(side) {
            for down in 0..m.div_ceil(side) {
                let (row, col) = (down * side, across * side);
                let origins = [
                    a.part_of_size(input, 0, row, 0).origin,
                    b.part_of_size(input, 0, 0, col).origin,
                    c.part_of_size(output, 0, row, col).origin,
                ];
                Record { origins, ..record }.write(
                    ty,
                    side.min(m - row),
                    side.min(n - col),
                    &mut self.words,
                );
            }
        }
        true
    }
}

/// A record, less the rows and columns of its piece.
#[derive(Clone, Copy)]
struct Record {
    origins: [*mut u8; 3],
    shape: [u64; 2],
    /// The last words, which end with alpha and beta.
    factors: [u64; 4],
}

impl Record {
    #[inline(always)]
    fn write(self, ty: ScalarType, rows: usize, cols: usize, words: &mut Vec<u64>) {
        let Self { origins: [a, b, c], shape: [lds, rest], factors: [f0, f1, f2, f3] } = self;
        let (a, b, c, rest) =
            (a as u64, b as u64, c as u64, rest | (cols << COLS_SHIFT | rows) as u64);
        match ty {
            ScalarType::F32 => append(words, [a, b, c, lds, rest, f0]),
            ScalarType::C64 => append(words, [a, b, c, lds, rest, 0, f0, f1, f2, f3]),
            _ => append(words, [a, b, c, lds, rest, f0, f1]),
        }
    }
}

/// Making room first lets the words go straight to their place, and not by way of the stack.
#[inline(always)]
fn append<const N: usize>(words: &mut Vec<u64>, record: [u64; N]) {
    words.reserve(N);
    for (slot, word) in words.spare_capacity_mut()[..N].iter_mut().zip(record) {
        slot.write(word);
    }
    // SAFETY: that many more words are initialised.
    unsafe { words.set_len(words.len() + N) };
}

/// The leading dimension, if the matrices have one and it fits in half a word.
#[inline(always)]
fn leading(of: Matrices) -> Option<u64> {
    let (step, ld) = (of.row_stride.min(of.col_stride), of.row_stride.max(of.col_stride));
    u32::try_from(ld).ok().filter(|_| matches!(step, 0 | 1)).map(u64::from)
}

/// Records on the device.
#[derive(CubeType, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RecordList {
    address: u64,
    record_bytes: u64,
    factor_bytes: u64,
}

device_copy!(RecordList { address, record_bytes, factor_bytes });

#[cube]
impl RecordList {
    /// This work-group's piece, as a product of its own.
    pub fn product(&self) -> Product {
        let start = self.address + CUBE_POS_X as u64 * self.record_bytes;
        let beta = start + self.record_bytes - self.factor_bytes;
        let words = memory_at::<u64>(start);
        let (lds, rest) = (words[3], words[4]);
        let (flags, side_mask) = (rest >> FLAGS_SHIFT, comptime!((1u64 << COLS_SHIFT) - 1));
        Product {
            m: (rest & side_mask) as usize,
            n: ((rest >> COLS_SHIFT) & side_mask) as usize,
            k: ((rest & 0xffff_ffff) >> DEPTH_SHIFT) as usize,
            batch: 1u64,
            alpha: Scale::at(beta - self.factor_bytes),
            a: operand(words[0], lds & 0xffff_ffff, flags & 1 != 0, flags & 8 != 0),
            b: operand(words[1], lds >> 32, flags & 2 != 0, flags & 16 != 0),
            beta: Scale::at(beta),
            c: operand(words[2], rest >> 32, flags & 4 != 0, false),
        }
    }
}

#[cube]
fn operand(address: u64, ld: u64, is_by_rows: bool, is_conjugate: bool) -> Operand {
    let (row_stride, col_stride) = (select(is_by_rows, ld, 1u64), select(is_by_rows, 1u64, ld));
    Operand { address, row_stride, col_stride, batch_stride: 0u64, is_conjugate }
}
