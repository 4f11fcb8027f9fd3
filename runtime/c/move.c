/* Strided copies that keep the bits: gathers, scatters, fills and transposes.
 *
 * The inline functions are expanded for each item size and for common strides, which turns their
 * memcpy into plain loads and stores of any alignment, and lets the loops vectorise. */
#include <string.h>

#include "opsmith/vector/bytes.h"
#include "transfer.h"

#define EXPANDED static inline __attribute__((always_inline))
#define PREFETCH_ITEMS 256
#define TILE_SIDE 64
#define SHORT_LINE 8 /* below this, it is faster to run along the next dimension */

typedef uint8_t vector __attribute__((vector_size(16)));
typedef uint16_t by2 __attribute__((vector_size(16)));
typedef uint32_t by4 __attribute__((vector_size(16)));
typedef uint64_t by8 __attribute__((vector_size(16)));

#define SHUFFLE(type, a, b, ...) (vector) OPSMITH_SHUFFLE(type, (type)a, (type)b, __VA_ARGS__)

/* Alternates the items of `a` and `b`, across two vectors. */
EXPANDED void interleave(size_t size, vector a, vector b, vector *pair) {
    if (size == 1) {
        pair[0] = SHUFFLE(vector, a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        pair[1] =
            SHUFFLE(vector, a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    } else if (size == 2) {
        pair[0] = SHUFFLE(by2, a, b, 0, 8, 1, 9, 2, 10, 3, 11);
        pair[1] = SHUFFLE(by2, a, b, 4, 12, 5, 13, 6, 14, 7, 15);
    } else if (size == 4) {
        pair[0] = SHUFFLE(by4, a, b, 0, 4, 1, 5);
        pair[1] = SHUFFLE(by4, a, b, 2, 6, 3, 7);
    } else {
        pair[0] = SHUFFLE(by8, a, b, 0, 2);
        pair[1] = SHUFFLE(by8, a, b, 1, 3);
    }
}

/* Transposes a square whose lines are one vector each, by log2(side) perfect shuffles. */
EXPANDED void transpose_square(size_t size, char *to, int64_t to_pitch, const char *from,
                               int64_t from_pitch) {
    const int side = (int)(sizeof(vector) / size);
    vector lines[16], mixed[16];
#pragma GCC unroll 16
    for (int i = 0; i < side; i++) memcpy(&lines[i], from + i * from_pitch, sizeof(vector));
#pragma GCC unroll 4
    for (int round = 0; round < __builtin_ctz((unsigned)side); round++) {
#pragma GCC unroll 8
        for (int i = 0; i < side / 2; i++) {
            interleave(size, lines[i], lines[side / 2 + i], &mixed[2 * i]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < side; i++) lines[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < side; i++) memcpy(to + i * to_pitch, &lines[i], sizeof(vector));
}

EXPANDED void fill(size_t size, char *restrict to, const char *restrict item, int64_t count) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) memcpy(to + i * (int64_t)size, item, size);
}

EXPANDED void step_along(size_t size, int64_t count, char *restrict to, int64_t to_stride,
                         const char *restrict from, int64_t from_stride) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) memcpy(to + i * to_stride, from + i * from_stride, size);
}

EXPANDED uint64_t load(size_t size, const char *from) {
    uint64_t item = 0;
    memcpy(&item, from, size);
    return item;
}

/* A CPU loads more often than it stores, so wide items are stored a vector at a time. */
EXPANDED void gather_vector(size_t size, char *restrict to, const char *restrict from,
                            int64_t stride) {
    vector items;
    if (size == 8) {
        items = (vector)(by8){load(8, from), load(8, from + stride)};
    } else if (size == 4 && stride == 8) {
        vector low, high; /* the second starts early, so as not to read past the last item */
        memcpy(&low, from, sizeof low);
        memcpy(&high, from + 12, sizeof high);
        items = SHUFFLE(by4, low, high, 0, 2, 5, 7);
    } else {
        items = (vector)(by4){load(4, from), load(4, from + stride), load(4, from + 2 * stride),
                              load(4, from + 3 * stride)};
    }
    memcpy(to, &items, sizeof items);
}

/* Gathering reads one stream at a time, which leaves memory idle unless it asks far ahead. */
EXPANDED void gather(size_t size, int64_t count, char *restrict to, const char *restrict from,
                     int64_t stride) {
    const int64_t item = (int64_t)size, side = (int64_t)sizeof(vector) / item;
    int64_t i = 0;
    for (; (size == 4 || size == 8) && i + 2 * side <= count; i += 2 * side) {
        __builtin_prefetch(
            (const void *)((uintptr_t)from + (uintptr_t)((i + PREFETCH_ITEMS) * stride)));
        gather_vector(size, to + i * item, from + i * stride, stride);
        gather_vector(size, to + (i + side) * item, from + (i + side) * stride, stride);
    }
    step_along(size, count - i, to + i * item, item, from + i * stride, stride);
}

EXPANDED void move_line(size_t size, opsmith_span line, char *to, const char *from) {
    const int64_t item = (int64_t)size, count = line.length;
    if (line.to != item) step_along(size, count, to, line.to, from, line.from);
    else if (line.from == item) memcpy(to, from, (size_t)count * size);
    else if (line.from == 0) fill(size, to, from, count);
    else if (line.from == -item) step_along(size, count, to, item, from, -item);
    else if (line.from == 2 * item) gather(size, count, to, from, 2 * item);
    else gather(size, count, to, from, line.from);
}

EXPANDED void move_lines(size_t size, opsmith_span line, opsmith_span next, char *to,
                         const char *from) {
    for (int64_t j = 0; j < next.length; j++) {
        move_line(size, line, to + j * next.to, from + j * next.from);
    }
}

typedef void (*plane_mover)(opsmith_span line, opsmith_span next, char *to, const char *from);

/* `line` is contiguous in `to` and `next` in `from`. Both are at least a vector long, so a square
 * that would stick out is moved back over its neighbour. */
EXPANDED void move_squares(size_t size, opsmith_span line, opsmith_span next, char *to,
                           const char *from) {
    const int64_t item = (int64_t)size, side = (int64_t)sizeof(vector) / item;
    /* Finishing each cache line of `to` at once matters when the pitches are powers of two, for
     * the lines then evict one another. */
    const int64_t strip = OPSMITH_CACHE_LINE / item;
    for (int64_t first = 0; first < line.length; first += strip) {
        const int64_t end = opsmith_least(first + strip, line.length);
        for (int64_t across = 0; across < next.length; across += side) {
            const int64_t j = opsmith_least(across, next.length - side);
            for (int64_t along = first; along < end; along += side) {
                const int64_t i = opsmith_least(along, line.length - side);
                transpose_square(size, to + i * item + j * next.to, next.to,
                                 from + i * line.from + j * item, line.from);
            }
        }
    }
}

typedef struct movers {
    plane_mover lines, squares;
} movers;

#define DEFINE_MOVERS(size)                                                                        \
    static void lines_##size(opsmith_span line, opsmith_span next, char *to, const char *from) {   \
        move_lines(size, line, next, to, from);                                                    \
    }                                                                                              \
    static void squares_##size(opsmith_span line, opsmith_span next, char *to, const char *from) { \
        move_squares(size, line, next, to, from);                                                  \
    }

DEFINE_MOVERS(1)
DEFINE_MOVERS(2)
DEFINE_MOVERS(4)
DEFINE_MOVERS(8)
DEFINE_MOVERS(16)

static const movers *movers_for(int64_t itemsize) {
    static const movers by_size[] = {{lines_1, squares_1},
                                     {lines_2, squares_2},
                                     {lines_4, squares_4},
                                     {lines_8, squares_8},
                                     {lines_16, squares_16}};
    return &by_size[__builtin_ctzll((unsigned long long)itemsize)];
}

void opsmith_fill(char *to, const char *item, int64_t itemsize, int64_t count) {
    movers_for(itemsize)->lines((opsmith_span){count, itemsize, 0}, (opsmith_span){1, 0, 0}, to,
                                item);
}

static void move_tile(int64_t itemsize, opsmith_span line, opsmith_span next, char *to,
                      const char *from) {
    const movers *move = movers_for(itemsize);
    const bool square = line.to == itemsize && next.from == itemsize &&
                        opsmith_least(line.length, next.length) * itemsize >= (int)sizeof(vector);
    if (square) move->squares(line, next, to, from);
    else if (line.length < next.length) move->lines(next, line, to, from);
    else move->lines(line, next, to, from);
}

/* Tiles stay in cache while each of their cache lines is used in full, on both sides. */
static void move_tiles(int64_t itemsize, opsmith_span line, opsmith_span next, char *to,
                       const char *from) {
    const int64_t side = TILE_SIDE, area = side * side;
    const int64_t width = next.length < side ? area / next.length : side;
    const int64_t height = line.length < side ? area / line.length : side;
    for (int64_t j = 0; j < next.length; j += height) {
        for (int64_t i = 0; i < line.length; i += width) {
            const opsmith_span along = {opsmith_least(width, line.length - i), line.to, line.from};
            const opsmith_span down = {opsmith_least(height, next.length - j), next.to, next.from};
            move_tile(itemsize, along, down, to + i * line.to + j * next.to,
                      from + i * line.from + j * next.from);
        }
    }
}

/* Moves dimensions 0 and `partner` as a plane, for each index of the others below `end`. */
static void move_planes(const opsmith_box *box, int32_t end, int32_t partner, bool tiled,
                        int64_t itemsize, char *to, const char *from) {
    const int32_t d = end - 1 == partner ? end - 2 : end - 1;
    if (d > 0) {
        const opsmith_span outer = box->dims[d];
        for (int64_t i = 0; i < outer.length; i++) {
            move_planes(box, d, partner, tiled, itemsize, to + i * outer.to, from + i * outer.from);
        }
    } else if (tiled) {
        move_tiles(itemsize, box->dims[0], box->dims[partner], to, from);
    } else {
        movers_for(itemsize)->lines(box->dims[0], box->dims[partner], to, from);
    }
}

void opsmith_move(const opsmith_box *box, int64_t itemsize, char *to, const char *from) {
    if (box->ndim == 1) {
        movers_for(itemsize)->lines(box->dims[0], (opsmith_span){1, 0, 0}, to, from);
        return;
    }
    const int32_t source_dim = opsmith_box_source_dim(box);
    const bool tiled = source_dim || box->dims[0].length < SHORT_LINE;
    move_planes(box, box->ndim, source_dim ? source_dim : 1, tiled, itemsize, to, from);
}
