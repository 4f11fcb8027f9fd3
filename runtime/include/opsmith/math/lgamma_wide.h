/* lgamma where its terms cancel: the C library's, in a wider type. */
#ifndef OPSMITH_MATH_LGAMMA_WIDE_H
#define OPSMITH_MATH_LGAMMA_WIDE_H

#include "opsmith/base.h"

/* These forms write no global sign. Strict C11 does not declare them. */
double lgamma_r(double x, int *sign);
long double lgammal_r(long double x, int *sign);

OPSMITH_INLINE float opsmith_lgamma_wide32(float x) { return (float)lgamma_r(x, &(int){0}); }
OPSMITH_INLINE double opsmith_lgamma_wide64(double x) { return (double)lgammal_r(x, &(int){0}); }

#endif
