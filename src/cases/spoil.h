/* Turns a valid case into a bad call, to check that the library refuses it cleanly. */
#ifndef IK_CASES_SPOIL_H
#define IK_CASES_SPOIL_H

#include "cases/compare.h"

/* Spoils one argument and makes the call. False, with a report, if a call that must be invalid
 * succeeded, or if a refused call wrote anything or left no message. */
bool ik_spoiled_call_is_clean(ik_fixture *fixture, const ik_context *ctx, const ik_case *c,
                              ik_rng *rng, ik_report *report);

#endif
