//! Memory that is given back, and memory that runs out.

use super::with_deadline;
use crate::gemm::known::assert_full_precision;
use crate::support::{device, live_host_bytes, note, queue, tests};
use anyblas::blas::{Transpose::No, column_major};
use anyblas::{Buffer, Error, PinnedBuffer, Queue, Result, Routing};
use std::time::Instant;

tests![
    queues_and_buffers_leave_nothing[Vendor, Alone(&[])],
    huge_ten_thousand_queues_leave_nothing[Patience, Vendor, Alone(&[])],
    a_full_host_is_survived[Cpu, Alone(&[])],
    huge_full_device_is_survived[Patience, Gpu, Alone(&[])],
];

/// The bytes of the process's address space, and those of them that are resident.
fn process_bytes() -> [usize; 2] {
    let pages = std::fs::read_to_string("/proc/self/statm").expect("Linux has it");
    let mut pages = pages.split(' ').map(|count| count.parse::<usize>().expect("it is a number"));
    // SAFETY: it only reads a setting.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    [(); 2].map(|()| pages.next().expect("it has seven numbers") * page)
}

/// The bytes in use in the pool that holds `buffer`, and all that the driver counts as taken once
/// the pool has let go of the freed memory that it keeps in reserve.
#[cfg(feature = "cuda")]
fn cuda_bytes(q: &mut Queue, buffer: &Buffer<f32>) -> Result<[usize; 2]> {
    use anyblas::HostTask;
    use cudarc::driver::sys::{self, CUmemPool_attribute::*, CUpointer_attribute::*};
    q.host_task(|scope| {
        let address = scope.read(buffer)?.as_ptr() as u64;
        let mut pool: sys::CUmemoryPool = std::ptr::null_mut();
        let (mut used, mut free, mut total) = (0_u64, 0, 0);
        let succeed = |status: sys::CUresult| status.result().expect("the driver answers");
        // SAFETY: the device's context is current in a task, each call writes the types that it is
        // given, and trimming touches only unused memory.
        unsafe {
            let (holder, in_use) =
                (CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE, CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
            succeed(sys::cuCtxSynchronize());
            succeed(sys::cuPointerGetAttribute((&raw mut pool).cast(), holder, address));
            succeed(sys::cuMemPoolGetAttribute(pool, in_use, (&raw mut used).cast()));
            succeed(sys::cuMemPoolTrimTo(pool, 0));
            succeed(sys::cuMemGetInfo_v2(&mut free, &mut total));
        }
        Ok([used as usize, total - free])
    })
}

/// A queue and two buffers that outlast all the others.
struct Survivors {
    q: Queue,
    ones: Buffer<f32>,
    sum: Buffer<f32>,
    visits: usize,
}

impl Survivors {
    /// Makes and drops a queue and its buffers, each of which meets a survivor.
    fn visit(&mut self) -> Result<()> {
        let mut q = queue();
        // The vendor's handle and the pinned words are made on first use, and take most of the time.
        let uses_everything = self.visits.is_multiple_of(10);
        q.set_routing(if uses_everything { Routing::PreferVendor } else { Routing::PreferKernels });
        let mut x = q.zeros::<f32>(4 + self.visits % 7 * 10_000)?;
        column_major::gemm(
            &mut q, No, No, 2, 2, 2, 0.5, &self.ones, 2, &self.ones, 2, 0.0, &mut x, 2,
        )?;
        if uses_everything {
            assert_eq!(column_major::dot_value(&mut q, 4, &x, 1, &x, 1)?, 4.0);
            q.read_async(x.slice(..4), &mut PinnedBuffer::zeros(device(), 4)?)?;
        }
        column_major::axpy(&mut self.q, 4, 1.0, &x, 1, &mut self.sum, 1)?;
        self.visits += 1;
        if self.visits % 4 < 2 {
            drop((q, x))
        } else {
            drop((x, q))
        }
        Ok(())
    }

    /// The bytes in use after `visits` more: from Rust's allocator, resident, from the device's
    /// pool, and on the device.
    fn usage_after(&mut self, visits: usize) -> Result<[Option<usize>; 4]> {
        (0..visits).try_for_each(|_| self.visit())?;
        self.q.synchronize()?;
        let [pooled, on_device] = match () {
            #[cfg(feature = "cuda")]
            () if crate::support::Need::Cuda.is_met() => {
                cuda_bytes(&mut self.q, &self.ones)?.map(Some)
            }
            () => [None; 2],
        };
        Ok([Some(live_host_bytes()), Some(process_bytes()[1]), pooled, on_device])
    }
}

fn assert_no_growth(visits: usize) -> Result<()> {
    /// For each measure, what may come and go. The smallest leak would take 8 bytes a visit.
    const SLACK: [(&str, isize); 4] =
        [("allocated", 512), ("resident", 2 << 20), ("from the pool", 0), ("on the device", 0)];
    let mut q = queue();
    let mut survivors = Survivors { ones: q.upload(&[1.0; 4])?, sum: q.zeros(4)?, q, visits: 0 };
    // By then the kernels are loaded, and each pool has seen every size.
    let before = survivors.usage_after(140)?;
    let start = Instant::now();
    let after = survivors.usage_after(visits)?;
    note(format_args!("{visits} queues took {:.1?}", start.elapsed()));
    for (((what, slack), before), after) in SLACK.into_iter().zip(before).zip(after) {
        let Some((before, after)) = before.zip(after) else { continue };
        let growth = after as isize - before as isize;
        note(format_args!("the bytes {what} grew by {growth}"));
        assert!(growth <= slack, "the bytes {what} grew from {before} to {after}");
    }
    assert_eq!(survivors.q.download(&survivors.sum)?, [survivors.visits as f32; 4]);
    Ok(())
}

fn queues_and_buffers_leave_nothing() -> Result<()> {
    with_deadline(|| assert_no_growth(140))
}

fn huge_ten_thousand_queues_leave_nothing() -> Result<()> {
    with_deadline(|| assert_no_growth(10_000))
}

/// Takes all the memory there is, in pieces from `largest` bytes down to 1 MiB.
fn hoard(q: &mut Queue, largest: usize) -> Result<Vec<Buffer<u8>>> {
    // Given back at the end, since Rust ends a process that cannot have even its small blocks.
    let _reserve = q.zeros::<u8>(512 << 10)?;
    let (mut hoard, mut bytes) = (Vec::with_capacity(1000), largest);
    while bytes >= 1 << 20 {
        match q.zeros(bytes) {
            Ok(piece) => hoard.push(piece),
            Err(error) => {
                assert_eq!(error, Error::OutOfMemory { bytes });
                bytes /= 2;
            }
        }
    }
    Ok(hoard)
}

fn survive_exhaustion(largest: usize) -> Result<()> {
    let [mut q, mut fresh] = [queue(), queue()];
    let (x, mut y) = (q.upload(&[1.0_f32; 4])?, q.zeros::<f32>(4)?);
    let mut multiply =
        |q: &mut Queue| column_major::gemm(q, No, No, 2, 2, 2, 1.0, &x, 2, &x, 2, 1.0, &mut y, 2);
    multiply(&mut q)?;
    let full = hoard(&mut q, largest)?;
    let held: usize = full.iter().map(Buffer::len).sum();
    assert!(held >= largest, "only {held} bytes could be had");
    // What has run before needs no more memory. A new queue, handle or kernel may be refused.
    multiply(&mut q)?;
    let mut products = 2.0;
    for routing in [Routing::PreferVendor, Routing::PreferKernels] {
        fresh.set_routing(routing);
        match multiply(&mut fresh) {
            Ok(()) => products += 1.0,
            Err(error) => note(format_args!("with {routing:?} on a full device: {error}")),
        }
    }
    if let Err(error) = Queue::new(device()) {
        assert!(matches!(error, Error::OutOfMemory { .. }), "{error}");
    }
    assert_eq!(q.download(&y)?, [2.0 * products; 4]);

    // Nothing waits for the frees: the next allocation must find that room by itself.
    drop(full);
    drop(fresh.zeros::<u8>(held / 2)?);
    for routing in [Routing::PreferVendor, Routing::PreferKernels] {
        fresh.set_routing(routing);
        assert_full_precision(&mut fresh, 8)?;
    }
    note(format_args!("{} MiB were taken and given back", held >> 20));
    assert_full_precision(&mut queue(), 8)
}

/// The host is full once this process has reached its own limit.
fn a_full_host_is_survived() -> Result<()> {
    let bytes = (process_bytes()[0] + (64 << 20)) as libc::rlim_t;
    // SAFETY: it reads one struct.
    let status = unsafe {
        libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes })
    };
    assert_eq!(status, 0);
    survive_exhaustion(16 << 20)
}

fn huge_full_device_is_survived() -> Result<()> {
    with_deadline(|| survive_exhaustion(1 << 30))
}
