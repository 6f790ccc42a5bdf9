//! The ops, as methods of `Context`, and the functions that give their output shapes.

use crate::{running::Access, sys, view::extents, Result, View, ViewMut};
use std::{ptr, slice};

/// Calls a C op with a context, and then the arguments. The brackets list every view among them.
macro_rules! op {
    ($context:ident, [$($operand:ident),*], $function:ident($($argument:expr),*)) => {
        $context.run(stringify!($function), || [$($operand.access()),*], |context| {
            call!($function(context, $($argument),*))
        })
    };
}

/// Declares methods that pass their arguments on, in order, to the C function of the same name.
macro_rules! ops {
    ($($name:ident = $function:ident($($argument:ident: $type:ty),*);)*) => {
        impl $crate::Context {$(
            #[doc = concat!("`", stringify!($function), "`")]
            #[allow(clippy::too_many_arguments)]
            #[inline(always)]
            pub fn $name(&self, $($argument: $type),*) -> $crate::Result {
                op!(self, [$($argument),*], $function($($argument.hold().pass()),*))
            }
        )*}
    };
}

/// Declares functions that return the shape which a C function computes.
macro_rules! shapes {
    ($($name:ident = $function:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("`", stringify!($function), "`")]
        pub fn $name($($argument: $type),*) -> $crate::Result<Vec<usize>> {
            shape_from(|out| call!($function(out, $($argument.hold().pass()),*)))
        }
    )*};
}

/// An argument on its way to C. `hold` makes a temporary, which lasts until the call returns.
trait Argument {
    type Held;
    fn hold(&self) -> Self::Held;
    #[inline]
    fn access(&self) -> Access<'_> {
        Access::default()
    }
}

struct ByValue<T>(T);
struct ByPointer<T>(Option<T>);

impl<T: Copy> ByValue<T> {
    fn pass(&self) -> T {
        self.0
    }
}

impl<T> ByPointer<T> {
    fn pass(&self) -> *const T {
        self.0.as_ref().map_or(ptr::null(), ptr::from_ref)
    }
}

/// `Type => C type: |value| conversion`
macro_rules! by_value {
    ($($type:ty => $raw:ty: |$value:ident| $conversion:expr;)*) => {$(
        impl Argument for $type {
            type Held = ByValue<$raw>;
            #[inline]
            fn hold(&self) -> Self::Held {
                let $value = *self;
                ByValue($conversion)
            }
        }
    )*};
}

by_value! {
    i32 => i32: |number| number;
    i64 => i64: |number| number;
    f64 => f64: |number| number;
}

impl Argument for View<'_> {
    type Held = ByPointer<sys::ik_tensor>;
    #[inline]
    fn hold(&self) -> Self::Held {
        ByPointer(Some(self.tensor()))
    }
    #[inline]
    fn access(&self) -> Access<'_> {
        Access { views: [slice::from_ref(self), &[]], writes: false }
    }
}

impl Argument for ViewMut<'_> {
    type Held = ByPointer<sys::ik_tensor>;
    #[inline]
    fn hold(&self) -> Self::Held {
        View::hold(self)
    }
    #[inline]
    fn access(&self) -> Access<'_> {
        Access { writes: true, ..View::access(self) }
    }
}

impl Argument for [View<'_>] {
    type Held = Vec<sys::ik_tensor>;
    #[inline]
    fn hold(&self) -> Self::Held {
        self.iter().map(View::tensor).collect()
    }
    #[inline]
    fn access(&self) -> Access<'_> {
        Access { views: [self, &[]], writes: false }
    }
}

impl Argument for Option<&View<'_>> {
    type Held = ByPointer<sys::ik_tensor>;
    #[inline]
    fn hold(&self) -> Self::Held {
        ByPointer(self.map(View::tensor))
    }
    #[inline]
    fn access(&self) -> Access<'_> {
        self.map(View::access).unwrap_or_default()
    }
}

impl Argument for Option<&ViewMut<'_>> {
    type Held = ByPointer<sys::ik_tensor>;
    #[inline]
    fn hold(&self) -> Self::Held {
        ByPointer(self.map(|view| view.tensor()))
    }
    #[inline]
    fn access(&self) -> Access<'_> {
        self.map(ViewMut::access).unwrap_or_default()
    }
}

fn shape_from(compute: impl FnOnce(&mut sys::ik_shape) -> Result) -> Result<Vec<usize>> {
    let mut shape = sys::ik_shape::default();
    compute(&mut shape).map(|()| extents(shape.ndim, &shape.extents))
}

mod attention;
mod catalogue;
mod elementwise;
mod ggml;
mod images;
mod layer;
mod layout;
mod products;
mod random;
mod reduce;
mod rotary;

pub use {
    attention::*, catalogue::*, elementwise::*, ggml::*, images::*, layer::*, layout::*,
    products::*, random::*, reduce::*, rotary::*,
};
