//! CPU tensor kernels that return the same bits on every CPU, thread count and layout.
//!
//! [`View`] and [`ViewMut`] borrow a slice and are checked against its bounds. An op is a method
//! of [`Context`], named and ordered like its C function, whose header gives the details.
//! [`sys`] declares the whole C API, including the calls for training that have no method.
//!
//! ```
//! use isokern::{Context, View, ViewMut};
//!
//! let a = [1.0f32, 2.0, 3.0, 4.0];
//! let mut product = [0.0f32; 4];
//! let a = View::new(&a, &[2, 2])?;
//! Context::default().matmul(&ViewMut::new(&mut product, &[2, 2])?, &a, &a.transpose(&[1, 0])?)?;
//! assert_eq!(product, [5.0, 11.0, 11.0, 25.0]);
//! # Ok::<(), isokern::Error>(())
//! ```

#[macro_use]
mod macros;

mod context;
mod dtype;
mod error;
mod layout;
pub mod memory;
mod ops;
mod running;
pub mod sys;
mod view;

pub use context::{Context, ContextOptions, Engine, Isa, Tasks};
pub use dtype::{Bf16, Complex, DType, Element, F16, F8E4M3, F8E5M2};
pub use error::{Error, ErrorKind, Result};
pub use ops::*;
pub use view::{Order, Slice, View, ViewMut};
