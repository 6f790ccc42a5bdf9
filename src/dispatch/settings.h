/* Settings given as text: ISA names and environment variables. */
#ifndef IK_DISPATCH_SETTINGS_H
#define IK_DISPATCH_SETTINGS_H

#include <isokern/context.h>

/* Gives each option that is zero the value of its variable, if that is set. A failure's message
 * starts with the variable's name. */
ik_status ik_read_environment(ik_context_options *options, bool *verbose);

#endif
