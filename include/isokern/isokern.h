/* isokern: CPU tensor kernels that return the same bits on every CPU, thread count and layout.
 *
 * Rules that hold for every op:
 * - Arguments come in the order context, output, inputs, parameters. A NULL context is the
 *   process default.
 * - The caller owns all memory. Outputs may be uninitialised and strided.
 * - Nothing is promoted: operands share a dtype unless the op says otherwise.
 * - Negative axes count from the end. Unknown flags are errors.
 * - An output may be exactly an input. With any other overlap, the result is as if the inputs had
 *   been read first. An output that overlaps itself is an error.
 * - A call that fails has written nothing, and ik_last_error() says why. */
#ifndef ISOKERN_ISOKERN_H
#define ISOKERN_ISOKERN_H

#include <isokern/attention.h>
#include <isokern/cast.h>
#include <isokern/context.h>
#include <isokern/conv.h>
#include <isokern/elementwise.h>
#include <isokern/formula.h>
#include <isokern/ggml.h>
#include <isokern/indexing.h>
#include <isokern/layer.h>
#include <isokern/layout.h>
#include <isokern/matmul.h>
#include <isokern/memory.h>
#include <isokern/normalize.h>
#include <isokern/pool.h>
#include <isokern/quantize.h>
#include <isokern/random.h>
#include <isokern/reduce.h>
#include <isokern/rotary.h>
#include <isokern/sort.h>
#include <isokern/status.h>
#include <isokern/tensor.h>
#include <isokern/version.h>

#endif
