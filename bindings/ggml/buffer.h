/* The backend's memory, and the weights that it has packed.
 *
 * A weight is packed when a product first takes it, and its pages then go back to the system. Any
 * other use first restores them, so ggml always sees the bytes that it stored. */
#ifndef IK_GGML_BACKEND_BUFFER_H
#define IK_GGML_BACKEND_BUFFER_H

#include "tensors.h"
#include <ggml-backend-impl.h>

extern const struct ggml_backend_buffer_type_i buffer_type_interface;

/* *matrices becomes a handle for each matrix of x, or NULL if x is read where it lies. */
ik_status find_packed(const ik_context *ctx, const node *x, ik_packed *const **matrices);

/* Before any other read of x, and any write. */
void expose_for_reading(const node *x);
void expose_for_writing(const node *x);

#endif
