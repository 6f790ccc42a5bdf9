/* The catalogue's numbers for the reductions that have functions of their own. */
#ifndef IK_OPS_REDUCE_CATALOGUE_H
#define IK_OPS_REDUCE_CATALOGUE_H

enum { IK_OP_VARIANCE = 41, IK_OP_VECTOR_NORM };

#endif
