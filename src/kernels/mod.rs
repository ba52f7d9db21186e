//! Your own kernels, in Rust, on the same queues and buffers as the BLAS routines.
//!
//! A kernel is a `#[cube]` function. CubeCL turns it into CUDA or HIP source, which is compiled on
//! first use and cached. On the CPU the function itself is called.
//!
//! ```
//! use anyblas::kernels::prelude::*;
//! use anyblas::prelude::*;
//!
//! #[cube]
//! fn leaky_relu(_item: Item, slope: f32, y: &mut f32) {
//!     if *y < 0.0 {
//!         *y *= slope;
//!     }
//! }
//!
//! # fn main() -> anyblas::Result<()> {
//! let mut q = Queue::new(&Device::best()?)?;
//! let mut y = q.upload(&[3.0_f32, -2.0])?;
//! parallel_for(&mut q, y.len(), kernel!(leaky_relu), (0.5_f32, &mut y))?;
//! assert_eq!(q.download(&y)?, [3.0, -1.0]);
//! # Ok(())
//! # }
//! ```
//!
//! [`parallel_for`] runs a kernel for each index of a range, on any device. [`parallel_for_nd`]
//! adds work-groups, local memory and the algorithms of [`group`], on GPUs.

mod blas;
mod compile;
mod device_copy;
pub mod group;
mod launch;
mod parts;
mod values;
mod views;

pub(crate) use blas::{KernelWork, SharedLaunch, TinyProducts, multiply_halves, share_a_launch};
pub use cubecl_core as cubecl;
pub use device_copy::{DeviceCopy, WordReader, Words};
pub use launch::*;
pub use parts::{complex, imaginary_part, real_part};
pub use values::Values;
pub use views::{atomics, vectors, vectors_mut};

/// All that a module of kernels needs, CubeCL's own prelude included.
pub mod prelude {
    pub use super::cubecl::prelude::*;
    pub use super::group::*;
    pub use super::{
        DeviceCopy, Item, NdItem, Scattered, ScatteredMut, Values, atomics, complex, cubecl,
        imaginary_part, parallel_for, parallel_for_nd, real_part, vectors, vectors_mut,
    };
    pub use crate::{device_copy, kernel};

    /// Hides CubeCL's trait, whose `conj` would win over the real one and panics on the host.
    #[allow(dead_code, hidden_glob_reexports)]
    struct ComplexCore;
}
