//! The one door to a back end.

use super::backend::{AnyBackend, AnyHandler, Backend};
use super::ordering::{Access, Allocation};
use super::queue::QueueState;
use super::slice::{Owner, out_of_bounds};
use crate::{Device, Element, Error, Result, Route, Routing, Slice, SliceMut};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// Something that can run a task in its back end's context. Every routine takes one.
pub trait HostTask {
    /// The back end whose handler tasks receive.
    type Backend: Backend;

    /// Runs `task` at once, on this thread, with the back end's scoped handler.
    ///
    /// The task should only enqueue work. It gets device pointers from [`Scope::read`] and
    /// [`Scope::write`], which order that work among all other uses of the same memory. The
    /// thread's previous device context is back when this returns, fails or unwinds.
    ///
    /// ```
    /// use anyblas::prelude::*;
    ///
    /// let mut q = Queue::new(&Device::best()?)?;
    /// let mut x = q.upload(&[1.0_f32, 2.0, 3.0])?;
    /// q.host_task(|scope| {
    ///     let tail = scope.write(x.slice_mut(1..))?;
    ///     // SAFETY: `write` gave these two elements to this task.
    ///     unsafe { scope.fill_zero(tail.as_ptr().cast(), 2 * size_of::<f32>()) }
    /// })?;
    /// assert_eq!(q.download(&x)?, [1.0, 0.0, 0.0]);
    /// # Ok::<(), anyblas::Error>(())
    /// ```
    fn host_task<'env, R>(
        &mut self, task: impl for<'s> FnOnce(&mut Scope<'s, 'env, Self::Backend>) -> Result<R>,
    ) -> Result<R>;
}

impl<Q: HostTask> HostTask for &mut Q {
    type Backend = Q::Backend;

    #[inline]
    fn host_task<'env, R>(
        &mut self, task: impl for<'s> FnOnce(&mut Scope<'s, 'env, Self::Backend>) -> Result<R>,
    ) -> Result<R> {
        (**self).host_task(task)
    }
}

/// A lifetime that can neither grow nor shrink, so that it belongs to one task alone.
type Brand<'a> = PhantomData<*mut &'a ()>;

/// Whose code holds a scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    /// Anyone's.
    User,
    /// The crate's, which alone can [erase](Scope::erased) one.
    Crate,
}

/// A running task. It dereferences to the back end's handler.
///
/// `'s` is the task itself, and `'env` is how long the memory that it uses stays borrowed.
pub struct Scope<'s, 'env, B: Backend = AnyBackend> {
    handler: B::Handler<'s>,
    pub(crate) queue: &'s mut QueueState,
    author: Author,
    _brands: (Brand<'s>, Brand<'env>),
}

impl<'s, 'env, B: Backend> Scope<'s, 'env, B> {
    #[inline]
    pub(crate) fn run<R>(
        backend: &mut B, queue: &mut QueueState,
        task: impl for<'t> FnOnce(&mut Scope<'t, 'env, B>) -> Result<R>,
    ) -> Result<R> {
        /// Ends the task on a panic too, since it may have enqueued work by then.
        struct Running<'q>(&'q mut QueueState);

        impl Drop for Running<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.order.end_task();
            }
        }

        let running = Running(queue);
        let queue = &raw mut *running.0;
        backend.with_handler(|handler| {
            task(&mut Scope {
                handler,
                // SAFETY: the state is borrowed exclusively for all of this function, and `task`
                // cannot keep anything that bears its lifetime.
                queue: unsafe { &mut *queue },
                author: Author::User,
                _brands: (PhantomData, PhantomData),
            })
        })
    }

    /// The device that the task runs on.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.queue.order.timeline.device
    }

    /// Orders this task after the earlier writers of `slice`, and gives its address.
    ///
    /// It is an error if the memory belongs to another device.
    #[inline]
    pub fn read<T: Element>(
        &mut self, slice: impl Into<Slice<'env, T>>,
    ) -> Result<DevicePtr<'s, T>> {
        let slice = slice.into();
        self.queue.enlist(self.author, slice.owner, Access::Read)?;
        Ok(DevicePtr(slice.start.as_ptr(), PhantomData))
    }

    /// Orders this task after the earlier readers and writers of `slice`, and gives its address.
    ///
    /// It is an error if the memory belongs to another device.
    #[inline]
    pub fn write<T: Element>(
        &mut self, slice: impl Into<SliceMut<'env, T>>,
    ) -> Result<DevicePtrMut<'s, T>> {
        let slice = slice.into().0;
        self.queue.enlist(self.author, slice.owner, Access::Write)?;
        Ok(DevicePtrMut(slice.start.as_ptr(), PhantomData))
    }

    /// Orders this task after the earlier users of `owner`, which the caller keeps borrowed.
    #[cfg(feature = "kernels")]
    pub(crate) fn enlist(&mut self, owner: Owner<'_>, access: Access) -> Result<()> {
        self.queue.enlist(self.author, owner, access)
    }

    /// The same task without the back end's type, so that a routine is compiled once for all.
    ///
    /// A graph records what is done through the result. So its holder does all its work through
    /// the handler, on memory that is enlisted, scratch or [temporary](Self::temporary).
    #[inline]
    pub(crate) fn erased(&mut self) -> Scope<'_, 'env> {
        let mut handler = B::erase(&mut self.handler);
        if let (Some(recording), Author::User) = (&self.queue.recording, self.author) {
            // SAFETY: a recording outlasts its tasks, and the result borrows the task's first scope.
            handler = unsafe { recording.in_front_of(handler) };
        }
        Scope {
            handler: AnyHandler(handler),
            queue: self.queue,
            author: Author::Crate,
            _brands: (PhantomData, PhantomData),
        }
    }

    /// The same task on the handler's [standby](crate::backend::Handler::standby).
    pub(crate) fn on_standby(&mut self) -> Option<Scope<'_, 'env>> {
        let handler = AnyHandler(B::erase(&mut self.handler).standby()?);
        Some(Scope {
            handler,
            queue: self.queue,
            author: self.author,
            _brands: (PhantomData, PhantomData),
        })
    }

    #[inline]
    pub(crate) fn routing(&self) -> Routing {
        self.queue.routing
    }

    /// Uninitialised memory for the work that this task enqueues while it is held.
    pub(crate) fn temporary(&self, bytes: usize) -> Result<Allocation> {
        if bytes > 0 {
            log::debug!("a temporary copy takes {bytes} bytes on {}", self.device());
        }
        match &self.queue.recording {
            None => Allocation::new(&self.queue.order, bytes),
            Some(recording) => recording.temporary(&self.queue.order, bytes),
        }
    }

    /// Does `work` now, without the handler, and again in each replay of a graph that records it.
    #[cfg(feature = "kernels")]
    #[inline]
    pub(crate) fn on_host(&self, work: impl Fn() -> Result<()> + Send + 'static) -> Result<()> {
        work()?;
        if let Some(recording) = &self.queue.recording {
            recording.note(work);
        }
        Ok(())
    }

    /// Tells a recording that the handler is about to be used behind its back.
    #[inline]
    fn note_direct_use(&self) {
        if let (Author::User, Some(recording)) = (self.author, &self.queue.recording) {
            recording.note_users_task();
        }
    }

    /// Notes how `routine` was served.
    #[inline]
    pub(crate) fn report(&mut self, routine: &'static str, route: Route) {
        log::trace!("{routine} on {}: {route:?}", self.device());
        self.queue.last_route = Some(route);
    }
}

impl QueueState {
    #[inline]
    fn enlist(&mut self, author: Author, owner: Owner<'_>, access: Access) -> Result<()> {
        let device = &self.order.timeline.device;
        match owner {
            // The first test is the quicker, and implies the second.
            Owner::Device(allocation)
                if self.order.is_home_of(allocation) || allocation.device() == device =>
            {
                self.order.enlist(allocation, access)?;
            }
            Owner::Host if device.info().borrows_host_memory => {}
            _ => return Err(unreachable_from(device, owner)),
        }
        self.recording.as_ref().map_or(Ok(()), |recording| recording.keep(author, owner, access))
    }
}

#[cold]
fn unreachable_from(device: &Device, owner: Owner<'_>) -> Error {
    let place = match owner {
        Owner::Device(allocation) => format!("on {}", allocation.device()),
        Owner::Host => "in host memory".to_owned(),
        Owner::OutOfBounds(len) => return out_of_bounds(len).blame("host_task", "slice"),
    };
    let problem = format!("is {place}, but the queue is on another device, {device}");
    Error::argument("host_task", "slice", problem)
}

impl<'s, B: Backend> Deref for Scope<'s, '_, B> {
    type Target = B::Handler<'s>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.note_direct_use();
        &self.handler
    }
}

impl<B: Backend> DerefMut for Scope<'_, '_, B> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.note_direct_use();
        &mut self.handler
    }
}

/// The address of memory that one task may read. It cannot leave the task.
#[derive(Clone, Copy, Debug)]
pub struct DevicePtr<'s, T>(*const T, Brand<'s>);

/// The address of memory that one task may read and write. It cannot leave the task.
#[derive(Clone, Copy, Debug)]
pub struct DevicePtrMut<'s, T>(*mut T, Brand<'s>);

impl<T> DevicePtr<'_, T> {
    /// The raw address, for work that this task enqueues on its queue's stream.
    #[inline]
    pub fn as_ptr(&self) -> *const T {
        self.0
    }
}

impl<T> DevicePtrMut<'_, T> {
    /// The raw address, for work that this task enqueues on its queue's stream.
    #[inline]
    pub fn as_ptr(&self) -> *mut T {
        self.0
    }
}
