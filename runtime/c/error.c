/* The thread-local message that goes with a failing status. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "host.h"

static _Thread_local char message[2048];

const char *opsmith_last_error(void) { return message; }

opsmith_status opsmith_fail(opsmith_status status, const char *format, ...) {
    char text[sizeof message]; /* an argument may be the previous message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    strcpy(message, text);
    return status;
}

opsmith_status opsmith_fail_in(opsmith_status status, const char *name) {
    return opsmith_fail(status, "%s: %s", name, message);
}

opsmith_status opsmith_fail_kernel(opsmith_status status, const char *name,
                                   const opsmith_failure *failure) {
    const char *cause = failure->message ? failure->message : "out of memory";
    if (!failure->detail) return opsmith_fail(status, "%s: %s", name, cause);
    char detail[256];
    snprintf(detail, sizeof detail, failure->detail, failure->values[0], failure->values[1]);
    return opsmith_fail(status, "%s: %s: %s", name, cause, detail);
}

opsmith_text opsmith_shape_text(int32_t ndim, const int64_t *shape) {
    opsmith_text result = {"("};
    const size_t room = sizeof result.text - sizeof ", -9223372036854775808, ...)";
    size_t used = 1;
    int32_t d = 0;
    for (; d < ndim && used <= room; d++) {
        used += (size_t)sprintf(result.text + used, d ? ", %lld" : "%lld", (long long)shape[d]);
    }
    strcpy(result.text + used, d < ndim ? ", ...)" : ndim == 1 ? ",)" : ")");
    return result;
}
