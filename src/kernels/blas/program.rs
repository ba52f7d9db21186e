//! Declares the programs that need no planning.

/// Declares a program for a `#[cube]` function, whose work-groups have `$group_size` work-items.
/// It is compiled for a type and for its own fields, which the function takes after its arguments.
macro_rules! program {
    (
        $program:ident($($field:ident: $ty:ty),*) = $name:literal,
        $kernel:ident($arguments:ty), $group_size:expr
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        struct $program($crate::ScalarType, $($ty),*);

        impl $crate::kernels::compile::Program for $program {
            const NAME: &'static str = $name;
            const INDEX_WIDTH: $crate::kernels::compile::IndexWidth =
                $crate::kernels::compile::IndexWidth::Wide;
            type Arguments = $arguments;
            type Plan = Self;

            fn plan(&self, _: &$crate::backend::Target) -> $crate::Result<Self> {
                Ok(*self)
            }

            #[allow(unused_variables, reason = "the size need not depend on each field")]
            fn group_size(&Self(ty, $($field),*): &Self) -> [u32; 3] {
                [$group_size as u32, 1, 1]
            }

            fn expand(
                &Self(ty, $($field),*): &Self, ir: &$crate::kernels::compile::Ir,
                arguments: cubecl::ExpandType<$arguments>,
            ) {
                $crate::kernels::blas::number::compute_in(ir, ty);
                $kernel::expand(ir, &arguments, $($field),*);
            }
        }
    };
}
pub(super) use program;
