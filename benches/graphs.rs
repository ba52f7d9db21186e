//! The time of a small call on the best device: made directly, and as one of a graph's hundred.

mod support;

use anyblas::blas::column_major::{axpy, dot, gemm, gemm_batch, gemv, syrk};
use anyblas::prelude::*;
use anyblas::{Isolation, Routing};
use std::time::Instant;
use support::{Outcome, seconds_per_call, time_calls};

const CALLS: usize = 100;
const NO: Transpose = Transpose::No;

type Call = fn(&mut Queue, &Buffer<f32>, &mut Buffer<f32>) -> anyblas::Result<()>;

const CASES: &[(&str, Call)] = &[
    ("axpy 1024", |q, a, c| axpy(q, 1024, 2.0, a, 1, c, 1)),
    ("dot 1024", |q, a, c| dot(q, 1024, a, 1, a, 1, c)),
    ("gemv 32", |q, a, c| gemv(q, NO, 32, 32, 1.0, a, 32, a, 1, 0.0, c, 1)),
    ("gemm 4", |q, a, c| gemm(q, NO, NO, 4, 4, 4, 1.0, a, 4, a, 4, 0.0, c, 4)),
    ("gemm 16", |q, a, c| gemm(q, NO, NO, 16, 16, 16, 1.0, a, 16, a, 16, 0.0, c, 16)),
    ("gemm_batch 4 x 64", |q, a, c| {
        gemm_batch(q, NO, NO, 4, 4, 4, 1.0, a, 4, 16, a, 4, 16, 0.0, c, 4, 16, 64)
    }),
    ("gemm 128", |q, a, c| gemm(q, NO, NO, 128, 128, 128, 1.0, a, 128, a, 128, 0.0, c, 128)),
    ("syrk 16", |q, a, c| syrk(q, Uplo::Lower, NO, 16, 16, 1.0, a, 16, 0.0, c, 16)),
    ("copy 1024", |q, a, c| q.copy(a.slice(..1024), c.slice_mut(..1024))),
    // Last, because the queue keeps the routing.
    ("gemm 512, vendor", |q, a, c| {
        q.set_routing(Routing::PreferVendor);
        gemm(q, NO, NO, 512, 512, 512, 1.0, a, 512, a, 512, 0.0, c, 512)
    }),
];

fn main() -> Outcome<()> {
    let q = &mut Queue::new(&Device::best()?)?;
    let (a, mut c) = (q.upload(&vec![1.0; 512 * 512])?, q.zeros(512 * 512)?);
    println!("{:?}, in µs a call", q.device());
    println!("call                 direct    graph exclusive recording  route");
    for (name, call) in CASES {
        call(q, &a, &mut c)?;
        let direct = seconds_per_call(|calls| time_calls(q, calls, |q| call(q, &a, &mut c)))?;
        let mut time_graph = |isolation| {
            // SAFETY: this program has no other thread on the device.
            unsafe { q.set_isolation(isolation) };
            let start = Instant::now();
            let graph = Graph::record(q, |q| (0..CALLS).try_for_each(|_| call(q, &a, &mut c)))?;
            let recording = start.elapsed().as_secs_f64();
            let replay = seconds_per_call(|replays| time_calls(q, replays, |q| graph.replay(q)))?;
            Outcome::Ok([replay, recording].map(|all| all * 1e6 / CALLS as f64))
        };
        let [shared, recording] = time_graph(Isolation::Shared)?;
        let [exclusive, _] = time_graph(Isolation::Exclusive)?;
        let route = q.last_route().filter(|_| !name.starts_with("copy"));
        let (direct, route) =
            (direct * 1e6, route.map(|route| format!("{route:?}")).unwrap_or_default());
        println!("{name:18} {direct:8.3} {shared:8.3} {exclusive:9.3} {recording:9.3}  {route}");
    }
    Ok(())
}
