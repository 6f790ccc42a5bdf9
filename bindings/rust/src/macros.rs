/// Calls a C function that returns a status.
///
/// Safety: every pointer that the callers pass comes from a live reference, a view or a context.
/// The library checks everything else, and touches only the elements that a view describes.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_unsafe)]
        $crate::error::check(unsafe { $crate::sys::$function($($argument),*) })
    }};
}

/// An enum with the numbers of a C one.
macro_rules! c_enum {
    ($(#[$meta:meta])* $name:ident { $($variant:ident = $constant:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(u32)]
        pub enum $name {
            $(#[doc = concat!("`", stringify!($constant), "`")] $variant = $crate::sys::$constant),*
        }

        impl $name {
            #[allow(dead_code)]
            pub(crate) fn from_raw(raw: u32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|&known| known as u32 == raw)
            }
        }
    };
}

/// A set of C flags, joined with `|`.
macro_rules! c_flags {
    ($(#[$meta:meta])* $name:ident { $($flag:ident = $constant:ident),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name(u32);

        impl $name {
            /// No flags.
            pub const NONE: Self = Self(0);
            $(#[doc = concat!("`", stringify!($constant), "`")]
              pub const $flag: Self = Self($crate::sys::$constant);)*
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}
