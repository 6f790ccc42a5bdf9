/* Shares a problem out between tasks, as smaller problems that each write a box of the output. */
#ifndef IK_ONEDNN_SPLIT_H
#define IK_ONEDNN_SPLIT_H

#include "onednn/problem.h"

/* Narrows a whole problem to one task's part. False if nothing is left for that task. */
bool ik_onednn_take_part(ik_onednn_part *part, int32_t task, int32_t tasks, double flops);

#endif
