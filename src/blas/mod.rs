//! The BLAS routines, under oneMKL's names and in its argument order.
//!
//! [`column_major`] and [`row_major`] have the same functions. Sizes, leading dimensions and batch
//! strides count elements. An operand is `&buffer` or `&mut buffer`, or a sub-range such as
//! `a.slice(1..)` or `c.slice_mut(1..)`; on the CPU it can also be an ordinary slice.
//!
//! # Errors
//!
//! Every routine returns [`Error::InvalidArgument`](crate::Error::InvalidArgument), naming the
//! argument and having written nothing, when
//!
//! - an operand is too short for its extents and strides, or those overflow;
//! - a leading dimension is less than the length of a stored column (in row major, of a row);
//! - the members of an output batch overlap, or an output vector's increment is zero;
//! - an operand is on another device than the queue, or is a sub-range that is out of bounds.
//!
//! A stride that is never stepped along, such as the leading dimension of a single column, is not
//! checked.
//!
//! # Level 2 without a kernel compiler
//!
//! On a GPU that has no kernel compiler, an input's increment must not be zero, strides must fit in
//! 32 bits, and the increments of `gemv_batch_grouped` must be positive; other calls return
//! [`Error::Unavailable`](crate::Error::Unavailable), which says where the compiler was sought. An
//! alpha of zero that lies on the device may then not keep NaN in A or x from the result.
//!
//! # Band and packed storage
//!
//! Element (i, j) of an `n`-column matrix lies at:
//!
//! | Storage | Column major | Row major |
//! |---|---|---|
//! | Band | `ku + i - j + j·lda` | `kl + j - i + i·lda` |
//! | Packed, upper | `i + j·(j + 1)/2` | `j + i·n - i·(i + 1)/2` |
//! | Packed, lower | `i + j·n - j·(j + 1)/2` | `j + i·(i + 1)/2` |
//!
//! A band has `kl` diagonals below the main one and `ku` above. For an upper triangle they are 0
//! and `k`, and for a lower one `k` and 0. The corners of the storage that lie outside the matrix
//! must exist, but are not read.

mod api;
pub(crate) mod args;
pub(crate) mod cholesky;
pub(crate) mod gemm;
mod gemm_groups;
mod imatcopy;
pub(crate) mod level2;
pub(crate) mod level3;
pub(crate) mod map;
mod map_groups;
mod members;
mod mixed;
mod options;
mod pairs;
pub(crate) mod reduce;
pub(crate) mod routing;
mod submit;

pub use crate::backend::ops::{Diag, Side, Uplo};
pub use api::{column_major, row_major};
pub use cholesky::{potrf_views, potrs_views};
pub use gemm::gemm_views;
pub use gemm_groups::GemmGroup;
pub use level2::GemvGroup;
pub use level3::{SyrkGroup, TrsmGroup};
pub use map::{divide, negate};
pub use map_groups::{AxpyGroup, CopyGroup, DgmmGroup, ImatcopyGroup, OmatcopyGroup};
pub use mixed::{Byte, MultipliesInto, Offset};
pub use options::{Addend, Coefficient, Scaling, Transpose};
pub use reduce::DotResult;
