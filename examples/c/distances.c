/* Distances between three airports, from the C that `opsmith export` writes:
 *
 *     opsmith export examples/geo.yaml -o geo && make -C geo
 *     cc -Igeo examples/c/distances.c geo/libgeo.a -lm -pthread -o distances && ./distances
 *
 * Seventeen digits show every bit, and they are the bits that Python gets on the same CPU. */
#include <stdio.h>

#include "geo.h"

enum { COUNT = 3 };

/* London Heathrow, New York JFK and Singapore Changi, in radians. */
static double latitudes[COUNT] = {0.89833, 0.70930, 0.02357};
static double longitudes[COUNT] = {-0.00806, -1.28768, 1.81504};
static const double earth_radius = 6371.0;

/* The flat function needs no runtime: here, from each airport to the next. */
static int print_legs(void) {
    double legs[COUNT - 1];
    if (geo_haversine_float64(COUNT - 1, latitudes, longitudes, latitudes + 1, longitudes + 1,
                              earth_radius, legs)) {
        fprintf(stderr, "%s\n", geo_opsmith_error());
        return 1;
    }
    for (int i = 0; i < COUNT - 1; i++) printf("%.17g\n", legs[i]);
    return 0;
}

/* A tensor on our own memory, which it doesn't free. */
static opsmith_status wrap(double *values, int64_t rows, int64_t columns, opsmith_tensor **result) {
    const int64_t shape[] = {rows, columns};
    const opsmith_array array = {values, shape, NULL, 2, OPSMITH_FLOAT64, true};
    return opsmith_tensor_wrap(&array, NULL, NULL, result);
}

/* The function on tensors broadcasts a column against a row, to give every pair. */
static int print_all_pairs(void) {
    opsmith_tensor *lat1 = NULL, *lon1 = NULL, *lat2 = NULL, *lon2 = NULL, *table = NULL;
    const int failed = wrap(latitudes, COUNT, 1, &lat1) || wrap(longitudes, COUNT, 1, &lon1) ||
                       wrap(latitudes, 1, COUNT, &lat2) || wrap(longitudes, 1, COUNT, &lon2) ||
                       geo_haversine_tensor(lat1, lon1, lat2, lon2, earth_radius, &table);
    if (failed) {
        fprintf(stderr, "%s\n", opsmith_last_error());
    } else {
        const opsmith_array *array = opsmith_tensor_array(table);
        for (int i = 0; i < COUNT; i++) {
            for (int j = 0; j < COUNT; j++) {
                const char *element = array->data;
                element += i * array->strides[0] + j * array->strides[1];
                printf("%.17g%c", *(const double *)element, j + 1 < COUNT ? ' ' : '\n');
            }
        }
    }
    opsmith_tensor *const all[] = {lat1, lon1, lat2, lon2, table};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) opsmith_tensor_release(all[i]);
    return failed;
}

int main(void) { return print_legs() || print_all_pairs(); }
