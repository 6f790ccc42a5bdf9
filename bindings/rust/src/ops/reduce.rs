use super::*;
use crate::{error::length, Context};

c_enum! {
    /// A reduction to a value.
    ReduceOp {
        Sum = IK_SUM,
        Prod = IK_PROD,
        Mean = IK_MEAN,
        Max = IK_MAX,
        Min = IK_MIN,
        Any = IK_ANY,
        All = IK_ALL,
        Logsumexp = IK_LOGSUMEXP,
    }
}

c_enum! {
    /// A reduction to an index.
    ArgReduceOp {
        Argmax = IK_ARGMAX,
        Argmin = IK_ARGMIN,
    }
}

c_enum! {
    /// A running reduction.
    ScanOp {
        Sum = IK_SCAN_SUM,
        Prod = IK_SCAN_PROD,
        Max = IK_SCAN_MAX,
        Min = IK_SCAN_MIN,
        Logaddexp = IK_SCAN_LOGADDEXP,
    }
}

c_flags! {
    /// Flags of `reduce` and `arg_reduce`.
    ReduceFlags {
        ALL_AXES = IK_REDUCE_ALL_AXES,
        KEEP_DIMS = IK_REDUCE_KEEP_DIMS,
        IGNORE_NAN = IK_REDUCE_IGNORE_NAN,
        EMPTY_IS_ZERO = IK_REDUCE_EMPTY_IS_ZERO,
    }
}

c_flags! {
    /// Flags of `scan`.
    ScanFlags {
        REVERSE = IK_SCAN_REVERSE,
        EXCLUSIVE = IK_SCAN_EXCLUSIVE,
    }
}

c_flags! {
    /// Flags of `top_k`.
    TopKFlags {
        SMALLEST = IK_TOP_K_SMALLEST,
    }
}

by_value! {
    ArgReduceOp => u32: |op| op as u32;
    ScanOp => u32: |op| op as u32;
    ReduceFlags => u32: |flags| flags.0;
    ScanFlags => u32: |flags| flags.0;
    TopKFlags => u32: |flags| flags.0;
}

ops! {
    arg_reduce = ik_arg_reduce(
        op: ArgReduceOp, out: &ViewMut, x: &View, axis: i32, flags: ReduceFlags
    );
    scan = ik_scan(op: ScanOp, out: &ViewMut, x: &View, axis: i32, flags: ScanFlags);
    sort = ik_sort(out: &ViewMut, x: &View, axis: i32);
    argsort = ik_argsort(out: &ViewMut, x: &View, axis: i32);
    sort_descending = ik_sort_descending(out: &ViewMut, x: &View, axis: i32);
    argsort_descending = ik_argsort_descending(out: &ViewMut, x: &View, axis: i32);
    top_k = ik_top_k(
        values: Option<&ViewMut>, indices: Option<&ViewMut>, x: &View, axis: i32, flags: TopKFlags
    );
    softmax = ik_softmax(out: &ViewMut, x: &View, axis: i32);
    log_softmax = ik_log_softmax(out: &ViewMut, x: &View, axis: i32);
    layer_norm = ik_layer_norm(
        out: &ViewMut, x: &View, weight: Option<&View>, bias: Option<&View>, eps: f64
    );
    rms_norm = ik_rms_norm(
        out: &ViewMut, x: &View, weight: Option<&View>, bias: Option<&View>, eps: f64
    );
}

impl Context {
    /// `ik_reduce`
    pub fn reduce(
        &self,
        op: ReduceOp,
        out: &ViewMut,
        x: &View,
        axes: &[i32],
        flags: ReduceFlags,
    ) -> Result {
        let (naxes, axes) = (length(axes), axes.as_ptr());
        op!(self, [out, x], ik_reduce(op as u32, &out.tensor(), &x.tensor(), naxes, axes, flags.0))
    }
}

/// `ik_reduce_shape`
pub fn reduce_shape(x: &View, axes: &[i32], flags: ReduceFlags) -> Result<Vec<usize>> {
    let (x, naxes) = (&x.tensor(), length(axes));
    shape_from(|out| call!(ik_reduce_shape(out, x, naxes, axes.as_ptr(), flags.0)))
}
