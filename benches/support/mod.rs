//! What the benchmarks share: cases, their operands, and the peers that they are timed against.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod arrays;
pub mod case;
#[cfg(feature = "cuda-backend")]
pub mod cublas;
#[cfg(feature = "cuda-backend")]
pub mod cusolver;
mod host_blas;
pub mod jobs;
pub mod lists;
pub mod narrow;
pub mod raw;

use anyblas::prelude::*;
use anyblas::{BackendKind, Scalar, ScalarType, Slice};
use criterion::{BenchmarkGroup, Criterion, measurement::WallTime};
use jobs::Job;
use std::time::{Duration, Instant};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A type that every peer computes in.
pub trait Number: Scalar + faer::traits::ComplexField {}
impl<T: Scalar + faer::traits::ComplexField> Number for T {}

/// Runs a job the given number of times, back to back, and waits for the end.
pub type Runner<'a> = Box<dyn FnMut(u64) -> Outcome<Duration> + 'a>;

/// A library to compare with.
pub enum Peer {
    #[cfg(feature = "cuda-backend")]
    Cublas(Box<cublas::Cublas>),
    Host(host_blas::HostBlas),
}

impl Peer {
    /// The peers found for `device`.
    pub fn all(device: &Device) -> Outcome<Vec<Self>> {
        Ok(match device.backend() {
            #[cfg(feature = "cuda-backend")]
            BackendKind::Cuda => vec![Self::Cublas(Box::new(cublas::Cublas::new(device)?))],
            BackendKind::Cpu => host_blas::HostBlas::all().into_iter().map(Self::Host).collect(),
            BackendKind::Cblas => {
                host_blas::HostBlas::beneath(device)?.into_iter().map(Self::Host).collect()
            }
            _ => Vec::new(),
        })
    }

    pub fn name(&self) -> String {
        match self {
            #[cfg(feature = "cuda-backend")]
            Self::Cublas(_) => "cuBLAS".to_owned(),
            Self::Host(blas) => blas.to_string(),
        }
    }

    /// `None` if this peer has no way to do the job.
    pub fn runner<'a, T: Number>(
        &'a mut self, job: &'a Job<T>, operands: &'a mut Operands<T>,
    ) -> Option<Runner<'a>> {
        match self {
            #[cfg(feature = "cuda-backend")]
            Self::Cublas(cublas) => cublas.runner(job, operands),
            Self::Host(blas) => blas.runner(job, operands),
        }
    }

    /// The same on lists of pointers, which are on the device beforehand.
    pub fn runner_on_lists<'a, T: Number>(
        &'a mut self, job: &'a Job<T>, operands: &'a mut Operands<T>,
    ) -> Option<Runner<'a>> {
        match self {
            #[cfg(feature = "cuda-backend")]
            Self::Cublas(cublas) => cublas.runner_in(raw::Form::Listed, job, operands),
            Self::Host(blas) => blas.runner(job, operands),
        }
    }
}

/// A job's buffers.
pub struct Operands<T> {
    pub inputs: Vec<Buffer<T>>,
    pub output: Buffer<T>,
}

impl<T: Number> Operands<T> {
    /// Random operands. They are the same for every call with the same job.
    pub fn new(queue: &mut Queue, job: &Job<T>) -> Outcome<Self> {
        let inputs = job.input_lens.iter().zip(1..).map(|(&len, seed)| random(queue, len, seed));
        let mut inputs = inputs.collect::<Outcome<Vec<_>>>()?;
        if let Some(prepare) = &job.prepare {
            prepare(queue, &mut inputs)?;
        }
        Ok(Self { inputs, output: random(queue, job.output_len, 0)? })
    }

    /// Puts the output back as it was at the start.
    pub fn reset(&mut self, queue: &mut Queue) -> Outcome<()> {
        fill(queue, &mut self.output, 0)
    }

    /// The addresses of the inputs and then the output, for work enqueued by `scope`'s task.
    fn addresses<'env, B: anyblas::backend::Backend>(
        &'env mut self, scope: &mut anyblas::Scope<'_, 'env, B>,
    ) -> anyblas::Result<Vec<usize>> {
        let mut addresses = Vec::new();
        for input in &self.inputs {
            addresses.push(scope.read(Slice::from(input))?.as_ptr() as usize);
        }
        addresses.push(scope.write::<T>(&mut self.output)?.as_ptr() as usize);
        Ok(addresses)
    }
}

pub fn random<T: Number>(queue: &mut Queue, len: usize, seed: u64) -> Outcome<Buffer<T>> {
    let mut buffer = queue.zeros(len)?;
    fill(queue, &mut buffer, seed)?;
    Ok(buffer)
}

/// Repeats a random block whose length is prime, so that no two matrices of a batch line up.
fn fill<T: Number>(queue: &mut Queue, buffer: &mut Buffer<T>, seed: u64) -> Outcome<()> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut part = || 2.0 * rng.f64() - 1.0;
    let block = (0..buffer.len().min(65_537)).map(|_| T::narrow(Complex64::new(part(), part())));
    repeating(queue, buffer, &block.collect::<Vec<_>>())
}

/// Fills `buffer` with copies of `block`.
pub fn repeating<T: anyblas::Element>(
    queue: &mut Queue, buffer: &mut Buffer<T>, block: &[T],
) -> Outcome<()> {
    let mut filled = buffer.len().min(block.len());
    queue.write(&block[..filled], buffer.slice_mut(..filled))?;
    while filled < buffer.len() {
        let len = filled.min(buffer.len() - filled);
        let (done, rest) = buffer.slice_mut(..).split_at(filled);
        queue.copy(done.slice(..len), rest.into_slice(..len))?;
        filled += len;
    }
    Ok(())
}

/// All of a small buffer, or windows spread from the start of a large one to its end.
pub fn sample<T: Number>(queue: &mut Queue, buffer: &Buffer<T>) -> Outcome<Vec<Complex64>> {
    const WINDOWS: usize = 8;
    let window = buffer.len().min(1 << 14);
    let mut values = Vec::new();
    for index in 0..WINDOWS {
        let start = (buffer.len() - window) * index / (WINDOWS - 1);
        values
            .extend(queue.download(buffer.slice(start..start + window))?.into_iter().map(T::widen));
    }
    Ok(values)
}

/// Fails unless two samples of a result in `T` agree.
pub fn compare<T: Number>(ours: &[Complex64], expected: &[Complex64]) -> Outcome<()> {
    let scale = expected.iter().map(|value| value.norm()).fold(1.0, f64::max);
    let tolerance = scale * if T::TYPE.real() == ScalarType::F32 { 1e-3 } else { 1e-11 };
    let is_close =
        |(ours, expected): &(&Complex64, &Complex64)| (*ours - *expected).norm() <= tolerance;
    match ours.iter().zip(expected).find(|pair| !is_close(pair)) {
        Some((ours, expected)) => Err(format!("got {ours} in place of {expected}").into()),
        None => Ok(()),
    }
}

/// The time of `calls` calls on `queue`, from the first call to the end of the work.
pub fn time_calls<B: anyblas::backend::Backend>(
    queue: &mut Queue<B>, calls: u64, mut call: impl FnMut(&mut Queue<B>) -> anyblas::Result<()>,
) -> Outcome<Duration> {
    queue.synchronize()?;
    let start = Instant::now();
    for _ in 0..calls {
        call(queue)?;
    }
    queue.synchronize()?;
    Ok(start.elapsed())
}

/// Runs the job through the crate's public API.
pub fn our_runner<'a, T: Number>(
    queue: &'a mut Queue, job: &'a Job<T>, operands: &'a mut Operands<T>,
) -> Runner<'a> {
    Box::new(|calls| {
        time_calls(queue, calls, |queue| (job.ours)(queue, &operands.inputs, &mut operands.output))
    })
}

/// The seconds of one call: the median of 7 samples of at least 2 ms, or one sample if it is long.
pub fn seconds_per_call(mut runner: impl FnMut(u64) -> Outcome<Duration>) -> Outcome<f64> {
    let once = runner(1)?.as_secs_f64();
    if once > 0.05 {
        return Ok(once);
    }
    let calls = (2e-3 / (runner(2)?.as_secs_f64() / 2.0)).ceil().clamp(1.0, 1e5);
    let samples = (0..7).map(|_| Ok(runner(calls as u64)?.as_secs_f64() / calls));
    let mut samples = samples.collect::<Outcome<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[3])
}

/// Criterion with short measurements, which the command line can change.
pub fn criterion() -> Criterion {
    let criterion = Criterion::default().warm_up_time(Duration::from_millis(200)).sample_size(20);
    criterion.measurement_time(Duration::from_millis(600)).configure_from_args()
}

pub fn bench_runner(
    group: &mut BenchmarkGroup<'_, WallTime>, name: &str,
    mut runner: impl FnMut(u64) -> Outcome<Duration>,
) {
    // A first call may compile, and Criterion would choose its counts of calls by that time.
    runner(1).expect(name);
    group.bench_function(name, |bencher| bencher.iter_custom(|calls| runner(calls).expect(name)));
}

/// Adds a benchmark for each peer that can do the job.
pub fn bench_peers<T: Number>(
    group: &mut BenchmarkGroup<'_, WallTime>, peers: &mut [Peer], job: &Job<T>,
    operands: &mut Operands<T>,
) {
    for peer in peers {
        let name = peer.name();
        if let Some(runner) = peer.runner(job, operands) {
            bench_runner(group, &name, runner);
        }
    }
}

/// Evaluates `$body` with `$T` standing for the type that a `ScalarType` names.
#[macro_export]
macro_rules! with_type {
    ($tag:expr, $T:ident => $body:expr) => {
        $crate::with_type!(@ $tag, $T, $body, F32 f32, F64 f64, C32 anyblas::Complex32, C64 anyblas::Complex64)
    };
    (@ $tag:expr, $T:ident, $body:expr, $($variant:ident $ty:ty),*) => {
        match $tag {
            $(anyblas::ScalarType::$variant => {
                type $T = $ty;
                $body
            })*
        }
    };
}
