/* The elements of a view as one numbered sequence, for a driver that works on stretches of it. */
#ifndef IK_DRIVERS_SEQUENCE_H
#define IK_DRIVERS_SEQUENCE_H

#include "drivers/loop.h"

typedef enum ik_sequence_order { IK_IN_ROW_MAJOR_ORDER, IK_IN_MEMORY_ORDER } ik_sequence_order;

typedef struct ik_sequence {
    const ik_context *ctx;
    char *data;
    ik_dtype dtype;
    ik_loop loop;
} ik_sequence;

/* The view must not be empty. */
void ik_sequence_of(ik_sequence *sequence, const ik_context *ctx, const ik_view *view,
                    ik_sequence_order order);

/* Where elements [first, first + n) lie if they are a dense run, else NULL. */
void *ik_sequence_run(const ik_sequence *sequence, int64_t first, int64_t n);

/* Those elements where they lie if they are a dense run, or else in the buffer. */
const void *ik_sequence_fetch(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer);

/* Copy those elements to or from a dense buffer. */
void ik_sequence_read(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer);
void ik_sequence_write(const ik_sequence *sequence, int64_t first, int64_t n, void *buffer);

#endif
