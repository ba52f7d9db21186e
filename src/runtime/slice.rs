//! Borrowed ranges of device or host memory.

use super::ordering::Allocation;
use crate::{Element, Error, Result};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};
use std::ptr::NonNull;

#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    Device(&'a Allocation),
    Host,
    /// The range asked for did not fit in this many elements. Such a slice is empty.
    OutOfBounds(usize),
}

/// Elements to read: `&buffer`, [`Buffer::slice`](crate::Buffer::slice), or on the CPU an ordinary
/// `&[T]`.
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    pub(crate) start: NonNull<T>,
    len: usize,
    pub(crate) owner: Owner<'a>,
}

// SAFETY: it stands for a `&[T]` of plain data.
unsafe impl<T: Element> Send for Slice<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Element> Sync for Slice<'_, T> {}

/// Elements to write: `&mut buffer`, [`Buffer::slice_mut`](crate::Buffer::slice_mut), or on the
/// CPU an ordinary `&mut [T]`.
#[repr(transparent)]
pub struct SliceMut<'a, T>(pub(crate) Slice<'a, T>, PhantomData<fn(T) -> T>);

impl<'a, T: Element> Slice<'a, T> {
    /// # Safety
    ///
    /// The range lies in one allocation of `owner`. Every element that will be reached through the
    /// slice is initialised, and is written by no one else during `'a`.
    #[inline]
    pub(crate) unsafe fn from_raw(start: NonNull<T>, len: usize, owner: Owner<'a>) -> Self {
        Self { start, len, owner }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A sub-range. If it is out of bounds, the call that receives it returns the error.
    #[inline]
    pub fn slice(self, range: impl RangeBounds<usize>) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(start),
            Bound::Excluded(start) => start.checked_add(1),
            Bound::Unbounded => Some(0),
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end.checked_add(1),
            Bound::Excluded(&end) => Some(end),
            Bound::Unbounded => Some(self.len),
        };
        match (start, end, self.owner) {
            (_, _, Owner::OutOfBounds(_)) => self,
            (Some(start), Some(end), _) if start <= end && end <= self.len => Self {
                // A device address is no Rust allocation, so the offset must not claim one.
                start: self
                    .start
                    .map_addr(|address| address.saturating_add(start * size_of::<T>())),
                len: end - start,
                ..self
            },
            _ => Self { len: 0, owner: Owner::OutOfBounds(self.len), ..self },
        }
    }

    /// The number of elements, or the error that slicing put off.
    #[inline]
    pub(crate) fn checked_len(&self) -> Result<usize> {
        match self.owner {
            Owner::OutOfBounds(len) => Err(out_of_bounds(len)),
            _ => Ok(self.len),
        }
    }
}

#[cold]
pub(crate) fn out_of_bounds(len: usize) -> Error {
    let problem = format!("is a sub-range that does not lie within the {len} elements sliced");
    Error::argument("slice", "range", problem)
}

impl<'a, T: Element> SliceMut<'a, T> {
    /// # Safety
    ///
    /// The elements that will be reached may be written, and no one else uses them during `'a`.
    #[inline]
    pub(crate) unsafe fn assume_unique(slice: Slice<'a, T>) -> Self {
        Self(slice, PhantomData)
    }

    /// Where each of `list` lies.
    #[inline]
    pub(crate) fn peek(list: &[Self]) -> &[Slice<'a, T>] {
        // SAFETY: the two types have one layout.
        unsafe { std::slice::from_raw_parts(list.as_ptr().cast(), list.len()) }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A sub-range to read. If it is out of bounds, the call that receives it returns the error.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Slice<'_, T> {
        self.0.slice(range)
    }

    /// A sub-range to write. If it is out of bounds, the call that receives it returns the error.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> SliceMut<'_, T> {
        SliceMut(self.0.slice(range), PhantomData)
    }

    /// Like [`slice_mut`](Self::slice_mut), but for as long as this borrow lasts.
    pub fn into_slice(self, range: impl RangeBounds<usize>) -> Self {
        Self(self.0.slice(range), PhantomData)
    }

    /// The elements before `mid`, and the rest. If `mid` is out of bounds, both halves are.
    pub fn split_at(self, mid: usize) -> (Self, Self) {
        let head = Self(self.0.slice(..mid), PhantomData);
        (head, self.into_slice(mid..))
    }

    /// Consecutive pieces of `len` elements, the last maybe shorter. A `len` of zero gives none.
    pub fn chunks(self, len: usize) -> impl Iterator<Item = Self> {
        let total = self.len();
        let count = match self.0.owner {
            // One piece, so that the error still reaches a call.
            Owner::OutOfBounds(_) => 1,
            _ if len == 0 => 0,
            _ => total.div_ceil(len),
        };
        (0..count).map(move |index| {
            let start = index * len;
            Self(self.0.slice(start..start + len.min(total - start)), PhantomData)
        })
    }
}

impl<'a, T: Element> From<&'a [T]> for Slice<'a, T> {
    #[inline]
    fn from(elements: &'a [T]) -> Self {
        // SAFETY: a shared borrow for `'a`.
        unsafe { Self::from_raw(NonNull::from(elements).cast(), elements.len(), Owner::Host) }
    }
}

impl<'a, T: Element> From<&'a mut [T]> for SliceMut<'a, T> {
    #[inline]
    fn from(elements: &'a mut [T]) -> Self {
        let len = elements.len();
        let start = NonNull::from(elements).cast();
        // SAFETY: an exclusive borrow for `'a`.
        unsafe { Self::assume_unique(Slice::from_raw(start, len, Owner::Host)) }
    }
}

impl<'a, T: Element> From<&Slice<'a, T>> for Slice<'a, T> {
    fn from(slice: &Slice<'a, T>) -> Self {
        *slice
    }
}

impl<'a, T: Element> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.0
    }
}

impl<'a, T: Element> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        Self(slice.0, PhantomData)
    }
}

impl<T: Element> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.owner {
            Owner::Device(allocation) => write!(f, "[{} on {}]", self.len, allocation.device()),
            Owner::Host => write!(f, "[{} on the host]", self.len),
            Owner::OutOfBounds(len) => write!(f, "[out of the bounds of {len}]"),
        }
    }
}

impl<T: Element> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
