//! Memory that another library owns, and copies between devices.

use super::{on_each_schedule, queues, stall};
use crate::devices::deferred;
use crate::support::{Need, assert_invalid, device, queue, tests};
use anyblas::blas::column_major::{axpy, scal};
use anyblas::interop::{self, ForeignSlice, ForeignSliceMut, ForeignStream, RawParts, Release};
use anyblas::{Buffer, Complex64, Device, Element, Error, Graph, HostTask, Queue, Result};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

tests![
    a_loan_ends_after_every_queue,
    a_loan_ends_on_a_panic_too,
    a_graph_refuses_a_loan,
    an_owner_lasts_as_long_as_buffer_and_graph,
    a_lent_buffer_is_ready_and_keeps_its_address,
    bad_foreign_memory_is_refused,
    only_a_gpu_has_streams_to_wrap,
    copies_between_devices_are_explicit,
    bad_copies_between_devices_write_nothing,
];

/// Stands for another library's buffer: the crate is told of its address, and nothing more.
pub struct Theirs<T> {
    memory: Buffer<T>,
    pub start: *mut T,
    stream: ForeignStream,
    release: Release,
    /// Counts the living.
    pub token: Arc<()>,
}

// SAFETY: the address is the buffer's.
unsafe impl<T: Element> Send for Theirs<T> {}

impl<T: Element> Theirs<T> {
    /// Memory of a library that waits for its own work.
    pub fn new(device: &Device, values: &[T]) -> Result<Self> {
        Self::on(ForeignStream::idle(device), Release::AfterWaiting, values)
    }

    pub fn on(stream: ForeignStream, release: Release, values: &[T]) -> Result<Self> {
        let mut q = Queue::new(stream.device())?;
        let mut memory = q.upload(values)?;
        let start = q.host_task(|scope| Ok(scope.write::<T>(&mut memory)?.as_ptr()))?;
        Ok(Self { memory, start, stream, release, token: Arc::default() })
    }

    /// What it holds now, whatever is under way through its address.
    pub fn look(&self) -> Result<Vec<T>> {
        Queue::new(self.stream.device())?.download(&self.memory)
    }

    /// The buffer that the crate does not know to be this memory.
    pub fn unordered(&mut self) -> &mut Buffer<T> {
        &mut self.memory
    }
}

// SAFETY: the buffer is initialised and borrowed, and the tests order their own uses by the stream.
unsafe impl<T: Element> ForeignSlice<T> for Theirs<T> {
    fn raw_parts(&self) -> Result<RawParts<'_, T>> {
        let Self { start, release, .. } = *self;
        let (len, stream) = (self.memory.len(), self.stream.clone());
        Ok(RawParts { start, len, stream, release, guard: Box::new(()) })
    }
}

// SAFETY: as above.
unsafe impl<T: Element> ForeignSliceMut<T> for Theirs<T> {
    fn raw_parts_mut(&mut self) -> Result<RawParts<'_, T>> {
        self.raw_parts()
    }
}

fn a_loan_ends_after_every_queue() -> Result<()> {
    on_each_schedule(|device| {
        let [mut first, mut second] = queues(device);
        let (x, mut y) = (Theirs::new(device, &[1.0, 2.0])?, Theirs::new(device, &[0.0; 2])?);
        let _ballast = stall(&mut first)?;
        interop::borrow(|loans| {
            let (x, mut y) = (loans.read(&x)?, loans.write(&mut y)?);
            axpy(&mut first, 2, 1.0, x, 1, &mut y, 1)?;
            scal(&mut second, 2, 3.0, y, 1)
        })?;
        assert_eq!(y.look()?, [3.0, 6.0]);
        Ok(())
    })
}

fn a_loan_ends_on_a_panic_too() -> Result<()> {
    on_each_schedule(|device| {
        let ([mut q], mut x) = (queues(device), Theirs::new(device, &[1.0])?);
        let _ballast = stall(&mut q)?;
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            interop::borrow::<()>(|loans| {
                scal(&mut q, 1, 3.0, loans.write(&mut x)?, 1)?;
                resume_unwind(Box::new(()))
            })
        }));
        assert!(outcome.is_err());
        assert_eq!(x.look()?, [3.0]);
        Ok(())
    })
}

fn a_graph_refuses_a_loan() -> Result<()> {
    let (q, mut x) = (&mut queue(), Theirs::new(device(), &[1.0])?);
    let outcome =
        interop::borrow(|loans| Graph::record(q, |q| scal(q, 1, 3.0, loans.write(&mut x)?, 1)));
    assert_eq!(outcome.err(), Some(Error::NotRecordable("a call on borrowed memory")));
    assert_eq!(x.look()?, [1.0]);
    Ok(())
}

fn an_owner_lasts_as_long_as_buffer_and_graph() -> Result<()> {
    on_each_schedule(|device| {
        let ([mut q, mut other], theirs) = (queues(device), Theirs::new(device, &[1.0, 2.0])?);
        let (token, mut y) = (theirs.token.clone(), q.zeros(2)?);
        let x = Buffer::adopt(theirs)?;
        let graph = Graph::record(&mut q, |q| axpy(q, 2, 1.0, &x, 1, &mut y, 1))?;
        drop(x);
        assert_eq!(Arc::strong_count(&token), 2);
        let _ballast = stall(&mut q)?;
        graph.replay(&mut q)?;
        drop(graph);
        assert_eq!(Arc::strong_count(&token), 1);
        let _successor = other.upload(&[7.0, 7.0])?;
        assert_eq!(q.download(&y)?, [2.0, 4.0]);
        Ok(())
    })
}

fn a_lent_buffer_is_ready_and_keeps_its_address() -> Result<()> {
    on_each_schedule(|device| {
        let ([mut q, mut writer], mut theirs) = (queues(device), Theirs::new(device, &[1.0, 2.0])?);
        let RawParts { start, len, stream, release, .. } = theirs.raw_parts_mut()?;
        let parts = RawParts { start, len, stream: stream.clone(), release, guard: Box::new(()) };
        // SAFETY: `theirs` outlives the buffer, and is looked at only within a loan.
        let mut x = unsafe { Buffer::from_raw_parts(parts)? };
        let _ballast = stall(&mut writer)?;
        scal(&mut writer, 2, 3.0, &mut x, 1)?;
        let seen = interop::lend(&mut q, x.slice_mut(1..), &stream, |at| (at, theirs.look()))?;
        assert_eq!(seen, (start.wrapping_add(1), Ok(vec![3.0, 6.0])));
        let elsewhere = ForeignStream::idle(&deferred(99));
        assert_invalid(interop::lend(&mut q, &mut x, &elsewhere, drop), "lend", "stream");
        Ok(())
    })
}

fn bad_foreign_memory_is_refused() -> Result<()> {
    const ROUTINE: &str = "Buffer::from_raw_parts";
    let theirs = Theirs::new(device(), &[Complex64::ONE; 2])?;
    let wrap = |start: *mut Complex64, len| {
        let (stream, guard) = (ForeignStream::idle(device()), Box::new(theirs.token.clone()));
        let release = Release::AfterWaiting;
        // SAFETY: what is accepted lies within `theirs`, which outlives it.
        unsafe { Buffer::from_raw_parts(RawParts { start, len, stream, release, guard }) }
    };
    assert_invalid(wrap(std::ptr::null_mut(), 1), ROUTINE, "memory");
    assert_invalid(wrap(theirs.start.wrapping_byte_add(4), 1), ROUTINE, "memory");
    assert_invalid(wrap(theirs.start, usize::MAX), ROUTINE, "len");
    assert_eq!(wrap(theirs.start.wrapping_byte_add(8), 1).is_err(), Need::OwnMemory.is_met());
    assert_eq!(queue().download(&wrap(std::ptr::null_mut(), 0)?)?, []);
    let [mut elsewhere] = queues(&deferred(0));
    assert_invalid(elsewhere.download(&wrap(theirs.start, 2)?), "download", "source");
    assert_eq!(Arc::strong_count(&theirs.token), 1);
    Ok(())
}

fn only_a_gpu_has_streams_to_wrap() -> Result<()> {
    // SAFETY: the CPU refuses every handle.
    let outcome = unsafe { ForeignStream::new(&Device::cpu(), std::ptr::null_mut(), ()) };
    assert!(matches!(outcome, Err(Error::Unsupported(_))));
    assert_invalid(Queue::on_stream(&ForeignStream::idle(device())), "Queue::on_stream", "stream");
    Ok(())
}

/// Every other device of the same back end, the CPU, a test device, and the same one.
fn neighbours() -> impl Iterator<Item = Device> {
    let is_kin = |other: &Device| other.backend() == device().backend() && other != device();
    let kin = if Need::GpuLibrary.is_met() { Device::all() } else { Vec::new() };
    kin.into_iter().filter(is_kin).chain([Device::cpu(), deferred(3), device().clone()])
}

fn copies_between_devices_are_explicit() -> Result<()> {
    // The last is sent in pieces, of which one is short.
    let values: Vec<u64> = (0..(2 << 20) + 77).collect();
    for neighbour in neighbours() {
        let (mut here, mut there) = (queue(), Queue::new(&neighbour)?);
        for values in [&values[..0], &values[..5], &values] {
            let (len, source) = (values.len(), there.upload(values)?);
            let mut arrived = here.upload_from(&mut there, &source)?;
            assert_eq!(arrived.device(), device());
            if neighbour != *device() {
                assert_invalid(here.copy(&source, &mut arrived), "copy", "source");
            }
            let mut back = there.zeros(len + 2)?;
            there.copy_from(&mut here, &arrived, back.slice_mut(1..=len))?;
            assert!(
                there.download(&back)? == [&[0], values, &[0]].concat(),
                "{len} to {neighbour}"
            );
        }
    }
    Ok(())
}

fn bad_copies_between_devices_write_nothing() -> Result<()> {
    let (mut here, mut there) = (queue(), Queue::new(&deferred(3))?);
    for len in [3, (16 << 20) + 1] {
        let (mut near, mut far) = (here.zeros::<u8>(len)?, there.upload(&vec![1; len])?);
        let (other_near, other_far) = (here.upload(&vec![2; len])?, there.zeros::<u8>(len)?);
        let mut refuse = |source, destination: anyblas::SliceMut<'_, u8>, argument| {
            assert_invalid(here.copy_from(&mut there, source, destination), "copy_from", argument)
        };
        refuse(other_far.slice(1..), near.slice_mut(..), "destination");
        refuse(other_far.slice(..=len), near.slice_mut(..), "source");
        refuse(other_near.slice(..), near.slice_mut(..), "source");
        refuse(other_far.slice(..), far.slice_mut(..), "destination");
        assert!(here.download(&near)? == vec![0; len] && there.download(&far)? == vec![1; len]);
    }
    Ok(())
}

/// Has the library of `stream`, played by a queue on it, go before and after each kind of use.
pub fn assert_ordered_with(stream: &ForeignStream) -> Result<()> {
    let mut library = Queue::on_stream(stream)?;
    for mut q in [queue(), Queue::on_stream(stream)?] {
        let mut theirs = Theirs::on(stream.clone(), Release::InStreamOrder, &[1.0])?;
        let ones = q.upload(&[1.0])?;
        let _ballast = stall(&mut library)?;
        scal(&mut library, 1, 2.0, theirs.unordered(), 1)?;
        let _more = interop::borrow(|loans| {
            let mut x = loans.write(&mut theirs)?;
            axpy(&mut q, 1, 1.0, &ones, 1, &mut x, 1)?;
            let ballast = stall(&mut q)?;
            scal(&mut q, 1, 5.0, x, 1).map(|()| ballast)
        })?;
        assert_eq!(library.download(&*theirs.unordered())?, [15.0]);

        let mut ours = q.upload(&[1.0])?;
        let _ballast = stall(&mut q)?;
        Graph::record(&mut q, |q| scal(q, 1, 3.0, &mut ours, 1))?.replay(&mut q)?;
        let _more = interop::lend(&mut q, &mut ours, stream, |start| {
            let (stream, release) = (stream.clone(), Release::InStreamOrder);
            let parts = RawParts { start, len: 1, stream, release, guard: Box::new(()) };
            // SAFETY: the element is lent for work on this stream.
            let mut lent = unsafe { Buffer::from_raw_parts(parts)? };
            scal(&mut library, 1, 2.0, &mut lent, 1)?;
            let ballast = stall(&mut library)?;
            axpy(&mut library, 1, 1.0, &ones, 1, &mut lent, 1).map(|()| ballast)
        })??;
        assert_eq!(q.download(&ours)?, [19.0]);
        super::dlpack::assert_export_is_ordered(&mut q, &mut library, stream)?;
    }
    Ok(())
}
