//! Hands a kernel more problems than its parameters could hold.

use crate::backend::Direction;
use crate::backend::ops::{Group, Groupable};
use crate::kernels::compile::intrinsics::memory_at;
use crate::kernels::device_copy::{Record, load_record};
use crate::kernels::{DeviceCopy, Words};
use crate::{Error, Result, Scope, device_copy};
use cubecl::prelude::*;
use cubecl_core as cubecl;
use std::ops::Range;

/// Small enough that the device starts on one table while the host fills the next.
const MAX_TABLE_WORDS: usize = 1 << 15;

/// An entry has the offsets of its record and of its origins, in words, and then its unit.
const OFFSET_BITS: u64 = (2 * MAX_TABLE_WORDS).ilog2() as u64;
/// The most units of one member.
pub const MAX_UNITS: usize = 1 << 28;

/// An entry for each work-group, after the records and origins that they refer to.
#[derive(CubeType, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    start: u64,
    entries: u64,
    pub len: usize,
}

device_copy!(Table { start, entries, len });

/// A work-group's share of a problem.
#[derive(CubeType)]
pub struct Piece {
    /// Where its origins are listed.
    pub origins: u64,
    pub unit: u32,
}

#[cube]
impl Table {
    /// This work-group's record and piece.
    pub fn get<Shared: Record>(&self) -> (Shared, Piece) {
        let entry = memory_at::<u64>(self.entries)[CUBE_POS_X as usize];
        let mask = comptime!((1u64 << OFFSET_BITS) - 1);
        let origins = self.start + 8 * ((entry >> OFFSET_BITS) & mask);
        let piece = Piece { origins, unit: (entry >> comptime!(2 * OFFSET_BITS)) as u32 };
        (load_record::<Shared>(self.start + 8 * (entry & mask)), piece)
    }
}

#[cube]
impl Piece {
    /// Where an `address` of that operand of the record lies in this piece's problem.
    pub fn locate(&self, #[comptime] operand: usize, address: u64) -> u64 {
        memory_at::<u64>(self.origins)[operand] + address
    }
}

/// Packs `groups` into the scratch memory, and calls `run` each time it is full.
///
/// `describe` is given a group's operation at null origins. It gives the record, and into how many
/// units each member is cut, which is from 1 to [`MAX_UNITS`].
pub fn in_tables<
    'a,
    Op: Groupable<Origins = [*mut u8; N]> + 'a,
    const N: usize,
    Shared: DeviceCopy,
>(
    scope: &mut Scope<'_, '_>, groups: impl Iterator<Item = &'a Group<'a, Op>>,
    describe: impl Fn(&Op) -> (Shared, usize),
    mut run: impl FnMut(&mut Scope<'_, '_>, Table) -> Result<()>,
) -> Result<()> {
    // Half, so that the member that crosses the mark always fits.
    let capacity = MAX_TABLE_WORDS.min(enough_scratch(scope)?.len() / 16);
    let mut draft = Draft::default();
    for group in groups {
        let (record, units) = describe(&group.op.at([std::ptr::null_mut(); N]));
        let mut first = 0;
        while first < units {
            let (some, mut members) = (first..units.min(first + capacity / 2), group.origins);
            while !members.is_empty() {
                let room = (capacity - draft.len()).div_ceil(N + some.len());
                let (now, later) = members.split_at(room.min(members.len()));
                draft.add(&record, now, some.clone());
                if draft.len() >= capacity {
                    let table = draft.send(scope)?;
                    run(scope, table)?;
                }
                members = later;
            }
            first = some.end;
        }
    }
    if draft.len() == 0 {
        return Ok(());
    }
    let table = draft.send(scope)?;
    run(scope, table)
}

/// The scratch memory, if half of it holds a record and many members.
pub fn enough_scratch(scope: &mut Scope<'_, '_>) -> Result<*mut [u8]> {
    let scratch = Some(scope.scratch()).filter(|scratch| scratch.len() >= 8 << 10);
    scratch.ok_or(Error::Unsupported("grouped kernels without scratch memory"))
}

/// A table on the host.
#[derive(Default)]
struct Draft {
    words: Words,
    entries: Vec<u64>,
}

impl Draft {
    fn len(&self) -> usize {
        self.words.0.len() + self.entries.len()
    }

    /// Adds those units of each member.
    #[inline]
    fn add<const N: usize>(
        &mut self, record: &impl DeviceCopy, members: &[[*mut u8; N]], units: Range<usize>,
    ) {
        let record_offset = self.words.0.len();
        record.store(&mut self.words);
        let first = self.words.0.len();
        self.words.0.extend(members.as_flattened().iter().map(|&origin| origin as u64));
        let entry = |member: usize, unit: usize| {
            let origins = (first + member * N) as u64;
            record_offset as u64 | origins << OFFSET_BITS | (unit as u64) << (2 * OFFSET_BITS)
        };
        if units.len() == 1 {
            self.entries.extend((0..members.len()).map(|member| entry(member, units.start)));
        } else {
            for member in 0..members.len() {
                self.entries.extend(units.clone().map(|unit| entry(member, unit)));
            }
        }
    }

    /// Moves the table to the scratch memory, which it fits.
    fn send(&mut self, scope: &mut Scope<'_, '_>) -> Result<Table> {
        let (start, words) = (scope.scratch().cast::<u64>(), &mut self.words.0);
        let entries = start.wrapping_add(words.len()) as u64;
        let table = Table { start: start as u64, entries, len: self.entries.len() };
        words.append(&mut self.entries);
        // SAFETY: the words fit in the scratch memory, and earlier users of it run first.
        unsafe { send(scope, words, start)? };
        words.clear();
        Ok(table)
    }
}

/// # Safety
///
/// This task may write that many `items` at `place`.
pub unsafe fn send<T>(scope: &mut Scope<'_, '_>, items: &[T], place: *mut T) -> Result<()> {
    match size_of_val(items) {
        0 => Ok(()),
        // SAFETY: the caller's promise.
        bytes => unsafe {
            scope.copy(Direction::Staged, items.as_ptr().cast(), place.cast(), bytes)
        },
    }
}
