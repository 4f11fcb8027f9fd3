/* Copies between rows and a tile, which holds element i of row j at tile[i * width + j].
 *
 * A square of elements is transposed in registers. Items of 1 and 2 bytes go through 32-bit lanes.
 * A tile must be followed by OPSMITH_TILE_SLACK spare bytes: if `width` is only half a vector,
 * whole vectors are moved all the same, in an order that lets each overwrite the last's excess. */
#ifndef OPSMITH_TRANSPOSE_H
#define OPSMITH_TRANSPOSE_H

#include "opsmith/vector.h"

#define OPSMITH_TILE_SLACK (OPSMITH_VECTOR_BYTES / 2)

typedef struct opsmith_tile opsmith_tile;

/* `count` rows, from 1 to `width`. Filling a tile repeats the last of them up to its width. */
typedef void (*opsmith_transposition)(const opsmith_tile *tile, char *rows, int64_t count);

struct opsmith_tile {
    void *elements;
    int64_t width, length;
    int64_t step; /* in bytes, from one row to the next */
    opsmith_transposition move;
};

/* The columns that are done first, so that the others start on a vector's boundary. Rows that lie
 * a power of two apart evict each other from the cache, so a line should be needed only once. */
OPSMITH_INLINE int64_t opsmith_head_length(const opsmith_tile *tile, const char *rows, int size) {
    if (tile->step % 1024 != 0 || size < 4) return 0;
    return opsmith_clamp_count(-(uintptr_t)rows % OPSMITH_VECTOR_BYTES / size, tile->length);
}

/* The CPU's prefetcher follows long rows, but not a square of short ones. For those, this is the
 * distance to the same place in a later tile. */
OPSMITH_INLINE int64_t opsmith_prefetch_distance(const opsmith_tile *tile, int size) {
    enum { LONG_ROW = 1024, AHEAD = 2048 };
    const int64_t nbytes = tile->length * size;
    if (nbytes >= LONG_ROW) return 0;
    const int64_t tiles = 1 + AHEAD / (tile->width * nbytes + 1);
    return (int64_t)((uint64_t)tile->step * (uint64_t)(tiles * tile->width));
}

OPSMITH_INLINE void opsmith_prefetch_at(const void *p, int64_t distance) {
    __builtin_prefetch((const void *)((uintptr_t)p + (uintptr_t)distance));
}

/* `most` is a constant bound on `columns`: all the lanes, or those of 16 bytes, which takes a
 * third of the shuffles. */
#define OPSMITH_DEFINE_SQUARES(size, item, V, LANES, memory)                                       \
    OPSMITH_INLINE void opsmith_fill_square##size(item *to, int64_t width, const char *row,        \
                                                  int64_t step, int64_t count, int64_t columns,    \
                                                  int most, int64_t ahead) {                       \
        V square[LANES];                                                                           \
        OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) {                                         \
            square[j] = load_first_##memory((const item *)row, columns);                           \
            opsmith_prefetch_at(row, ahead);                                                       \
            row += j + 1 < count ? step : 0;                                                       \
        }                                                                                          \
        OPSMITH_TRANSPOSE(square, V, LANES)                                                        \
        OPSMITH_UNROLLED for (int i = 0; i < most; i++) {                                          \
            if (i < columns) store_##memory(to + i * width, square[i]);                            \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    OPSMITH_INLINE void opsmith_drain_square##size(const item *from, int64_t width, char *row,     \
                                                   int64_t step, int64_t count, int64_t columns,   \
                                                   int most, int64_t ahead) {                      \
        enum { PIECE = LANES * 16 / OPSMITH_VECTOR_BYTES };                                        \
        V square[LANES];                                                                           \
        OPSMITH_UNROLLED for (int i = 0; i < most; i++) {                                          \
            square[i] = load_##memory(from);                                                       \
            from += i + 1 < columns ? width : 0;                                                   \
        }                                                                                          \
        OPSMITH_UNROLLED for (int stage = 0; stage < __builtin_ctz(LANES); stage++) {              \
            const int distance = 1 << stage < PIECE ? PIECE / 2 >> stage : 1 << stage;             \
            OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) {                                     \
                if (!(j & distance) || (j >= most && j >= 2 * distance)) continue;                 \
                V first = square[j - distance];                                                    \
                if (distance >= most) square[j] = first; /* only the low lanes will be stored */   \
                opsmith_exchange_##V(&first, &square[j], distance);                                \
                if (distance < most) square[j - distance] = first;                                 \
            }                                                                                      \
        }                                                                                          \
        OPSMITH_UNROLLED for (int j = 0; j < LANES; j++) {                                         \
            if (j >= count) continue;                                                              \
            opsmith_prefetch_at(row + j * step, ahead);                                            \
            store_first_##memory((item *)(row + j * step), square[j], columns);                    \
        }                                                                                          \
    }

#define OPSMITH_DEFINE_TRANSPOSITION(verb, size, item, LANES, end)                                 \
    OPSMITH_OUTLINE void opsmith_##verb##size(const opsmith_tile *tile, char *rows,                \
                                              int64_t count) {                                     \
        enum { PIECE = LANES * 16 / OPSMITH_VECTOR_BYTES };                                        \
        const int64_t width = tile->width, length = tile->length, step = tile->step;               \
        const int64_t head = opsmith_head_length(tile, rows, size);                                \
        const int64_t ahead = opsmith_prefetch_distance(tile, size);                               \
        for (int64_t j = 0; j < end; j += LANES) {                                                 \
            char *const first = rows + (j < count ? j : count - 1) * step;                         \
            const int64_t left = count - j;                                                        \
            for (int64_t i = 0, columns; i < length; i += columns) {                               \
                item *const place = (item *)tile->elements + i * width + j;                        \
                char *const row = first + i * size;                                                \
                columns = i < head ? head : length - i < LANES ? length - i : LANES;               \
                if (columns == LANES && left >= LANES) {                                           \
                    opsmith_##verb##_square##size(place, width, row, step, LANES, LANES, LANES,    \
                                                  ahead);                                          \
                } else if (columns <= PIECE && left >= LANES) {                                    \
                    opsmith_##verb##_square##size(place, width, row, step, LANES, columns, PIECE,  \
                                                  ahead);                                          \
                } else {                                                                           \
                    opsmith_##verb##_square##size(place, width, row, step, left, columns, LANES,   \
                                                  ahead);                                          \
                }                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

/* For whole tiles of rows of 2 to 4 elements with no gaps, such as points in space. */
#define OPSMITH_DEFINE_PACKED(size, item, V, LANES, length)                                        \
    OPSMITH_OUTLINE void opsmith_fill_packed##size##_##length(const opsmith_tile *tile,            \
                                                              char *rows, int64_t count) {         \
        item *const to = tile->elements;                                                           \
        const int64_t width = tile->width;                                                         \
        if (count < width) {                                                                       \
            opsmith_fill##size(tile, rows, count);                                                 \
            return;                                                                                \
        }                                                                                          \
        for (int64_t j = 0; j < width; j += LANES) {                                               \
            V parts[length];                                                                       \
            opsmith_prefetch((const item *)rows + j * length, sizeof parts);                       \
            OPSMITH_UNROLLED for (int i = 0; i < length; i++) {                                    \
                parts[i] = load_##V((const item *)rows + j * length + i * LANES);                  \
            }                                                                                      \
            opsmith_deinterleave_##V(parts, length);                                               \
            OPSMITH_UNROLLED for (int i = 0; i < length; i++) {                                    \
                store_##V(to + i * width + j, parts[i]);                                           \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    OPSMITH_OUTLINE void opsmith_drain_packed##size##_##length(const opsmith_tile *tile,           \
                                                               char *rows, int64_t count) {        \
        const item *const from = tile->elements;                                                   \
        const int64_t width = tile->width;                                                         \
        if (count < width) {                                                                       \
            opsmith_drain##size(tile, rows, count);                                                \
            return;                                                                                \
        }                                                                                          \
        for (int64_t j = 0; j < width; j += LANES) {                                               \
            V parts[length];                                                                       \
            OPSMITH_UNROLLED for (int i = 0; i < length; i++) {                                    \
                parts[i] = load_##V(from + i * width + j);                                         \
            }                                                                                      \
            opsmith_interleave_##V(parts, length);                                                 \
            OPSMITH_UNROLLED for (int i = 0; i < length; i++) {                                    \
                store_##V((item *)rows + j * length + i * LANES, parts[i]);                        \
            }                                                                                      \
        }                                                                                          \
    }

/* For rows of one element that are contiguous, and so are a tile already. */
#define OPSMITH_DEFINE_COPIES(size, item, LANES, memory)                                           \
    OPSMITH_OUTLINE void opsmith_fill_elements##size(const opsmith_tile *tile, char *rows,         \
                                                     int64_t count) {                              \
        item *const to = tile->elements;                                                           \
        const item *const from = (const item *)rows;                                               \
        const int64_t width = tile->width;                                                         \
        for (int64_t j = 0; j < count; j += LANES) {                                               \
            store_##memory(to + j, load_first_##memory(from + j, count - j));                      \
        }                                                                                          \
        for (int64_t j = count; j < width; j++) __builtin_memcpy(to + j, from + count - 1, size);  \
    }                                                                                              \
                                                                                                   \
    OPSMITH_OUTLINE void opsmith_drain_elements##size(const opsmith_tile *tile, char *rows,        \
                                                      int64_t count) {                             \
        const item *const from = tile->elements;                                                   \
        for (int64_t j = 0; j < count; j += LANES) {                                               \
            store_first_##memory((item *)rows + j, load_##memory(from + j), count - j);            \
        }                                                                                          \
    }

#define OPSMITH_DEFINE_MOVES(size, item, V, LANES, memory)                                         \
    OPSMITH_DEFINE_SQUARES(size, item, V, LANES, memory)                                           \
    OPSMITH_DEFINE_TRANSPOSITION(fill, size, item, LANES, width)                                   \
    OPSMITH_DEFINE_TRANSPOSITION(drain, size, item, LANES, count)                                  \
    OPSMITH_DEFINE_COPIES(size, item, LANES, memory)

OPSMITH_DEFINE_MOVES(1, uint8_t, u32xN, OPSMITH_LANES32, uint8_u32xN)
OPSMITH_DEFINE_MOVES(2, uint16_t, u32xN, OPSMITH_LANES32, uint16_u32xN)
OPSMITH_DEFINE_MOVES(4, uint32_t, u32xN, OPSMITH_LANES32, u32xN)
OPSMITH_DEFINE_MOVES(8, uint64_t, u64xN, OPSMITH_LANES64, u64xN)
OPSMITH_DEFINE_PACKED(4, uint32_t, u32xN, OPSMITH_LANES32, 2)
OPSMITH_DEFINE_PACKED(4, uint32_t, u32xN, OPSMITH_LANES32, 3)
OPSMITH_DEFINE_PACKED(4, uint32_t, u32xN, OPSMITH_LANES32, 4)
OPSMITH_DEFINE_PACKED(8, uint64_t, u64xN, OPSMITH_LANES64, 2)
OPSMITH_DEFINE_PACKED(8, uint64_t, u64xN, OPSMITH_LANES64, 3)
OPSMITH_DEFINE_PACKED(8, uint64_t, u64xN, OPSMITH_LANES64, 4)

#define OPSMITH_PAIR(name) {opsmith_drain##name, opsmith_fill##name}

OPSMITH_INLINE opsmith_transposition opsmith_choose_move(const opsmith_tile *tile, int itemsize,
                                                         bool fills) {
    /* By the length of rows that have no gaps, with 0 for any rows, and then by the item size. */
    static const opsmith_transposition moves[5][4][2] = {
        {OPSMITH_PAIR(1), OPSMITH_PAIR(2), OPSMITH_PAIR(4), OPSMITH_PAIR(8)},
        {OPSMITH_PAIR(_elements1), OPSMITH_PAIR(_elements2), OPSMITH_PAIR(_elements4),
         OPSMITH_PAIR(_elements8)},
        {OPSMITH_PAIR(1), OPSMITH_PAIR(2), OPSMITH_PAIR(_packed4_2), OPSMITH_PAIR(_packed8_2)},
        {OPSMITH_PAIR(1), OPSMITH_PAIR(2), OPSMITH_PAIR(_packed4_3), OPSMITH_PAIR(_packed8_3)},
        {OPSMITH_PAIR(1), OPSMITH_PAIR(2), OPSMITH_PAIR(_packed4_4), OPSMITH_PAIR(_packed8_4)},
    };
    const bool is_packed = tile->length <= 4 && tile->step == tile->length * itemsize &&
                           (tile->length == 1 || tile->width * itemsize >= OPSMITH_VECTOR_BYTES);
    return moves[is_packed ? tile->length : 0][__builtin_ctz(itemsize)][fills];
}

#endif
