/* Settings given as text: ISA names and environment variables. */
#ifndef IK_DISPATCH_SETTINGS_H
#define IK_DISPATCH_SETTINGS_H

#include <isokern/context.h>

/* Each fails with a message that starts with the variable's name. */
ik_status ik_options_from_environment(ik_context_options *options);
ik_status ik_switch_from_environment(bool *on, const char *variable);

#endif
