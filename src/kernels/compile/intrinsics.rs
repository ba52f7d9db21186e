//! What kernels need and `#[cube]` code cannot say.

use super::Ir;
use super::generate::Environment;
use cubecl::frontend::from_raw_parts;
use cubecl::ir::dialect::OperationPtrExt;
use cubecl::ir::dialect::general::{ReadScalarOp, ReinterpretCastOp};
use cubecl::ir::dialect::memory::{LoadOp, StoreOp};
use cubecl::ir::dialect::vector::{CompositeConstructOp, CompositeExtractOp};
use cubecl::ir::interfaces::side_effects::{MemoryEffect, MemoryEffectsOp};
use cubecl::ir::interfaces::{TypeExt, TypedExt};
use cubecl::ir::prelude::*;
use cubecl::ir::types::{PointerType, RuntimeArrayType, VectorType};
use cubecl::ir::{ContextExt, Pure, cube_op};
use cubecl::prelude::*;
use cubecl_core as cubecl;
use cubecl_cpp::shared::ty::TypeExtCPP;
use cubecl_cpp::shared::{CppValue, OpToCPP};
use pliron::builtin::attributes::StringAttr;
use pliron::r#type::TypeHandle;

/// Word `index` of the kernel's parameters.
pub(crate) fn parameter(ir: &Ir, index: usize) -> NativeExpand<u64> {
    let op = ReadScalarOp::new(ir.ctx_mut(), u64::__expand_as_type(ir), index);
    ir.register_with_result(&op).into()
}

/// The number of items in a work-group.
#[cube]
pub(crate) fn work_group_size() -> comptime_type!(u32) {
    intrinsic!(|scope| scope.ctx().aux_ty::<Environment>().group_size)
}

/// Statements of the target's C++. They are never moved, merged or dropped.
#[pliron_op(name = "anyblas.verbatim", format, attributes = (anyblas_code: StringAttr), verifier = "succ")]
#[op_interfaces(NResultsInterface<1>, OneResultInterface)]
pub struct VerbatimOp;

#[pliron::derive::op_interface_impl]
impl MemoryEffectsOp for VerbatimOp {
    fn memory_effects(&self, _: &Context) -> Vec<MemoryEffect> {
        vec![MemoryEffect::ReadAll, MemoryEffect::WriteAll]
    }
}

#[pliron::derive::op_interface_impl]
impl OpToCPP<cubecl_cpp::target::Shared> for VerbatimOp {
    fn to_cpp(&self, ctx: &Context) -> String {
        let result = self.get_result(ctx);
        let code = self
            .get_attr_anyblas_code(ctx)
            .map(|code| code.as_str().to_owned())
            .unwrap_or_default();
        let code = code
            .replace("$r", &result.fmt_left(ctx))
            .replace("$t", &result.get_type(ctx).to_cpp(ctx));
        let operands = self.get_operation().operands(ctx).into_iter().enumerate();
        operands.fold(code, |code, (index, operand)| {
            code.replace(&format!("${index}"), operand.name(ctx).as_ref())
        }) + "\n"
    }
}

/// Emits `code`, in which `$r` declares the result, `$t` is its type, and `$0` to `$9` are operands.
pub(crate) fn verbatim<T: CubePrimitive>(
    ir: &Ir, code: &str, operands: &[Value],
) -> NativeExpand<T> {
    let (results, info) = (vec![T::__expand_as_type(ir)], VerbatimOp::get_concrete_op_info());
    let op = VerbatimOp {
        op: Operation::new(ir.ctx_mut(), info, results, operands.to_vec(), vec![], 0),
    };
    op.set_attr_anyblas_code(ir.ctx(), StringAttr::new(code.to_owned()));
    ir.register_with_result(&op).into()
}

/// Orders this work-item's accesses to memory, as the whole device sees them.
#[cube]
pub(crate) fn device_fence() {
    intrinsic!(|scope| {
        verbatim::<bool>(scope, "__threadfence();", &[]);
    })
}

#[cube_op(name = "anyblas.await_earlier_work")]
#[result_ty(none)]
pub struct AwaitEarlierWorkOp {
    memory: Value,
}

#[pliron::derive::op_interface_impl]
impl MemoryEffectsOp for AwaitEarlierWorkOp {
    fn memory_effects(&self, _: &Context) -> Vec<MemoryEffect> {
        vec![MemoryEffect::ReadAll, MemoryEffect::WriteAll]
    }
}

#[pliron::derive::op_interface_impl]
impl OpToCPP<cubecl_cpp::target::Shared> for AwaitEarlierWorkOp {
    /// It names the memory, so that no access can be moved before it.
    fn to_cpp(&self, ctx: &Context) -> String {
        let memory = self.memory(ctx).name(ctx);
        let wait = format!(r#"asm volatile("griddepcontrol.wait;" :: "l"({memory}) : "memory");"#);
        format!("\n#if __CUDA_ARCH__ >= 900\n{wait}\n#endif\n")
    }
}

/// From Hopper on, a kernel is started while the one before it may still be running.
pub(super) fn await_earlier_work(ir: &Ir, memory: Value) {
    ir.register(&AwaitEarlierWorkOp::new(ir.ctx_mut(), memory));
}

#[cube_op(name = "anyblas.from_parts")]
#[result_ty(argument)]
#[op_traits(Pure)]
pub struct FromPartsOp {
    re: Value,
    im: Value,
}

#[pliron::derive::op_interface_impl]
impl OpToCPP<cubecl_cpp::target::Shared> for FromPartsOp {
    fn to_cpp(&self, ctx: &Context) -> String {
        let (re, im) = (self.re(ctx).name(ctx), self.im(ctx).name(ctx));
        format!("{} = {{{re}, {im}}};\n", self.get_result(ctx).fmt_left(ctx))
    }
}

/// The complex number of type `Z` with these parts.
pub(crate) fn from_parts<F: CubePrimitive, Z: CubePrimitive>(
    ir: &Ir, re: NativeExpand<F>, im: NativeExpand<F>,
) -> NativeExpand<Z> {
    let (ty, re, im) = (Z::__expand_as_type(ir), re.read_value(ir), im.read_value(ir));
    ir.register_with_result(&FromPartsOp::new(ir.ctx_mut(), ty, re, im)).into()
}

#[cube_op(name = "anyblas.bounded_at")]
#[result_ty(same_as = start)]
#[op_traits(Pure)]
pub struct BoundedAtOp {
    start: Value,
    len: Value,
}

#[pliron::derive::op_interface_impl]
impl OpToCPP<cubecl_cpp::target::Shared> for BoundedAtOp {
    /// An object that can only be indexed: any other use as a pointer does not compile.
    fn to_cpp(&self, ctx: &Context) -> String {
        let (start, len) = (self.start(ctx).name(ctx), self.len(ctx).name(ctx));
        let name = self.get_result(ctx).name(ctx);
        format!(
            "struct {{ decltype({start}) start; size_t last;
                __device__ decltype(*{start}) operator[](size_t i) const {{ return start[i < last ? i : last]; }}
            }} const {name} = {{{start}, {len} ? {len} - 1 : 0}};\n"
        )
    }
}

/// Like [`global_slice`], but an index past the end reaches the last element, or with none, `address`.
pub(crate) fn bounded_slice<T: CubePrimitive>(
    ir: &Ir, address: NativeExpand<u64>, len: NativeExpand<usize>,
) -> NativeExpand<[T]> {
    let (start, count) = (global_pointer::<T>(ir, address), len.read_value(ir));
    let pointer = ir.register_with_result(&BoundedAtOp::new(ir.ctx_mut(), start, count));
    from_raw_parts(ir, pointer, 0_usize.into_expand(ir), len)
}

#[cube_op(name = "anyblas.pointer_at")]
#[result_ty(argument)]
#[op_traits(Pure)]
pub struct PointerAtOp {
    memory: Value,
    address: Value,
}

#[pliron::derive::op_interface_impl]
impl OpToCPP<cubecl_cpp::target::Shared> for PointerAtOp {
    fn to_cpp(&self, ctx: &Context) -> String {
        let result = self.get_result(ctx);
        let (left, ty) = (result.fmt_left(ctx), result.get_type(ctx).to_cpp(ctx));
        let (memory, address) = (self.memory(ctx).name(ctx), self.address(ctx).name(ctx));
        format!("{left} = ({ty})({memory} + {address});\n")
    }
}

/// A pointer to `inner`, in the address space of `like`.
fn pointer_type(ir: &Ir, like: Value, inner: TypeHandle) -> TypeHandle {
    let space = like.get_type(ir.ctx()).as_ptr(ir.ctx()).address_space;
    PointerType::get(ir.ctx(), inner, space).into()
}

/// The `len` elements of global memory at `address`.
///
/// All such slices come from one pointer, so the compilers know that any two may overlap.
pub(crate) fn global_slice<T: CubePrimitive>(
    ir: &Ir, address: NativeExpand<u64>, len: NativeExpand<usize>,
) -> NativeExpand<[T]> {
    from_raw_parts(ir, global_pointer::<T>(ir, address), 0_usize.into_expand(ir), len)
}

fn global_pointer<T: CubePrimitive>(ir: &Ir, address: NativeExpand<u64>) -> Value {
    let memory = ir.ctx().aux_ty::<Environment>().memory;
    let array = RuntimeArrayType::get(ir.ctx(), T::__expand_as_type(ir)).into();
    let (ty, address) = (pointer_type(ir, memory, array), address.read_value(ir));
    ir.register_with_result(&PointerAtOp::new(ir.ctx_mut(), ty, memory, address))
}

/// Global memory from `address` on, with no known end.
#[cube]
pub(crate) fn memory_at<'a, T: CubePrimitive>(address: u64) -> &'a mut [T] {
    intrinsic!(|scope| {
        scope.create_kernel_ref(global_slice::<T>(scope, address, 0_usize.into_expand(scope)))
    })
}

/// `element`'s address, as that of one vector of `width` elements.
pub(super) fn wide_pointer<T: CubePrimitive>(
    ir: &Ir, element: &NativeExpand<T>, width: usize,
) -> Value {
    let pointer = element.value(ir);
    if width == 1 {
        return pointer;
    }
    let lanes = width * T::__expand_vector_size(ir);
    let wide = VectorType::get(ir.ctx(), T::Scalar::__expand_as_type(ir), lanes).into();
    let cast = ReinterpretCastOp::new(ir.ctx_mut(), pointer_type(ir, pointer, wide), pointer);
    ir.register_with_result(&cast)
}

fn split(ir: &Ir, vector: Value) -> Vec<Value> {
    match vector.vector_size(ir.ctx()) {
        1 => vec![vector],
        lanes => (0..lanes)
            .map(|lane| {
                ir.register_with_result(&CompositeExtractOp::new(ir.ctx_mut(), vector, lane))
            })
            .collect(),
    }
}

fn join(ir: &Ir, ty: TypeHandle, lanes: &[Value]) -> Value {
    match lanes {
        [scalar] => *scalar,
        _ => ir.register_with_result(&CompositeConstructOp::new(ir.ctx_mut(), ty, lanes.to_vec())),
    }
}

/// Reads `width` elements from `start` on in one access. They must be aligned to their total size.
#[cube]
pub(crate) fn read_run<T: CubePrimitive>(
    source: &[T], start: usize, #[comptime] width: usize,
) -> Sequence<T> {
    intrinsic!(|scope| {
        let pointer = wide_pointer(scope, source.__expand_index_method(scope, start), width);
        let mut run = Sequence::<T>::__expand_new(scope);
        let wide = scope.register_with_result(&LoadOp::new(scope.ctx_mut(), pointer));
        for lanes in split(scope, wide).chunks(T::__expand_vector_size(scope)) {
            run.__expand_push_method(scope, join(scope, T::__expand_as_type(scope), lanes).into());
        }
        run
    })
}

/// Writes `run` from `start` on in one access. It must be aligned to its total size.
#[cube]
pub(crate) fn write_run<T: CubePrimitive>(destination: &mut [T], start: usize, run: Sequence<T>) {
    intrinsic!(|scope| {
        let elements: Vec<_> = run.into_iter().map(|element| element.read_value(scope)).collect();
        let first = destination.__expand_index_mut_method(scope, start);
        let pointer = wide_pointer(scope, first, elements.len());
        let lanes: Vec<_> = elements.iter().flat_map(|&element| split(scope, element)).collect();
        let value = join(scope, pointer.get_type(scope.ctx()).as_ptr(scope.ctx()).inner, &lanes);
        scope.register(&StoreOp::new(scope.ctx_mut(), pointer, value));
    })
}

/// The memory of `elements`, as elements of the type `U`.
pub(crate) fn recast<T: CubePrimitive, U: CubePrimitive>(
    ir: &Ir, elements: &NativeExpand<[T]>,
) -> NativeExpand<[U]> {
    let first = elements.__expand_index_method(ir, 0_usize.into_expand(ir)).value(ir);
    let array = RuntimeArrayType::get(ir.ctx(), U::__expand_as_type(ir)).into();
    let cast = ReinterpretCastOp::new(ir.ctx_mut(), pointer_type(ir, first, array), first);
    let bytes =
        elements.__expand_len_method(ir).__expand_mul_method(ir, T::__expand_size(ir).into());
    let len = bytes.__expand_div_method(ir, U::__expand_size(ir).into());
    from_raw_parts(ir, ir.register_with_result(&cast), 0_usize.into_expand(ir), len)
}

/// [`recast`], to write.
#[cube]
pub(crate) fn reused<T: CubePrimitive, U: CubePrimitive>(memory: &mut [T]) -> &mut [U] {
    intrinsic!(|scope| scope.create_kernel_ref(recast::<T, U>(scope, memory)))
}
