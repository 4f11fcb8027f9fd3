/* Python's signal handlers. */
#ifndef OPSMITH_EXTENSION_SIGNALS_H
#define OPSMITH_EXTENSION_SIGNALS_H

#include "base.h"

/* Runs the handlers of pending signals, if it has not done so lately. True if one raised, with its
 * exception set. It is cheap, and works with or without the GIL. */
bool signal_handler_raised(void);

#endif
