//! The word in which a queue's kernels count their work-groups.

use super::ordering::Allocation;
use crate::{Result, Scope};

impl Scope<'_, '_> {
    /// A word on the device that is zero. A kernel that uses it must leave it so.
    pub(crate) fn counter(&mut self) -> Result<*mut u32> {
        if let Some(word) = &self.queue.counter {
            return Ok(word.start().as_ptr());
        }
        let word = Allocation::new(&self.queue.order, size_of::<u32>())?;
        // SAFETY: the memory is new, and only this queue will use it.
        unsafe { self.fill_zero(word.start().as_ptr(), word.bytes())? };
        Ok(self.queue.counter.insert(word).start().as_ptr())
    }
}
