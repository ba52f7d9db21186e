//! One suite for every device.
//!
//! `ANYBLAS_TEST_DEVICE` names the device, and the run fails if it is absent:
//!
//! | Name | Device |
//! |---|---|
//! | `cpu` (the default), `cblas`, `cuda`, ... | What `Device::select` gives |
//! | `deferred` | Runs work late and out of order, with the CPU's arithmetic |
//! | `emulated` | Runs the CUDA kernels on the host, in sub-groups of 32. Needs Linux and g++ |
//! | `emulated64`, `emulated32` | The same for HIP, in sub-groups of 64 or 32 |
//!
//! With `ANYBLAS_TEST_NVRTC=1`, NVRTC must also accept each kernel of `emulated`. With
//! `ANYBLAS_TEST_HIPRTC=1` or `sample`, hipRTC must accept all or a sample of the other two's.
//!
//! `ANYBLAS_TEST_LONG=1` adds the stress tests that take many seconds.
//!
//! Runs under compute-sanitizer leave out tests by name: `huge_` ones take gigabytes or long, and
//! `refused_by_driver_` ones make a driver call fail on purpose.

mod array;
mod cblas;
mod cholesky;
mod devices;
mod elementwise;
mod emulation;
mod gemm;
#[cfg(feature = "kernels")]
mod kernels;
mod level2;
mod level3;
mod reduce;
mod runtime;
mod spaced_groups;
mod stress;
mod support;

fn main() -> std::process::ExitCode {
    support::run(&[
        array::arguments::tests,
        array::costs::tests,
        array::logging::tests,
        array::matmul::tests,
        array::methods::tests,
        array::views::tests,
        cblas::tests,
        cholesky::arguments::tests,
        cholesky::large::tests,
        cholesky::properties::tests,
        elementwise::arguments::tests,
        elementwise::in_place::tests,
        elementwise::known::tests,
        elementwise::large::tests,
        elementwise::maps::tests,
        elementwise::pairs::tests,
        emulation::tests,
        gemm::arguments::tests,
        gemm::grouped::tests,
        gemm::known::tests,
        gemm::large::tests,
        gemm::mixed::tests,
        gemm::modes::tests,
        gemm::products::tests,
        gemm::routes::tests,
        #[cfg(feature = "kernels")]
        kernels::tests,
        level3::arguments::tests,
        level3::grouped::tests,
        level3::large::tests,
        level3::products::tests,
        level2::arguments::tests,
        level2::grouped::tests,
        level2::known::tests,
        level2::large::tests,
        level2::properties::tests,
        reduce::arguments::tests,
        reduce::givens::tests,
        reduce::known::tests,
        reduce::random::tests,
        #[cfg(feature = "cuda")]
        runtime::cuda::tests,
        #[cfg(feature = "cuda")]
        runtime::cudarc::tests,
        runtime::dlpack::tests,
        runtime::foreign::tests,
        runtime::graphs::tests,
        runtime::lifetimes::tests,
        runtime::model::tests,
        runtime::ordering::tests,
        runtime::replayed::tests,
        #[cfg(feature = "rocm")]
        runtime::rocm::tests,
        runtime::selection::tests,
        runtime::transfers::tests,
        spaced_groups::tests,
        #[cfg(all(feature = "kernels", target_os = "linux"))]
        stress::cache::tests,
        #[cfg(feature = "kernels")]
        stress::fault::tests,
        #[cfg(target_os = "linux")]
        stress::memory::tests,
        stress::threads::tests,
    ])
}
