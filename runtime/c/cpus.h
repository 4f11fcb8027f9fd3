/* How many CPUs this process can keep busy. */
#ifndef OPSMITH_CPUS_H
#define OPSMITH_CPUS_H

#include "opsmith/abi.h"

/* Those that it may run on, but no more than its cgroups' quota of time, rounded up. At least 1.
 * `root` is put before the paths of /proc and /sys; it is "" except in tests. */
int64_t opsmith_usable_cpus(const char *root);

#endif
