//! Which products of a grouped call are better off in a shared launch.

use super::encoding::Encoding;
use super::records::SMALL_SIDE;
use crate::ScalarType;
use crate::backend::ops::Gemm;

#[inline(always)]
pub fn is_tiny(op: &Gemm) -> bool {
    op.m.max(op.n).max(op.k) <= SMALL_SIDE
}

/// How much a call has to do. The kernel starts sooner than the vendor's grouped product, and takes
/// less of the host's time for each group, but has a lower rate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// The head start decides.
    Light,
    /// The rate decides.
    Heavy,
}

impl Load {
    /// Judges by the m, n, k and size of the first few groups.
    #[inline(always)]
    pub fn of(
        encoding: Encoding, shapes: impl ExactSizeIterator<Item = [usize; 4]>,
        has_matrix_cores: impl FnOnce() -> bool,
    ) -> Self {
        const SAMPLE: usize = 256;
        let groups = shapes.len() as f64;
        let work = |[m, n, k, count]: [usize; 4]| m as f64 * n as f64 * k as f64 * count as f64;
        let mean = shapes.take(SAMPLE).map(work).sum::<f64>() / groups.min(SAMPLE as f64);
        // The multiplications that the head start is worth, in all and for each group.
        let repays =
            |[start, each]: [u32; 2]| mean * groups <= f64::from(start) + f64::from(each) * groups;
        let weight = if encoding.ty.is_complex() { 1 } else { 4 };
        match () {
            () if repays([1 << 25, 1 << 18]) => Self::Light,
            () if repays([weight << 27, weight << 17])
                && encoding.input.is_none()
                && (encoding.ty == ScalarType::F32 || has_matrix_cores()) =>
            {
                Self::Light
            }
            () => Self::Heavy,
        }
    }

    /// Whether `count` such products, of which those at `origins` are meant, are better off there.
    #[inline(always)]
    pub fn prefers_kernel(
        self, encoding: Encoding, op: &Gemm, count: usize, origins: &[[*mut u8; 3]],
    ) -> bool {
        if is_tiny(op) {
            return true;
        }
        let multiplications = (op.m * op.n * count).saturating_mul(op.k);
        let is_brief = match self {
            Self::Light => op.k <= 512 && multiplications <= 1 << 28,
            Self::Heavy => op.k <= 256 && multiplications <= 1 << 23,
        };
        let is_listed = || encoding.input.is_none() && Gemm::are_listable(origins);
        is_brief || (outruns_separate_calls(encoding, op, count) && !is_listed())
    }
}

/// Whether the kernel is done with `count` such products before a call for each would be.
#[inline(always)]
fn outruns_separate_calls(encoding: Encoding, op: &Gemm, count: usize) -> bool {
    let area = op.m.next_multiple_of(SMALL_SIDE) * op.n.next_multiple_of(SMALL_SIDE);
    let most = match encoding {
        // Bytes are summed in `f64`, at which many devices are slow.
        Encoding { input: Some(_), ty: ScalarType::F64, .. } => 1 << 22,
        Encoding { input: None, ty: ScalarType::F32 | ScalarType::F64, .. } => 1 << 26,
        _ => 1 << 25,
    };
    count > 1 && op.k / 256 < count && area.saturating_mul(op.k.max(1)) <= most
}
