//! Checks and times many cases beside the vendor and the hardware's floor.
//!
//! `cargo bench --bench sweep -- DEVICE CASES.csv [--arrays] [--lists]`. docs/performance.md has
//! the format.

mod support;

use anyblas::prelude::*;
use std::collections::HashMap;
use std::process::ExitCode;
use support::case::{COLUMNS, Case};
use support::jobs::Job;
use support::{
    Number, Operands, Outcome, Peer, arrays, compare, lists, narrow, our_runner, random, sample,
    seconds_per_call, time_calls,
};

fn main() -> ExitCode {
    let (flags, arguments): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let [device, cases] = &arguments[..] else {
        // Plain `cargo bench` comes here, with or without a filter for the other benchmarks.
        println!("# usage: cargo bench --bench sweep -- DEVICE CASES.csv [--arrays] [--lists]");
        return ExitCode::SUCCESS;
    };
    sweep(device, cases, &flags).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn sweep(device: &str, cases: &str, flags: &[String]) -> Outcome<ExitCode> {
    let [times_arrays, times_lists] =
        ["--arrays", "--lists"].map(|flag| flags.contains(&flag.into()));
    let cases = Case::read_all(cases)?;
    let device = Device::select(device)?;
    if !device.info().borrows_host_memory {
        device.warm_cache(&cases, |queue, case| {
            // A failure shows again when the case is measured.
            run_once(queue, case).ok();
            Ok(())
        })?;
    }
    let mut sweep = Sweep::new(&device)?;
    let mut columns = [&COLUMNS[..], &["ours_us,vendor_us,floor_us"]].concat();
    columns.extend(times_arrays.then_some("array_us"));
    columns.extend(times_lists.then_some(lists::COLUMNS));
    println!("{}", columns.join(","));
    let mut code = ExitCode::SUCCESS;
    for case in &cases {
        let seconds = sweep.measure_any(case).and_then(|seconds| {
            let array =
                times_arrays.then(|| arrays::measure(&mut sweep.queue, case)).transpose()?;
            let lists =
                times_lists.then(|| lists::measure(&mut sweep.queue, &mut sweep.peers, case));
            Ok(seconds.into_iter().chain(array).chain(lists.transpose()?.into_iter().flatten()))
        });
        match seconds {
            Ok(seconds) => {
                let times: Vec<_> =
                    seconds.map(|seconds| format!("{:.3}", seconds * 1e6)).collect();
                println!("{case},{}", times.join(","));
            }
            Err(error) => {
                println!("# {case} FAILED: {error}");
                code = ExitCode::FAILURE;
            }
        }
    }
    Ok(code)
}

fn run_once(queue: &mut Queue, case: &Case) -> Outcome<()> {
    with_type!(case.scalar_type()?, T => {
        let job = Job::<T>::new(case)?;
        let mut operands = Operands::new(queue, &job)?;
        our_runner(queue, &job, &mut operands)(1).map(drop)
    })
}

struct Sweep {
    queue: Queue,
    peers: Vec<Peer>,
    bytes_per_second: f64,
    multiply_adds_per_second: HashMap<String, f64>,
}

impl Sweep {
    fn new(device: &Device) -> Outcome<Self> {
        let (mut queue, peers) = (Queue::new(device)?, Peer::all(device)?);
        let names: Vec<_> = peers.iter().map(Peer::name).collect();
        println!("# {device:?}, beside {}", names.join(", "));
        let len = if device.info().borrows_host_memory { 1 << 20 } else { 1 << 28 };
        let (source, mut destination) = (random::<f32>(&mut queue, len, 1)?, queue.zeros(len)?);
        let seconds = seconds_per_call(|calls| {
            time_calls(&mut queue, calls, |q| q.copy(&source, &mut destination))
        })?;
        let bytes_per_second = (2 * len * size_of::<f32>()) as f64 / seconds;
        println!("# a copy moves {:.0} GB/s", bytes_per_second / 1e9);
        Ok(Self { queue, peers, bytes_per_second, multiply_adds_per_second: HashMap::new() })
    }

    /// The seconds of ours, of the fastest peer (NaN if there is none), and of the floor.
    fn measure_any(&mut self, case: &Case) -> Outcome<[f64; 3]> {
        let Some(timing) = narrow::measure(&mut self.queue, &mut self.peers, case) else {
            return with_type!(case.scalar_type()?, T => self.measure::<T>(case));
        };
        let narrow::Timing { ours, vendor, bytes } = timing?;
        let computing = (case.m * case.n * case.k * case.batch) as f64 / self.narrow_rate(case)?;
        Ok([ours, vendor, computing.max(bytes as f64 / self.bytes_per_second)])
    }

    /// The vendor's rate on a large product of the case's type. The CPU's peers have only `f32`.
    fn narrow_rate(&mut self, case: &Case) -> Outcome<f64> {
        if self.queue.device().info().borrows_host_memory {
            return self.peak_rate::<f32>();
        }
        let ty = if case.op == "gemm_bias" { "i8" } else { &case.ty };
        if !self.multiply_adds_per_second.contains_key(ty) {
            let large = Case::parse(&["gemm", ty, "TN", "4096", "4096", "4096", "1", "0"])?;
            let timing =
                narrow::measure(&mut self.queue, &mut self.peers, &large).ok_or("not narrow")??;
            self.multiply_adds_per_second.insert(ty.to_owned(), 4096_f64.powi(3) / timing.vendor);
        }
        Ok(self.multiply_adds_per_second[ty])
    }

    fn measure<T: Number>(&mut self, case: &Case) -> Outcome<[f64; 3]> {
        let job = Job::<T>::new(case)?;
        let mut operands = Operands::new(&mut self.queue, &job)?;
        self.check(&job, &mut operands)?;
        let ours = seconds_per_call(our_runner(&mut self.queue, &job, &mut operands))?;
        let vendor = self.fastest_peer(&job, &mut operands)?;
        let moving = (job.elements * size_of::<T>()) as f64 / self.bytes_per_second;
        Ok([ours, vendor, moving.max(job.multiply_adds as f64 / self.peak_rate::<T>()?)])
    }

    fn fastest_peer<T: Number>(
        &mut self, job: &Job<T>, operands: &mut Operands<T>,
    ) -> Outcome<f64> {
        let mut fastest = f64::NAN;
        for peer in &mut self.peers {
            if let Some(runner) = peer.runner(job, operands) {
                fastest = fastest.min(seconds_per_call(runner)?);
            }
        }
        Ok(fastest)
    }

    /// The peers' own rate on a large product.
    fn peak_rate<T: Number>(&mut self) -> Outcome<f64> {
        if let Some(&rate) = self.multiply_adds_per_second.get(std::any::type_name::<T>()) {
            return Ok(rate);
        }
        let n = if self.queue.device().info().borrows_host_memory { "768" } else { "4096" };
        let job = Job::<T>::new(&Case::parse(&["gemm", "", "NN", n, n, n, "1", "0"])?)?;
        let mut operands = Operands::new(&mut self.queue, &job)?;
        self.check(&job, &mut operands)?;
        let rate = job.multiply_adds as f64 / self.fastest_peer(&job, &mut operands)?;
        println!("# a large {:?} product does {:.0} G multiply-adds a second", T::TYPE, rate / 1e9);
        self.multiply_adds_per_second.insert(std::any::type_name::<T>().to_owned(), rate);
        Ok(rate)
    }

    /// Compares our result with the first peer's. This also warms both up.
    fn check<T: Number>(&mut self, job: &Job<T>, operands: &mut Operands<T>) -> Outcome<()> {
        our_runner(&mut self.queue, job, operands)(1)?;
        if let Some(check) = &job.check {
            let mut runners = self.peers.iter_mut();
            runners.try_for_each(|peer| {
                peer.runner(job, operands).map_or(Ok(()), |mut run| run(1).map(drop))
            })?;
            return check(&mut self.queue, &operands.inputs);
        }
        let ours = sample(&mut self.queue, &operands.output)?;
        operands.reset(&mut self.queue)?;
        let has_run = self.peers.iter_mut().find_map(|peer| Some(peer.runner(job, operands)?(1)));
        has_run.ok_or("no peer can check the result")??;
        let expected = sample(&mut self.queue, &operands.output)?;
        compare::<T>(&ours, &expected)
    }
}
