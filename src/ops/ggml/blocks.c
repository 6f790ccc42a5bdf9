#include "ops/ggml/blocks.h"

#include "core/kernels/table.h"
#include "drivers/index_check.h"
#include "drivers/sequence.h"
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define LISTED(name) " " #name
#define FORMAT_NAMES IK_GGML_FORMATS(LISTED)

/* Slot 0 is empty. */
static const ik_ggml_traits *traits_of(ik_ggml_format format) {
    return &ik_ggml_formats[(uint32_t)format < IK_GGML_SLOTS ? format : 0];
}

const char *ik_ggml_format_name(ik_ggml_format format) { return traits_of(format)->name; }
int64_t ik_ggml_block_length(ik_ggml_format format) { return traits_of(format)->length; }
int64_t ik_ggml_block_bytes(ik_ggml_format format) { return traits_of(format)->bytes; }

ik_status ik_ggml_format_from_name(ik_ggml_format *out, const char *name) {
    IK_TRY(ik_check_pointer(__func__, out, "out"));
    IK_TRY(ik_check_pointer(__func__, name, "name"));
    for (int32_t i = 0; i < IK_GGML_SLOTS; i++) {
        if (ik_ggml_formats[i].name && strcasecmp(ik_ggml_formats[i].name, name) == 0) {
            *out = (ik_ggml_format)i;
            return IK_OK;
        }
    }
    return IK_FAIL(__func__, IK_INVALID_ARGUMENT,
                   "unknown format \"%.40s\"; the formats are" FORMAT_NAMES, name);
}

ik_status ik_find_ggml_format(const char *function, const ik_ggml_traits **traits,
                              ik_ggml_format format) {
    *traits = traits_of(format);
    if (!(*traits)->name)
        return IK_FAIL(function, IK_UNSUPPORTED, "unknown format %d; the formats are" FORMAT_NAMES,
                       (int)format);
    return IK_OK;
}

/* The view's shape, with `to` elements for every `from` of its rows. */
static ik_status rescale_rows(const char *function, ik_shape *shape, const ik_view *view,
                              const ik_ggml_traits *format, bool from_bytes) {
    const int32_t from = from_bytes ? format->bytes : format->length,
                  to = from_bytes ? format->length : format->bytes;
    if (view->ndim == 0)
        return IK_FAIL(function, IK_INVALID_SHAPE, "%s has rank 0, but needs an axis", view->name);
    const int64_t row = view->shape[view->ndim - 1];
    if (row % from)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "%s is %s, but a row of %s is a whole number of blocks of %d %s", view->name,
                       ik_shape_text(view).text, format->name, from,
                       from_bytes ? "bytes" : "weights");
    shape->ndim = view->ndim;
    memcpy(shape->extents, view->shape, view->ndim * sizeof *view->shape);
    if (__builtin_mul_overflow(row / from, to, &shape->extents[view->ndim - 1]))
        return IK_FAIL(function, IK_INVALID_SHAPE, "the rows of %s are too long: %s", view->name,
                       ik_shape_text(view).text);
    return IK_OK;
}

ik_status ik_shape_of_blocks(const char *function, ik_shape *blocks, const ik_view *weights,
                             const ik_ggml_traits *format) {
    return rescale_rows(function, blocks, weights, format, false);
}

ik_status ik_shape_of_weights(const char *function, ik_shape *weights, const ik_view *blocks,
                              const ik_ggml_traits *format) {
    IK_TRY(ik_check_dtype(function, blocks, IK_U8));
    return rescale_rows(function, weights, blocks, format, true);
}

ik_status ik_check_block_matrix(const char *function, const ik_view *blocks) {
    if (blocks->ndim != 2)
        return IK_FAIL(function, IK_INVALID_SHAPE,
                       "blocks is %s but must be a matrix, [n, row bytes]",
                       ik_shape_text(blocks).text);
    return IK_OK;
}

ik_status ik_shape_of_picked(const char *function, ik_shape *shape, const ik_tensor *rows) {
    ik_view index;
    IK_TRY(ik_view_shape(function, &index, rows, "rows"));
    if (!ik_dtype_in(index.dtype, IK_INTEGERS))
        return IK_FAIL(function, IK_INVALID_DTYPE, "rows is %s but must hold integers",
                       ik_dtype_name(index.dtype));
    if (index.ndim == IK_MAX_NDIM)
        return IK_FAIL(function, IK_INVALID_SHAPE, "rows has rank %d, which leaves no axis to add",
                       index.ndim);
    shape->extents[index.ndim] = shape->extents[1];
    memcpy(shape->extents, index.shape, index.ndim * sizeof *index.shape);
    shape->ndim = index.ndim + 1;
    return IK_OK;
}

ik_status ik_read_picked(ik_call *call, int64_t **positions, const ik_tensor *rows,
                         int64_t extent) {
    ik_view index;
    ik_sequence indices;
    IK_TRY(ik_view_input(call->name, &index, rows, "rows"));
    if (index.count == 0)
        return IK_OK;
    ik_index_findings found;
    ik_scan_indices(call->ctx, &found, &index, extent, 0);
    if (!found.valid)
        return IK_FAIL(call->name, IK_INVALID_INDEX, "rows%s, but there are %" PRId64 " rows",
                       found.fault.text, extent);
    IK_TRY(ik_scratch(call, positions, index.count, sizeof **positions));
    ik_resolve_kernel *resolve = IK_KERNEL(call->ctx, indexing.index[index.dtype].resolve);
    ik_sequence_of(&indices, call->ctx, &index, IK_IN_ROW_MAJOR_ORDER);
    for (int64_t i = 0; i < index.count; i += IK_INDEX_TILE) {
        int64_t staged[IK_INDEX_TILE];
        const int64_t n = ik_min(IK_INDEX_TILE, index.count - i);
        resolve(*positions + i, ik_sequence_fetch(&indices, i, n, staged), n, extent, 0);
    }
    return IK_OK;
}
