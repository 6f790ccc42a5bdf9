/* Each compilation of a kernel file defines INSTALL_KERNELS, which puts its kernels in its
 * family's table. CMake supplies the pieces of the name, and the table's type from the folder. */
#ifndef IK_CORE_KERNELS_INSTALL_H
#define IK_CORE_KERNELS_INSTALL_H

#include "platform/base.h"

#ifdef INSTALLER
#define INSTALL_KERNELS IK_JOIN(INSTALLER, VARIANT)
struct FAMILY_KERNELS;
void INSTALL_KERNELS(struct FAMILY_KERNELS *table);
#endif

#endif
