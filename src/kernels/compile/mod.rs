//! From a `#[cube]` function to a running kernel.
//!
//! CubeCL's compiler interface changes with each release, so only this module uses it.

pub(super) mod copies;
mod disk_cache;
mod generate;
pub(super) mod intrinsics;
pub(super) mod lanes;
pub(super) mod matrix_cores;
mod plain_atomics;
mod screen;

pub(super) use generate::{IndexWidth, catching_panics};
pub(super) use screen::admit_only_safe_operations;

use super::{DeviceCopy, Words};
use crate::backend::{Compiler, KernelHandle, Launch, Target};
use crate::{Device, Error, Result, Scope};
use once_cell::sync::OnceCell;
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use std::any::{Any, TypeId};
use std::ffi::CString;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

/// All that a kernel's source depends on. Equal values share one compiled kernel.
pub(super) trait Program: Clone + Debug + Eq + Hash + Send + Sync + 'static {
    /// Names the entry point, so it is a C identifier.
    const NAME: &'static str;
    const INDEX_WIDTH: IndexWidth;

    type Arguments: DeviceCopy;
    /// What is worked out once, for both generating and launching.
    type Plan: Debug + Send + Sync;

    fn plan(&self, target: &Target) -> Result<Self::Plan>;

    fn group_size(plan: &Self::Plan) -> [u32; 3];

    /// How many work-groups a multiprocessor should have registers for, if the compiler is not to
    /// choose.
    fn resident_groups(_: &Self::Plan) -> Option<usize> {
        None
    }

    /// Emits the body.
    fn expand(plan: &Self::Plan, ir: &Ir, arguments: <Self::Arguments as DeviceCopy>::Expand);

    /// What errors and logs call the kernel.
    fn label(&self) -> &'static str {
        Self::NAME
    }
}

/// The function that CubeCL is building.
pub(super) type Ir = cubecl_core::ir::Scope;

/// A program, loaded on a device.
pub(super) struct Kernel<P: Program> {
    pub plan: P::Plan,
    handle: KernelHandle,
    local_bytes: usize,
    /// The device's limits, for work-groups of this kernel's size.
    target: Target,
}

type Slot<P> = Arc<OnceCell<Kernel<P>>>;
type Slots<P> = FxHashMap<P, Slot<P>>;
/// A device's `Slots` for each type of program.
type Loaded = RwLock<FxHashMap<TypeId, Box<dyn Any + Send + Sync>>>;

impl Scope<'_, '_> {
    /// The device's compiler. A job of several parts asks for it before the vendor has done one.
    #[inline]
    pub(crate) fn compiler(&self) -> Result<&dyn Compiler> {
        self.device().compiler().map_err(Error::clone)
    }

    #[inline]
    pub(crate) fn has_matrix_cores(&self) -> bool {
        self.device().compiler().is_ok_and(Compiler::has_matrix_cores)
    }
}

/// Starts `program`, compiling it on first use. `groups` sizes the grid from the plan.
///
/// # Safety
///
/// With these arguments and this grid, the kernel touches only memory that is enlisted with the
/// task, within bounds and without a race.
pub(super) unsafe fn launch<P: Program>(
    scope: &mut Scope<'_, '_>, program: &P, arguments: &P::Arguments,
    groups: impl FnOnce(&P::Plan, &Target) -> [usize; 3],
) -> Result<()> {
    let compiler = scope.compiler()?;
    let slot = slot(scope.device(), program);
    // Only those who need this very kernel wait for it to compile.
    let kernel = slot.get_or_try_init(|| build(compiler, program))?;
    let target = &kernel.target;
    let groups = groups(&kernel.plan, target);
    if groups.iter().zip(target.max_groups).any(|(&count, limit)| count > limit as usize) {
        let reason =
            format!("it has {groups:?} work-groups, but the limit is {:?}", target.max_groups);
        return Err(refusal(program, reason));
    }
    let mut words = Words(std::mem::take(&mut scope.queue.launch_words));
    words.0.clear();
    arguments.store(&mut words);
    // CubeCL ends the struct with the length of the null buffer.
    words.push(0);
    let launch = Launch {
        kernel: kernel.handle,
        groups: groups.map(|count| count as u32),
        group_size: P::group_size(&kernel.plan),
        local_bytes: kernel.local_bytes,
        words: words.as_slice(),
    };
    // SAFETY: the caller's promise, and `generate` declared exactly these words.
    let outcome = unsafe { scope.launch_generated(&launch) };
    scope.queue.launch_words = words.0;
    outcome
}

fn slot<P: Program>(device: &Device, program: &P) -> Slot<P> {
    const OURS: &str = "only this function fills the table, by type";
    let loaded = device.kernels().get_or_init(|| Box::<Loaded>::default());
    let loaded: &Loaded = loaded.downcast_ref().expect(OURS);
    let key = TypeId::of::<P>();
    let known = loaded
        .read()
        .get(&key)
        .and_then(|slots| slots.downcast_ref::<Slots<P>>()?.get(program).cloned());
    known.unwrap_or_else(|| {
        let mut loaded = loaded.write();
        let slots = loaded.entry(key).or_insert_with(|| Box::<Slots<P>>::default());
        let slots: &mut Slots<P> = slots.downcast_mut().expect(OURS);
        slots.entry(program.clone()).or_default().clone()
    })
}

fn refusal<P: Program>(program: &P, reason: String) -> Error {
    Error::Kernel { kernel: program.label().to_owned(), reason }
}

fn build<P: Program>(compiler: &dyn Compiler, program: &P) -> Result<Kernel<P>> {
    let target = compiler.target();
    let plan = program.plan(target)?;
    let signature = generate::Signature {
        entry: P::NAME,
        group_size: P::group_size(&plan),
        resident_groups: P::resident_groups(&plan),
        index_width: P::INDEX_WIDTH,
    };
    let body = |ir: &Ir, words: &mut super::WordReader| {
        P::expand(&plan, ir, P::Arguments::load(ir, words));
    };
    let (handle, local_bytes) =
        compile(compiler, &signature, &body).map_err(|error| match error {
            Error::Kernel { reason, .. } => refusal(program, reason),
            other => other,
        })?;
    log::debug!("loaded {}: {plan:?}", program.label());
    Ok(Kernel { plan, handle, local_bytes, target: target.with_group_size(signature.group_size) })
}

fn compile(
    compiler: &dyn Compiler, signature: &generate::Signature, body: generate::Body<'_>,
) -> Result<(KernelHandle, usize)> {
    let target = compiler.target();
    let refused = |reason| Error::Kernel { kernel: signature.entry.to_owned(), reason };
    let entry = CString::new(signature.entry).map_err(|error| refused(error.to_string()))?;
    let source = generate::generate(target, signature, body).map_err(refused)?;
    log::trace!("{}", source.text);
    let binary = disk_cache::get_or_compile(&target.identity, &source.text, || {
        log::info!("compiling {} for {}", signature.entry, target.identity);
        compiler.compile(&entry, &source.text)
    })?;
    // SAFETY: the cache is keyed by the compiler's identity, and checks what it reads.
    let handle = unsafe { compiler.load(&entry, &binary, source.local_bytes)? };
    Ok((handle, source.local_bytes))
}
