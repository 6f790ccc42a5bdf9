use super::*;
use crate::{error::length, Context, Order, Slice};

c_flags! {
    /// What an index outside its axis means.
    IndexFlags {
        SKIP_SENTINEL = IK_INDEX_SKIP_SENTINEL,
        WRAP_NEGATIVES = IK_INDEX_WRAP_NEGATIVES,
        CLAMP = IK_INDEX_CLAMP,
    }
}

by_value! {
    Order => u32: |order| order as u32;
    IndexFlags => u32: |flags| flags.0;
}

ops! {
    copy = ik_copy(out: &ViewMut, x: &View);
    fill = ik_fill(out: &ViewMut, value: &View);
    reshape = ik_reshape(out: &ViewMut, x: &View, order: Order);
    extract_diagonal = ik_extract_diagonal(out: &ViewMut, x: &View, axis_a: i32, axis_b: i32);
    embed_diagonal = ik_embed_diagonal(out: &ViewMut, x: &View, axis: i32, new_axis: i32);
    tril = ik_tril(out: &ViewMut, x: &View, row_axis: i32, column_axis: i32, k: i64);
    triu = ik_triu(out: &ViewMut, x: &View, row_axis: i32, column_axis: i32, k: i64);
    gather = ik_gather(out: &ViewMut, x: &View, index: &View, axis: i32, flags: IndexFlags);
    scatter = ik_scatter(out: &ViewMut, updates: &View, index: &View, axis: i32, flags: IndexFlags);
    scatter_add = ik_scatter_add(
        out: &ViewMut, updates: &View, index: &View, axis: i32, flags: IndexFlags
    );
    index_select = ik_index_select(
        out: &ViewMut, x: &View, index: &View, axis: i32, flags: IndexFlags
    );
    index_add = ik_index_add(
        out: &ViewMut, updates: &View, index: &View, axis: i32, flags: IndexFlags
    );
}

shapes! {
    extract_diagonal_shape = ik_extract_diagonal_shape(x: &View, axis_a: i32, axis_b: i32);
    embed_diagonal_shape = ik_embed_diagonal_shape(x: &View, axis: i32, new_axis: i32);
    index_select_shape = ik_index_select_shape(x: &View, index: &View, axis: i32);
}

impl Context {
    /// `ik_concatenate`
    pub fn concatenate(&self, out: &ViewMut, inputs: &[View], axis: i32) -> Result {
        let (count, list) = (length(inputs), inputs.hold());
        op!(self, [out, inputs], ik_concatenate(&out.tensor(), count, list.as_ptr(), axis))
    }

    /// `ik_slice_update`
    pub fn slice_update(&self, out: &ViewMut, update: &View, slices: &[Slice]) -> Result {
        let (count, slices) = (length(slices), slices.as_ptr());
        op!(self, [out, update], ik_slice_update(&out.tensor(), &update.tensor(), count, slices))
    }

    /// `ik_transpose`
    pub fn transpose(&self, out: &ViewMut, x: &View, axes: &[i32]) -> Result {
        let (naxes, axes) = (length(axes), axes.as_ptr());
        op!(self, [out, x], ik_transpose(&out.tensor(), &x.tensor(), naxes, axes))
    }

    /// `ik_broadcast_in_dim`
    pub fn broadcast_in_dim(&self, out: &ViewMut, x: &View, axes: &[i32]) -> Result {
        let (naxes, axes) = (length(axes), axes.as_ptr());
        op!(self, [out, x], ik_broadcast_in_dim(&out.tensor(), &x.tensor(), naxes, axes))
    }
}

/// `ik_concatenate_shape`
pub fn concatenate_shape(inputs: &[View], axis: i32) -> Result<Vec<usize>> {
    let (count, inputs) = (length(inputs), inputs.hold());
    shape_from(|out| call!(ik_concatenate_shape(out, count, inputs.as_ptr(), axis)))
}
