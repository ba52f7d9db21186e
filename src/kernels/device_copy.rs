//! Values that can be handed to a kernel.

use super::compile::{Ir, intrinsics};
use super::values::ValuesExpand;
use cubecl::ExpandType;
use cubecl::prelude::*;
use cubecl_core as cubecl;
use num_complex::Complex;

/// A value that may be copied to a device bit for bit.
///
/// Numbers are, and complex numbers, and arrays and tuples of such values. Opt a struct in with [`device_copy!`](crate::device_copy).
///
/// # Safety
///
/// `load` takes exactly the words that `store` gives, in the same order, for every value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to a device",
    note = "a struct of numbers can opt in with `anyblas::device_copy!`"
)]
pub unsafe trait DeviceCopy: Copy + Send + Sync + 'static {
    /// What stands for the value while a kernel's source is generated.
    type Expand: ExpandTypeClone;

    /// Appends the value's bits.
    fn store(&self, words: &mut Words);

    /// Emits the code that rebuilds the value in a kernel.
    fn load(ir: &cubecl::ir::Scope, words: &mut WordReader) -> Self::Expand;
}

/// A [`DeviceCopy`] type that `#[cube]` code can name.
pub(super) trait Record: CubeType + DeviceCopy<Expand = ExpandType<Self>> {}

impl<T: CubeType + DeviceCopy<Expand = ExpandType<T>>> Record for T {}

/// The bits of a kernel's arguments, one word for each number.
#[derive(Default)]
pub struct Words(pub(super) Vec<u64>);

impl Words {
    #[inline]
    pub(super) fn push(&mut self, word: u64) {
        self.0.push(word);
    }

    #[inline]
    pub(super) fn as_slice(&self) -> &[u64] {
        &self.0
    }
}

/// A kernel's way through its [`Words`].
pub struct WordReader {
    /// `None` for the kernel's own parameters.
    table: Option<NativeExpand<[u64]>>,
    count: usize,
}

impl WordReader {
    pub(super) fn parameters() -> Self {
        Self { table: None, count: 0 }
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    fn next(&mut self, ir: &Ir) -> NativeExpand<u64> {
        let index = self.count;
        self.count += 1;
        match &self.table {
            Some(table) => {
                table.__expand_index_method(ir, index.into_expand(ir)).__expand_deref_method(ir)
            }
            None => intrinsics::parameter(ir, index),
        }
    }

    /// Loads the field that `_field` picks, whose type a macro cannot name.
    #[doc(hidden)]
    pub fn field<S, F: DeviceCopy>(&mut self, ir: &Ir, _field: fn(&S) -> &F) -> F::Expand {
        F::load(ir, self)
    }
}

/// The value whose words lie in global memory at `address`.
#[cube]
pub(super) fn load_record<T: Record>(address: u64) -> T {
    intrinsic!(|scope| {
        let table = intrinsics::global_slice(scope, address, 0_usize.into_expand(scope));
        T::load(scope, &mut WordReader { table: Some(table), count: 0 })
    })
}

macro_rules! numbers {
    ($($number:ty: |$value:ident| $word:expr, $load:ident $(via $bits:ty)?;)*) => {$(
        // SAFETY: one word each way.
        unsafe impl DeviceCopy for $number {
            type Expand = NativeExpand<Self>;

            #[inline]
            fn store(&self, words: &mut Words) {
                let $value = *self;
                words.push($word);
            }

            fn load(ir: &Ir, words: &mut WordReader) -> NativeExpand<Self> {
                let word = words.next(ir);
                $(let word = <$bits>::__expand_cast_from(ir, word);)?
                Self::$load(ir, word)
            }
        }
    )*};
}

numbers! {
    bool: |value| value.into(), __expand_cast_from;
    u8: |value| value.into(), __expand_cast_from;
    u16: |value| value.into(), __expand_cast_from;
    u32: |value| value.into(), __expand_cast_from;
    u64: |value| value, __expand_cast_from;
    usize: |value| value as u64, __expand_cast_from;
    i8: |value| value as u64, __expand_cast_from;
    i16: |value| value as u64, __expand_cast_from;
    i32: |value| value as u64, __expand_cast_from;
    i64: |value| value as u64, __expand_cast_from;
    isize: |value| value as u64, __expand_cast_from;
    f32: |value| value.to_bits().into(), __expand_reinterpret via u32;
    f64: |value| value.to_bits(), __expand_reinterpret;
}

// SAFETY: both parts, in order.
unsafe impl<F: DeviceCopy<Expand = NativeExpand<F>> + CubePrimitive> DeviceCopy for Complex<F>
where
    Self: CubePrimitive,
{
    type Expand = NativeExpand<Self>;

    fn store(&self, words: &mut Words) {
        (self.re, self.im).store(words);
    }

    fn load(ir: &Ir, words: &mut WordReader) -> Self::Expand {
        let (re, im) = <(F, F)>::load(ir, words);
        intrinsics::from_parts(ir, re, im)
    }
}

// SAFETY: every element, in order.
unsafe impl<T: DeviceCopy, const N: usize> DeviceCopy for [T; N] {
    type Expand = ValuesExpand<T::Expand, N>;

    fn store(&self, words: &mut Words) {
        self.iter().for_each(|element| element.store(words));
    }

    fn load(ir: &Ir, words: &mut WordReader) -> Self::Expand {
        ValuesExpand(std::array::from_fn(|_| T::load(ir, words)))
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        // SAFETY: every field, in order.
        #[allow(non_snake_case, reason = "the fields are named after their types")]
        unsafe impl<$first: DeviceCopy, $($rest: DeviceCopy),*> DeviceCopy for ($first, $($rest,)*) {
            type Expand = ($first::Expand, $($rest::Expand,)*);

            #[inline]
            fn store(&self, words: &mut Words) {
                let ($first, $($rest,)*) = self;
                $first.store(words);
                $($rest.store(words);)*
            }

            fn load(ir: &Ir, words: &mut WordReader) -> Self::Expand {
                ($first::load(ir, words), $($rest::load(ir, words),)*)
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L);

/// Makes a struct [`DeviceCopy`](crate::kernels::DeviceCopy), given its name and all its fields.
///
/// The struct derives `CubeType`, `Clone` and `Copy`, and each field is `DeviceCopy` itself.
///
/// ```
/// use anyblas::kernels::prelude::*;
///
/// #[derive(CubeType, Clone, Copy)]
/// struct Filter {
///     gain: f32,
///     taps: Values<f32, 3>,
/// }
///
/// device_copy!(Filter { gain, taps });
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! device_copy {
    ($name:ty { $($field:ident),* $(,)? }) => {
        // SAFETY: both methods go through the same fields in the same order.
        unsafe impl $crate::kernels::DeviceCopy for $name {
            type Expand = $crate::kernels::cubecl::ExpandType<Self>;

            #[inline]
            fn store(&self, _words: &mut $crate::kernels::Words) {
                $($crate::kernels::DeviceCopy::store(&self.$field, _words);)*
            }

            fn load(
                _ir: &$crate::kernels::cubecl::ir::Scope,
                _words: &mut $crate::kernels::WordReader,
            ) -> $crate::kernels::cubecl::ExpandType<Self> {
                $crate::kernels::cubecl::ExpandType::<Self> {
                    $($field: _words.field(_ir, |value: &Self| &value.$field),)*
                }
            }
        }
    };
}
