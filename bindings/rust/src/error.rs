use crate::sys;
use std::{ffi::CStr, fmt};

c_enum! {
    /// Why a call failed. A host may fall back to its own code on `Unsupported`.
    ErrorKind {
        InvalidArgument = IK_INVALID_ARGUMENT,
        InvalidShape = IK_INVALID_SHAPE,
        InvalidDType = IK_INVALID_DTYPE,
        InvalidAxis = IK_INVALID_AXIS,
        InvalidIndex = IK_INVALID_INDEX,
        InvalidValue = IK_INVALID_VALUE,
        Unsupported = IK_UNSUPPORTED,
        OutOfMemory = IK_OUT_OF_MEMORY,
    }
}

/// A failed call, which has written nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The kind of failure.
    pub kind: ErrorKind,
    /// A sentence that names the function, the argument and the values.
    pub message: String,
}

/// What every fallible call returns.
pub type Result<T = ()> = std::result::Result<T, Error>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[inline]
pub(crate) fn check(status: sys::ik_status) -> Result {
    if status == sys::IK_OK {
        Ok(())
    } else {
        Err(last_error(status))
    }
}

#[cold]
fn last_error(status: sys::ik_status) -> Error {
    // Safety: the text is never null, and stays until this thread's next failure.
    let message = unsafe { CStr::from_ptr(sys::ik_last_error()) };
    Error {
        kind: ErrorKind::from_raw(status).unwrap_or(ErrorKind::InvalidArgument),
        message: message.to_string_lossy().into_owned(),
    }
}

/// The length of a list as C takes it. One that is too long stays too long.
pub(crate) fn length<T>(list: &[T]) -> i32 {
    list.len().try_into().unwrap_or(-1)
}
