/* The driver of the categorical draw. */
#ifndef IK_OPS_RANDOM_CATEGORICAL_H
#define IK_OPS_RANDOM_CATEGORICAL_H

#include "core/view.h"

/* `logits` has out's shape and one more axis, and `keys` has it and then 2. None is empty. */
ik_status ik_draw_categories(ik_call *call, const ik_view *out, ik_view *keys, ik_view *logits);

#endif
