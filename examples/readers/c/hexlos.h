/* hexlos.h: reads a built hexlos file, of version 1 or 2. C99 or C++11, with no dependencies.
 *
 *     hexlos los;
 *     if (hexlos_open(&los, "ridge.h5") == HEXLOS_OK) {
 *         int a = hexlos_id(&los, "12.07"), b = hexlos_id(&los, "15.09");
 *         if (hexlos_sees(&los, a, b) == HEXLOS_CLEAR) puts("clear");
 *         hexlos_close(&los);
 *     }
 *
 * Every error is a negative number, which hexlos_message describes. Any number of threads may
 * query one open file. Names that begin with hexlos_private_ may change. The layout of the file
 * is in docs/format.md.
 */
#ifndef HEXLOS_H
#define HEXLOS_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(_WIN32)
#define HEXLOS_HAS_OPEN 1
#include <windows.h>
#elif defined(__unix__) || defined(__APPLE__)
#define HEXLOS_HAS_OPEN 1
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

enum {
    HEXLOS_OK = 0,
    HEXLOS_BLOCKED = 0,
    HEXLOS_CLEAR = 1,

    HEXLOS_NO_SUCH_HEX = -1,
    HEXLOS_CANNOT_OPEN = -2,
    HEXLOS_NO_MEMORY = -3,
    HEXLOS_NOT_HEXLOS = -4,
    HEXLOS_TRUNCATED = -5,
    HEXLOS_NEWER = -6,
    HEXLOS_UNFINISHED = -7,
    HEXLOS_MOVED = -8,
    HEXLOS_DAMAGED = -9,
    HEXLOS_OWN_LABELS = -10, /* never returned; programs may still name it */
    HEXLOS_NO_SUCH_HEIGHT = -11,
    HEXLOS_LONG_LABEL = -12
};

enum { HEXLOS_LABEL_SIZE = 48 };

/* Up to this many 8x8 tiles, opening makes lookups faster with a table of 4 bytes for each pair of
 * tiles: 16 MiB at the most. Define it as 0, before the #include, to save that memory. */
#ifndef HEXLOS_TABLE_TILES
#define HEXLOS_TABLE_TILES 2048
#endif

typedef struct hexlos_private_name {
    const char *text;
    uint32_t id;
} hexlos_private_name;

typedef struct hexlos {
    uint32_t rows, cols;
    uint32_t size; /* rows * cols: ids run from 0 to size - 1 */
    uint32_t layers; /* how many unit heights are stored */
    uint16_t heights[8]; /* those heights, rising from 0 */

    /* The rest is private. */
    uint32_t across, down, tile_count, layout;
    uint64_t per_across; /* 2^32 / across, rounded up, so that no query divides */
    int32_t first_col, first_row;
    int rows_rise_up, own_labels;
    int packed; /* version 2 */
    const uint8_t *tiers, *words;
    const uint8_t *index; /* in version 2, the index is among the words */
    uint64_t word_count;
    uint32_t *spots; /* for each id: tile * 64 + place, or HEXLOS_PRIVATE_HOLE */
    uint32_t *table; /* for each pair of tiles: their block, at height 0. NULL on a large map */
    char *text; /* the map's own labels and second labels, each ending in a zero */
    const char **labels; /* for each id: its own label, or "". NULL if all are CC.RR */
    hexlos_private_name *names; /* sorted by text */
    size_t name_count;
    void *mapping;
    size_t mapping_size;
} hexlos;

#ifdef HEXLOS_HAS_OPEN
/* Maps the file into memory and checks it. Returns HEXLOS_OK or an error. The path is UTF-8. */
static inline int hexlos_open(hexlos *los, const char *path);
#endif

/* The same for a file that is already in memory. The bytes must last until hexlos_close. */
static inline int hexlos_from_bytes(hexlos *los, const void *bytes, size_t size);

/* Frees what opening took. Harmless after a failed open, or twice. */
static inline void hexlos_close(hexlos *los);

/* Returns 1 if the id is a hex, and 0 if it is a hole or off the map. */
static inline int hexlos_has(const hexlos *los, int id);

/* Returns the id at a column and a row, in the map's own numbers, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_id_at(const hexlos *los, int64_t col, int64_t row);

/* Returns the id of a label, in UTF-8 and as the map spells it, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_id(const hexlos *los, const char *label);

/* Writes the hex's label. Returns HEXLOS_OK or an error: HEXLOS_LONG_LABEL if it does not fit. */
static inline int hexlos_label(const hexlos *los, int id, char label[HEXLOS_LABEL_SIZE]);

/* Returns the hex's own label, of any length, which lasts until hexlos_close. Returns NULL if its
 * label is CC.RR, or there is no such hex. */
static inline const char *hexlos_own_label(const hexlos *los, int id);

/* Returns the number of steps between two hexes, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_distance(const hexlos *los, int a, int b);

/* Returns HEXLOS_CLEAR, HEXLOS_BLOCKED or an error. An error is not 0, so compare the result. */
static inline int hexlos_sees(const hexlos *los, int a, int b);

/* Sets each of los->size bytes to 1 if a sees that id, or else 0. Returns HEXLOS_OK or an error. */
static inline int hexlos_viewshed(const hexlos *los, int a, uint8_t *seen);

/* The same for what at least one of the units sees. */
static inline int hexlos_seen_by(const hexlos *los, const int *units, size_t count, uint8_t *seen);

/* Those three answer at height 0, and these at any of los->heights. Another height is the error
 * HEXLOS_NO_SUCH_HEIGHT. from_heights has one for each unit, or is NULL for 0. */
static inline int hexlos_sees_at_heights(const hexlos *los, int a, int b, int from_height,
                                         int to_height);
static inline int hexlos_viewshed_at_heights(const hexlos *los, int a, int from_height,
                                             int to_height, uint8_t *seen);
static inline int hexlos_seen_by_at_heights(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height, uint8_t *seen);

/* Describes an error. */
static inline const char *hexlos_message(int error);

/* ---- Bytes ---------------------------------------------------------------------------------- */

/* Right at any alignment and byte order; compilers make it one load. */
static inline uint32_t hexlos_private_u32(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t hexlos_private_u64(const uint8_t *at) {
    return hexlos_private_u32(at) | (uint64_t)hexlos_private_u32(at + 4) << 32;
}

/* Counts the set bits. Under plain -O2 the builtin is a library call, and MSVC's needs a newer CPU.
 * gcc and clang make this one instruction where their flags allow it. */
static inline uint32_t hexlos_private_count(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
}

/* Counts the set bits below bit n. */
static inline uint32_t hexlos_private_rank(uint64_t bits, uint32_t n) {
    return hexlos_private_count(bits & ((UINT64_C(1) << n) - 1));
}

static inline uint32_t hexlos_private_crc32(const uint8_t *bytes, uint64_t size) {
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t value = byte;
        for (int bit = 0; bit < 8; bit++) value = value >> 1 ^ (value & 1 ? 0xEDB88320u : 0);
        table[byte] = value;
    }
    for (uint64_t i = 0; i < size; i++) crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
    return ~crc;
}

/* ---- Tiles ---------------------------------------------------------------------------------- */

#define HEXLOS_PRIVATE_HOLE UINT32_MAX

/* The tiles that one tier has blocks with, and where its index begins. */
typedef struct hexlos_private_rectangle {
    uint64_t start;
    uint32_t top, left, height, width;
} hexlos_private_rectangle;

/* A tier is a tile at one of the stored heights. Layer 0 is the ground. */
static inline uint32_t hexlos_private_tier(const hexlos *los, uint32_t tile, uint32_t layer) {
    return tile * los->layers + layer;
}

static inline uint64_t hexlos_private_present(const hexlos *los, uint32_t tile) {
    return hexlos_private_u64(los->tiers + 32 * (size_t)hexlos_private_tier(los, tile, 0) + 24);
}

static inline uint64_t hexlos_private_word(const hexlos *los, uint64_t number) {
    return hexlos_private_u64(los->words + 8 * number);
}

static inline hexlos_private_rectangle hexlos_private_reach(const hexlos *los, uint32_t tier) {
    const uint8_t *record = los->tiers + 32 * (size_t)tier;
    hexlos_private_rectangle reach;
    reach.start = hexlos_private_u64(record);
    reach.top = hexlos_private_u32(record + 8);
    reach.left = hexlos_private_u32(record + 12);
    reach.height = hexlos_private_u32(record + 16);
    reach.width = hexlos_private_u32(record + 20);
    return reach;
}

/* ---- Version 1: plain blocks ---------------------------------------------------------------- */

/* The block number, not yet checked, from one tile to another. */
static inline uint32_t hexlos_private_plain_block(const hexlos *los, uint32_t from, uint32_t to) {
    hexlos_private_rectangle reach = hexlos_private_reach(los, from);
    uint32_t row = (uint32_t)(to * los->per_across >> 32);
    uint32_t dy = row - reach.top, dx = to - row * los->across - reach.left;

    /* Whether `to` is in the rectangle is hard to predict, so this masks instead of branching:
     * outside, it reads entry 0, and then takes block 0, which is all blocked. Inside, both
     * differences are below 0, and so have their top bit set. */
    uint64_t inside = 0 - ((((uint64_t)dy - reach.height) & ((uint64_t)dx - reach.width)) >> 63);
    uint64_t entry = (reach.start + (dy * reach.width + dx)) & inside;
    return hexlos_private_u32(los->index + 4 * entry) & (uint32_t)inside;
}

/* Sets *bits to what the hex at a spot sees in a tile. */
static inline int hexlos_private_plain_view(const hexlos *los, uint32_t from, uint32_t tile,
                                            uint64_t *bits) {
    uint64_t block = los->table ? los->table[from / 64 * (size_t)los->tile_count + tile]
                                : hexlos_private_plain_block(los, from / 64, tile);
    if (block >= los->word_count / 64) return HEXLOS_DAMAGED;
    *bits = hexlos_private_word(los, 64 * block + from % 64);
    return HEXLOS_OK;
}

/* ---- Version 2: packed blocks --------------------------------------------------------------- */

/* The words at which the two shared blocks begin, and the first word after them. */
enum { HEXLOS_PRIVATE_EMPTY = 0, HEXLOS_PRIVATE_FULL = 2, HEXLOS_PRIVATE_SHARED = 68 };

/* The word at which the block begins from a tier to a tile and layer that are not before it. Its
 * two masks lie within the words, since the index follows them. Damage gives word_count. */
static inline uint64_t hexlos_private_packed_block(const hexlos *los, uint32_t tier, uint32_t tile,
                                                   uint32_t layer) {
    hexlos_private_rectangle reach = hexlos_private_reach(los, tier);
    uint32_t row = (uint32_t)(tile * los->per_across >> 32);
    uint32_t dy = row - reach.top, dx = tile - row * los->across - reach.left;
    if (dy >= reach.height || dx >= reach.width) return HEXLOS_PRIVATE_EMPTY;

    uint32_t slot = (dy * reach.width + dx) * los->layers + layer;
    uint64_t group = hexlos_private_word(los, reach.start + slot / 32);
    if (!(group >> slot % 32 & 1)) return HEXLOS_PRIVATE_EMPTY;
    uint64_t half = 2 * reach.start + (group >> 32) + hexlos_private_rank(group, slot % 32);
    if (half / 2 >= los->word_count) return los->word_count;
    uint32_t entry = hexlos_private_u32(los->words + 4 * half);
    if (entry > reach.start) return los->word_count;
    return entry ? reach.start - entry : (uint64_t)HEXLOS_PRIVATE_FULL;
}

/* The same for two tiles at height 0, the lesser first. */
static inline uint64_t hexlos_private_ground_block(const hexlos *los, uint32_t from, uint32_t to) {
    if (los->table) return los->table[from * (size_t)los->tile_count + to];
    return hexlos_private_packed_block(los, hexlos_private_tier(los, from, 0), to, 0);
}

/* The same for any two tiers, the lesser first. */
static inline uint64_t hexlos_private_block(const hexlos *los, uint32_t from, uint32_t from_layer,
                                            uint32_t to, uint32_t to_layer) {
    if (from_layer == 0 && to_layer == 0) return hexlos_private_ground_block(los, from, to);
    uint32_t tier = hexlos_private_tier(los, from, from_layer);
    return hexlos_private_packed_block(los, tier, to, to_layer);
}

/* Whether the second tier is the lesser, and so stores the block of the two. */
static inline int hexlos_private_reversed(uint32_t from, uint32_t from_layer, uint32_t to,
                                          uint32_t to_layer) {
    return from == to ? from_layer > to_layer : from > to;
}

/* One bit of a block, or an error. */
static inline int hexlos_private_packed_bit(const hexlos *los, uint64_t block, uint32_t row,
                                            uint32_t col) {
    if (block >= los->word_count) return HEXLOS_DAMAGED;
    uint64_t rows = hexlos_private_word(los, block), cols = hexlos_private_word(los, block + 1);
    if (!(rows >> row & cols >> col & 1)) return HEXLOS_BLOCKED;
    uint32_t n = hexlos_private_rank(rows, row) * hexlos_private_count(cols) +
                 hexlos_private_rank(cols, col);
    if (block + 2 + n / 64 >= los->word_count) return HEXLOS_DAMAGED;
    return (int)(hexlos_private_word(los, block + 2 + n / 64) >> n % 64 & 1);
}

/* Sets *bits to what the hex at a spot sees in a tile: a row of the block if the hex's own tier
 * stores it, or else a column. */
static inline int hexlos_private_packed_view(const hexlos *los, uint32_t from, uint32_t from_layer,
                                             uint32_t tile, uint32_t to_layer, uint64_t *bits) {
    uint32_t place = from % 64;
    uint32_t column = (uint32_t)hexlos_private_reversed(from / 64, from_layer, tile, to_layer);
    uint64_t block = column ? hexlos_private_block(los, tile, to_layer, from / 64, from_layer)
                            : hexlos_private_block(los, from / 64, from_layer, tile, to_layer);
    *bits = block == HEXLOS_PRIVATE_FULL ? UINT64_MAX : 0;
    if (block == HEXLOS_PRIVATE_EMPTY || block == HEXLOS_PRIVATE_FULL) return HEXLOS_OK;
    if (block >= los->word_count) return HEXLOS_DAMAGED;
    uint64_t ours = hexlos_private_word(los, block + column);
    uint64_t theirs = hexlos_private_word(los, block + 1 - column);
    if (!(ours >> place & 1)) return HEXLOS_OK;

    uint32_t our_count = hexlos_private_count(ours), their_count = hexlos_private_count(theirs);
    if (block + 2 + (our_count * their_count + 63) / 64 > los->word_count) return HEXLOS_DAMAGED;
    uint32_t n = hexlos_private_rank(ours, place) * (column ? 1 : their_count);
    uint32_t step = column ? our_count : 1;
    uint64_t view = 0;
    for (; theirs; theirs &= theirs - 1, n += step) {
        uint64_t clear = hexlos_private_word(los, block + 2 + n / 64) >> n % 64 & 1;
        view |= (theirs & (0 - theirs)) * clear;
    }
    *bits = view;
    return HEXLOS_OK;
}

/* ---- JSON: as much as labels need ----------------------------------------------------------- */

/* What is left to read. Strings are written to `out`, and never take more bytes than they had. */
typedef struct hexlos_private_json {
    const uint8_t *at, *end;
    char *out;
} hexlos_private_json;

/* Skips blanks. Returns the next character, or -1 at the end. */
static inline int hexlos_private_peek(hexlos_private_json *json) {
    while (json->at < json->end && *json->at <= ' ') json->at++;
    return json->at < json->end ? *json->at : -1;
}

static inline int hexlos_private_take(hexlos_private_json *json, int character) {
    if (hexlos_private_peek(json) != character) return 0;
    json->at++;
    return 1;
}

/* Reads what follows a backslash. Returns a UTF-16 unit, or -1. */
static inline int32_t hexlos_private_escape(hexlos_private_json *json) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (json->at == json->end) return -1;
    const char *letter = (const char *)memchr(letters, *json->at, sizeof letters - 1);
    if (*json->at++ != 'u') return letter ? meanings[letter - letters] : -1;
    char digits[5] = {0};
    if (json->end - json->at < 4) return -1;
    memcpy(digits, json->at, 4);
    json->at += 4;
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

/* Writes UTF-8. U+0000 takes two bytes, so that it does not end the string. */
static inline char *hexlos_private_utf8(char *out, int32_t code) {
    int more = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80 || code == 0 ? 1 : 0;
    *out++ = (char)(more ? (0xFF80 >> more & 0xFF) | code >> 6 * more : code);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 63));
    return out;
}

/* Reads a string. Returns its text, or NULL. */
static inline char *hexlos_private_string(hexlos_private_json *json) {
    char *text = json->out;
    if (!hexlos_private_take(json, '"')) return NULL;
    for (int32_t last = 0, code; json->at < json->end; last = code) {
        code = *json->at++;
        if (code == '"') {
            *json->out++ = '\0';
            return text;
        }
        if (code < ' ' || code > 127) return NULL;
        if (code == '\\' && (code = hexlos_private_escape(json)) < 0) return NULL;
        if (last >> 10 == 0xD800 >> 10 && code >> 10 == 0xDC00 >> 10) { /* a surrogate pair */
            json->out -= 3;
            code = 0x10000 + ((last & 1023) << 10) + (code & 1023);
        }
        json->out = hexlos_private_utf8(json->out, code);
    }
    return NULL;
}

/* Moves to the value of a key of the outermost object. Returns 0 if there is none. */
static inline int hexlos_private_seek(hexlos_private_json *json, const char *key) {
    int64_t depth = 0;
    for (int next; (next = hexlos_private_peek(json)) >= 0;) {
        if (next != '"') {
            depth += (next == '{' || next == '[') - (next == '}' || next == ']');
            json->at++;
            continue;
        }
        const char *text = hexlos_private_string(json);
        if (!text) return 0;
        if (depth == 1 && strcmp(text, key) == 0 && hexlos_private_take(json, ':')) return 1;
    }
    return 0;
}

/* Reads a whole number. Returns `limit` if there is none below that. */
static inline uint32_t hexlos_private_whole(hexlos_private_json *json, uint32_t limit) {
    uint32_t number = 0;
    int first = hexlos_private_peek(json);
    if (first < '0' || first > '9') return limit;
    while (json->at < json->end && *json->at >= '0' && *json->at <= '9') {
        number = 10 * number + (uint32_t)(*json->at++ - '0');
        if (number >= limit) return limit;
    }
    return number;
}

/* ---- Opening -------------------------------------------------------------------------------- */

static inline int hexlos_private_heights_rise(const uint8_t *file, uint32_t layers) {
    if (layers < 1 || layers > 8 || file[80] || file[81]) return 0;
    for (uint32_t layer = 1; layer < layers; layer++) {
        uint32_t pair = hexlos_private_u32(file + 78 + 2 * layer); /* the last height, and this */
        if (pair >> 16 <= (pair & 0xFFFF)) return 0;
    }
    return 1;
}

static inline int hexlos_private_read_header(hexlos *los, const uint8_t *file, size_t size) {
    if (size < 8 || memcmp(file, "\x89HEXLOS\n", 8) != 0) return HEXLOS_NOT_HEXLOS;
    if (size < 4096) return HEXLOS_TRUNCATED;
    uint32_t version = hexlos_private_u32(file + 8), entries = hexlos_private_u32(file + 72);
    uint64_t length = hexlos_private_u64(file + 32);
    if (version < 1 || version > 2) return version ? HEXLOS_NEWER : HEXLOS_DAMAGED;
    if (length == 0) return HEXLOS_UNFINISHED;
    if (hexlos_private_crc32(file + 16, 4080) != hexlos_private_u32(file + 12)) {
        return HEXLOS_DAMAGED;
    }
    los->packed = version == 2;
    los->layers = los->packed ? hexlos_private_u32(file + 68) : 1;
    if (los->packed && hexlos_private_u32(file + 96) != 0) return HEXLOS_NEWER;
    if (los->packed && !hexlos_private_heights_rise(file, los->layers)) return HEXLOS_DAMAGED;
    los->rows = hexlos_private_u32(file + 40);
    los->cols = hexlos_private_u32(file + 44);
    if (los->rows < 1 || los->rows > 4096 || los->cols < 1 || los->cols > 4096) {
        return HEXLOS_DAMAGED;
    }
    los->layout = hexlos_private_u32(file + 48);
    if (los->layout > 3 || entries < (los->packed ? 3u : 4u) || entries > 62) return HEXLOS_DAMAGED;
    if (size < length) return HEXLOS_TRUNCATED;

    for (uint32_t layer = 1; layer < los->layers; layer++) {
        los->heights[layer] = (uint16_t)hexlos_private_u32(file + 80 + 2 * layer);
    }
    los->size = los->rows * los->cols;
    los->across = (los->cols + 7) / 8;
    los->down = (los->rows + 7) / 8;
    los->tile_count = los->down * los->across;
    los->per_across = UINT32_MAX / los->across + UINT64_C(1);
    los->first_col = (int32_t)hexlos_private_u32(file + 52);
    los->first_row = (int32_t)hexlos_private_u32(file + 56);
    los->rows_rise_up = hexlos_private_u32(file + 60) != 0;
    los->own_labels = hexlos_private_u32(file + 64) != 0;
    return HEXLOS_OK;
}

static inline int hexlos_private_find(const uint8_t *file, int number, const uint8_t **dataset,
                                      uint64_t *size) {
    const uint8_t *entry = file + 128 + 64 * number;
    uint64_t offset = hexlos_private_u64(entry), length = hexlos_private_u64(file + 32);
    *size = hexlos_private_u64(entry + 8);
    if (offset < 4096 || offset > length || *size > length - offset) return HEXLOS_DAMAGED;
    *dataset = file + offset;
    if (*size >= 1024 && memcmp(*dataset - 16, file + 16, 16) != 0) return HEXLOS_MOVED;
    return HEXLOS_OK;
}

static inline int hexlos_private_has_shared_blocks(const hexlos *los) {
    if (!los->packed) return los->word_count >= 128;
    if (los->word_count < HEXLOS_PRIVATE_SHARED) return 0;
    for (uint32_t n = 0; n < HEXLOS_PRIVATE_SHARED; n++) {
        if (hexlos_private_word(los, n) != (n < HEXLOS_PRIVATE_FULL ? 0 : UINT64_MAX)) return 0;
    }
    return 1;
}

static inline int hexlos_private_read_matrix(hexlos *los, const uint8_t *file) {
    uint64_t tiers_size = 0, index_size = 0, words_size = 0;
    int error = hexlos_private_find(file, 0, &los->tiers, &tiers_size);
    if (!error) error = hexlos_private_find(file, 1, &los->index, &index_size);
    if (!error) error = hexlos_private_find(file, los->packed ? 1 : 2, &los->words, &words_size);
    if (error) return error;

    los->word_count = words_size / 8;
    uint32_t tier_count = los->tile_count * los->layers;
    uint64_t room = los->packed ? los->word_count : index_size / 4; /* in the units of `start` */
    if (tiers_size != 32 * tier_count || room < 1 || !hexlos_private_has_shared_blocks(los)) {
        return HEXLOS_DAMAGED;
    }
    if (hexlos_private_crc32(los->tiers, tiers_size) != hexlos_private_u32(file + 128 + 16)) {
        return HEXLOS_DAMAGED;
    }
    for (uint32_t tier = 0; tier < tier_count; tier++) {
        hexlos_private_rectangle reach = hexlos_private_reach(los, tier);
        uint32_t slots = reach.height * reach.width * los->layers;
        if ((uint64_t)reach.top + reach.height > los->down ||
            (uint64_t)reach.left + reach.width > los->across || reach.start > room ||
            (los->packed ? (slots + 31) / 32 : slots) > room - reach.start) {
            return HEXLOS_DAMAGED;
        }
    }
    return HEXLOS_OK;
}

static inline int hexlos_private_find_json(const uint8_t *file, const char *name,
                                           hexlos_private_json *json) {
    for (int number = 0; number < (int)hexlos_private_u32(file + 72); number++) {
        const uint8_t *entry = file + 128 + 64 * number;
        if (memcmp(entry + 24, name, strlen(name) + 1) != 0) continue;
        uint64_t size = 0;
        int error = hexlos_private_find(file, number, &json->at, &size);
        if (error) return error;
        json->end = json->at + size;
        uint32_t checksum = hexlos_private_u32(entry + 16);
        return hexlos_private_crc32(json->at, size) == checksum ? HEXLOS_OK : HEXLOS_DAMAGED;
    }
    return HEXLOS_DAMAGED;
}

static inline void hexlos_private_add_name(hexlos *los, const char *text, uint32_t id) {
    los->names[los->name_count].text = text;
    los->names[los->name_count++].id = id;
}

static inline int hexlos_private_read_aliases(hexlos *los, hexlos_private_json *json) {
    if (!hexlos_private_seek(json, "aliases") || !hexlos_private_take(json, '{')) return 0;
    if (hexlos_private_take(json, '}')) return 1;
    do {
        const char *text = hexlos_private_string(json);
        if (!text || !hexlos_private_take(json, ':')) return 0;
        uint32_t id = hexlos_private_whole(json, los->size);
        if (id == los->size) return 0;
        hexlos_private_add_name(los, text, id);
    } while (hexlos_private_take(json, ','));
    return hexlos_private_take(json, '}');
}

static inline int hexlos_private_read_labels(hexlos *los, hexlos_private_json *json) {
    for (uint32_t id = 0; id < los->size; id++) {
        if (!hexlos_private_take(json, id ? ',' : '[')) return 0;
        const char *text = los->labels[id] = hexlos_private_string(json);
        if (!text) return 0;
        if (*text) hexlos_private_add_name(los, text, id);
    }
    return hexlos_private_take(json, ']') && hexlos_private_peek(json) < 0;
}

/* By text, and then in the order of reading. */
static inline int hexlos_private_compare_names(const void *first, const void *second) {
    const char *a = ((const hexlos_private_name *)first)->text;
    const char *b = ((const hexlos_private_name *)second)->text;
    int order = strcmp(a, b);
    return order ? order : (a > b) - (a < b);
}

static inline int hexlos_private_read_names(hexlos *los, const uint8_t *file) {
    hexlos_private_json meta = {NULL, NULL, NULL}, labels = meta;
    int error = hexlos_private_find_json(file, "meta", &meta);
    if (!error) error = hexlos_private_find_json(file, "map/labels", &labels);
    if (error) return error;
    size_t meta_size = (size_t)(meta.end - meta.at), labels_size = (size_t)(labels.end - labels.at);
    if (labels_size >= SIZE_MAX - meta_size) return HEXLOS_NO_MEMORY;

    size_t most_names = los->size + meta_size / 4; /* the shortest alias is "":0 */
    los->text = (char *)malloc(meta_size + labels_size + 1);
    los->labels = (const char **)calloc(los->size, sizeof *los->labels);
    los->names = (hexlos_private_name *)calloc(most_names, sizeof *los->names);
    if (!los->text || !los->labels || !los->names) return HEXLOS_NO_MEMORY;
    meta.out = los->text;
    labels.out = los->text + meta_size;
    if (!hexlos_private_read_aliases(los, &meta) || !hexlos_private_read_labels(los, &labels)) {
        return HEXLOS_DAMAGED;
    }
    qsort(los->names, los->name_count, sizeof *los->names, hexlos_private_compare_names);
    return HEXLOS_OK;
}

static inline int hexlos_private_list_spots(hexlos *los) {
    uint32_t *spot = los->spots = (uint32_t *)malloc(los->size * sizeof(uint32_t));
    if (!spot) return HEXLOS_NO_MEMORY;
    for (uint32_t y = 0; y < los->rows; y++) {
        for (uint32_t x = 0; x < los->cols; x++) {
            uint32_t tile = y / 8 * los->across + x / 8, place = y % 8 * 8 + x % 8;
            uint64_t present = hexlos_private_present(los, tile) >> place & 1;
            *spot++ = present ? tile * 64 + place : HEXLOS_PRIVATE_HOLE;
        }
    }
    return HEXLOS_OK;
}

/* Without the memory for it there is no table, and lookups work all the same. */
static inline void hexlos_private_fill_table(hexlos *los) {
    uint32_t count = los->tile_count;
    if (count > HEXLOS_TABLE_TILES || los->word_count > UINT32_MAX) return;
    uint32_t *table = (uint32_t *)calloc(count, count * sizeof(uint32_t));
    for (uint32_t from = 0; table && from < count; from++) {
        for (uint32_t to = los->packed ? from : 0; to < count; to++) {
            table[from * (size_t)count + to] =
                los->packed ? (uint32_t)hexlos_private_ground_block(los, from, to)
                            : hexlos_private_plain_block(los, from, to);
        }
    }
    los->table = table;
}

static inline int hexlos_from_bytes(hexlos *los, const void *bytes, size_t size) {
    const uint8_t *file = (const uint8_t *)bytes;
    memset(los, 0, sizeof *los);
    int error = hexlos_private_read_header(los, file, size);
    if (!error) error = hexlos_private_read_matrix(los, file);
    if (!error && los->own_labels) error = hexlos_private_read_names(los, file);
    if (!error) error = hexlos_private_list_spots(los);
    if (!error) hexlos_private_fill_table(los);
    if (error) hexlos_close(los); /* an empty map, on which every query is an error */
    return error;
}

#if defined(_WIN32)

static inline int hexlos_private_map(const char *path, void **mapping, size_t *size) {
    wchar_t wide[4096];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, 4096)) return HEXLOS_CANNOT_OPEN;
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) return HEXLOS_CANNOT_OPEN;
    LARGE_INTEGER length;
    int error = HEXLOS_CANNOT_OPEN;
    if (GetFileSizeEx(file, &length) && (uint64_t)length.QuadPart <= SIZE_MAX) {
        *size = (size_t)length.QuadPart;
        HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
        if (section) {
            *mapping = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
            if (*mapping) error = HEXLOS_OK;
            CloseHandle(section);
        }
        if (*size == 0) error = HEXLOS_NOT_HEXLOS;
    }
    CloseHandle(file);
    return error;
}

static inline void hexlos_private_unmap(void *mapping, size_t size) {
    (void)size;
    UnmapViewOfFile(mapping);
}

#elif defined(HEXLOS_HAS_OPEN)

static inline int hexlos_private_map(const char *path, void **mapping, size_t *size) {
    int file = open(path, O_RDONLY);
    if (file < 0) return HEXLOS_CANNOT_OPEN;
    struct stat facts;
    int error = HEXLOS_CANNOT_OPEN;
    if (fstat(file, &facts) == 0 && (uint64_t)facts.st_size <= SIZE_MAX) {
        *size = (size_t)facts.st_size;
        *mapping = mmap(NULL, *size, PROT_READ, MAP_SHARED, file, 0);
        if (*mapping != MAP_FAILED) error = HEXLOS_OK;
        if (*size == 0) error = HEXLOS_NOT_HEXLOS;
    }
    close(file);
    return error;
}

static inline void hexlos_private_unmap(void *mapping, size_t size) { munmap(mapping, size); }

#endif

#ifdef HEXLOS_HAS_OPEN
static inline int hexlos_open(hexlos *los, const char *path) {
    void *mapping = NULL;
    size_t size = 0;
    memset(los, 0, sizeof *los);
    int error = hexlos_private_map(path, &mapping, &size);
    if (error) return error;
    error = hexlos_from_bytes(los, mapping, size);
    los->mapping = mapping;
    los->mapping_size = size;
    if (error) hexlos_close(los);
    return error;
}
#endif

static inline void hexlos_close(hexlos *los) {
#ifdef HEXLOS_HAS_OPEN
    if (los->mapping) hexlos_private_unmap(los->mapping, los->mapping_size);
#endif
    free(los->spots);
    free(los->table);
    free(los->text);
    free(los->labels);
    free(los->names);
    memset(los, 0, sizeof *los);
}

/* ---- Ids and labels ------------------------------------------------------------------------- */

static inline int hexlos_has(const hexlos *los, int id) {
    return (uint32_t)id < los->size && los->spots[(uint32_t)id] != HEXLOS_PRIVATE_HOLE;
}

/* Reads a number that ends at the character `stop`. Returns what follows that, or NULL. */
static inline const char *hexlos_private_number(const char *text, char stop, int64_t *number) {
    int negative = *text == '-';
    const char *digits = text + negative;
    *number = 0;
    for (text = digits; *text >= '0' && *text <= '9' && *number <= UINT32_MAX; text++) {
        *number = 10 * *number + (*text - '0');
    }
    if (negative) *number = -*number;
    return text > digits && *text == stop ? text + 1 : NULL;
}

static inline int hexlos_id_at(const hexlos *los, int64_t col, int64_t row) {
    uint64_t x = (uint64_t)col - (uint64_t)los->first_col;
    uint64_t y = (uint64_t)row - (uint64_t)los->first_row;
    if (x >= los->cols || y >= los->rows) return HEXLOS_NO_SUCH_HEX;
    int id = (int)((los->rows_rise_up ? los->rows - 1 - y : y) * los->cols + x);
    if (!hexlos_has(los, id)) return HEXLOS_NO_SUCH_HEX;
    return id;
}

/* The last of the names with this text, or NULL. */
static inline const hexlos_private_name *hexlos_private_named(const hexlos *los, const char *text) {
    size_t low = 0, high = los->name_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(los->names[middle].text, text) <= 0) low = middle + 1;
        else high = middle;
    }
    return low && strcmp(los->names[low - 1].text, text) == 0 ? &los->names[low - 1] : NULL;
}

static inline const char *hexlos_own_label(const hexlos *los, int id) {
    return los->labels && hexlos_has(los, id) && *los->labels[id] ? los->labels[id] : NULL;
}

static inline int hexlos_id(const hexlos *los, const char *label) {
    const hexlos_private_name *name = hexlos_private_named(los, label);
    if (name) return hexlos_has(los, (int)name->id) ? (int)name->id : (int)HEXLOS_NO_SUCH_HEX;
    int64_t col, row;
    const char *rest = hexlos_private_number(label, '.', &col);
    if (!rest || !hexlos_private_number(rest, '\0', &row)) return HEXLOS_NO_SUCH_HEX;
    int id = hexlos_id_at(los, col, row);
    /* A hex with a label of its own has no other: on joined sheets, 12.34 would mislead. */
    return hexlos_own_label(los, id) ? (int)HEXLOS_NO_SUCH_HEX : id;
}

static inline long long hexlos_private_col(const hexlos *los, int id) {
    return (long long)los->first_col + (uint32_t)id % los->cols;
}

static inline long long hexlos_private_row(const hexlos *los, int id) {
    uint32_t y = (uint32_t)id / los->cols;
    return (long long)los->first_row + (los->rows_rise_up ? los->rows - 1 - y : y);
}

static inline int hexlos_label(const hexlos *los, int id, char label[HEXLOS_LABEL_SIZE]) {
    label[0] = '\0';
    if (!hexlos_has(los, id)) return HEXLOS_NO_SUCH_HEX;
    const char *own = hexlos_own_label(los, id);
    if (own) {
        size_t length = strlen(own);
        if (length >= HEXLOS_LABEL_SIZE) return HEXLOS_LONG_LABEL;
        memcpy(label, own, length + 1);
    } else {
        long long col = hexlos_private_col(los, id), row = hexlos_private_row(los, id);
        snprintf(label, HEXLOS_LABEL_SIZE, "%02lld.%02lld", col, row);
    }
    return HEXLOS_OK;
}

/* Axial coordinates. In the -r layouts q and r change places, which leaves distances the same. */
static inline void hexlos_private_axial(const hexlos *los, int id, long long *q, long long *r) {
    long long col = hexlos_private_col(los, id);
    long long row = hexlos_private_row(los, id) * (los->rows_rise_up ? -1 : 1);
    *q = los->layout < 2 ? col : row;
    long long shift = *q + los->layout % 2;
    *r = (los->layout < 2 ? row : col) - (shift - (shift & 1)) / 2;
}

static inline int hexlos_distance(const hexlos *los, int a, int b) {
    if (!hexlos_has(los, a) || !hexlos_has(los, b)) return HEXLOS_NO_SUCH_HEX;
    long long qa, ra, qb, rb;
    hexlos_private_axial(los, a, &qa, &ra);
    hexlos_private_axial(los, b, &qb, &rb);
    return (int)((llabs(qb - qa) + llabs(rb - ra) + llabs(qb - qa + rb - ra)) / 2);
}

/* ---- Queries -------------------------------------------------------------------------------- */

static inline int hexlos_sees(const hexlos *los, int a, int b) {
    /* Read before any test, the fields can be kept in registers across the caller's loop. */
    const hexlos fields = *los;
    los = &fields;

    if ((uint32_t)a >= los->size || (uint32_t)b >= los->size) return HEXLOS_NO_SUCH_HEX;
    uint32_t from = los->spots[(uint32_t)a], to = los->spots[(uint32_t)b];
    if ((from | to) == HEXLOS_PRIVATE_HOLE) return HEXLOS_NO_SUCH_HEX;
    if (!los->packed) {
        uint64_t bits = 0;
        int error = hexlos_private_plain_view(los, from, to / 64, &bits);
        return error ? error : (int)(bits >> to % 64 & 1);
    }
    /* The lesser tile stores the block. Which it is cannot be predicted, so swap with no branch. */
    uint32_t swap = (from ^ to) & (0 - (uint32_t)(from / 64 > to / 64));
    from ^= swap;
    to ^= swap;
    uint64_t block = hexlos_private_ground_block(los, from / 64, to / 64);
    return hexlos_private_packed_bit(los, block, from % 64, to % 64);
}

/* The height's place among those stored, or los->layers. */
static inline uint32_t hexlos_private_layer(const hexlos *los, int height) {
    uint32_t layer = 0;
    while (layer < los->layers && los->heights[layer] != height) layer++;
    return layer;
}

static inline int hexlos_sees_at_heights(const hexlos *los, int a, int b, int from_height,
                                         int to_height) {
    if (from_height == 0 && to_height == 0) return hexlos_sees(los, a, b);
    if (!hexlos_has(los, a) || !hexlos_has(los, b)) return HEXLOS_NO_SUCH_HEX;
    uint32_t from = los->spots[a], from_layer = hexlos_private_layer(los, from_height);
    uint32_t to = los->spots[b], to_layer = hexlos_private_layer(los, to_height);
    if (from_layer == los->layers || to_layer == los->layers) return HEXLOS_NO_SUCH_HEIGHT;
    if (hexlos_private_reversed(from / 64, from_layer, to / 64, to_layer)) {
        uint64_t block = hexlos_private_block(los, to / 64, to_layer, from / 64, from_layer);
        return hexlos_private_packed_bit(los, block, to % 64, from % 64);
    }
    uint64_t block = hexlos_private_block(los, from / 64, from_layer, to / 64, to_layer);
    return hexlos_private_packed_bit(los, block, from % 64, to % 64);
}

/* Sets the bytes of what one hex sees, and leaves the others. */
static inline int hexlos_private_add_view(const hexlos *los, int a, int from_height,
                                          uint32_t to_layer, uint8_t *seen) {
    if (!hexlos_has(los, a)) return HEXLOS_NO_SUCH_HEX;
    uint32_t from = los->spots[a], from_layer = hexlos_private_layer(los, from_height);
    if (from_layer == los->layers) return HEXLOS_NO_SUCH_HEIGHT;
    /* In version 2, any earlier tile may store a block with this one. */
    hexlos_private_rectangle reach = {0, 0, 0, los->down, los->across};
    if (!los->packed) reach = hexlos_private_reach(los, from / 64);
    for (uint32_t row = reach.top; row < reach.top + reach.height; row++) {
        for (uint32_t col = reach.left; col < reach.left + reach.width; col++) {
            uint32_t tile = row * los->across + col;
            uint64_t word = 0;
            int error;
            if (!los->packed) error = hexlos_private_plain_view(los, from, tile, &word);
            else error = hexlos_private_packed_view(los, from, from_layer, tile, to_layer, &word);
            if (error) return error;
            word &= hexlos_private_present(los, tile);
            for (uint32_t y = 8 * row; word && y < los->rows; y++, word >>= 8) {
                for (uint32_t x = 8 * col; x < 8 * col + 8 && x < los->cols; x++) {
                    seen[y * los->cols + x] |= (uint8_t)(word >> x % 8 & 1);
                }
            }
        }
    }
    return HEXLOS_OK;
}

static inline int hexlos_seen_by_at_heights(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height, uint8_t *seen) {
    if (los->size == 0) return HEXLOS_NO_SUCH_HEX; /* not open */
    uint32_t to_layer = hexlos_private_layer(los, to_height);
    if (to_layer == los->layers) return HEXLOS_NO_SUCH_HEIGHT;
    memset(seen, 0, los->size);
    int error = HEXLOS_OK;
    for (size_t i = 0; i < count && !error; i++) {
        int from_height = from_heights ? from_heights[i] : 0;
        error = hexlos_private_add_view(los, units[i], from_height, to_layer, seen);
    }
    return error;
}

static inline int hexlos_seen_by(const hexlos *los, const int *units, size_t count, uint8_t *seen) {
    return hexlos_seen_by_at_heights(los, units, count, NULL, 0, seen);
}

static inline int hexlos_viewshed_at_heights(const hexlos *los, int a, int from_height,
                                             int to_height, uint8_t *seen) {
    if (!hexlos_has(los, a)) return HEXLOS_NO_SUCH_HEX;
    return hexlos_seen_by_at_heights(los, &a, 1, &from_height, to_height, seen);
}

static inline int hexlos_viewshed(const hexlos *los, int a, uint8_t *seen) {
    return hexlos_viewshed_at_heights(los, a, 0, 0, seen);
}

static inline const char *hexlos_message(int error) {
    switch (error) {
    case HEXLOS_NO_SUCH_HEX: return "no such hex";
    case HEXLOS_CANNOT_OPEN: return "cannot open the file";
    case HEXLOS_NO_MEMORY: return "out of memory";
    case HEXLOS_NOT_HEXLOS: return "not a hexlos file";
    case HEXLOS_TRUNCATED: return "the file is truncated";
    case HEXLOS_NEWER: return "the file is newer than this reader";
    case HEXLOS_UNFINISHED: return "the file is unfinished";
    case HEXLOS_MOVED: return "the file's datasets are moved or damaged";
    case HEXLOS_DAMAGED: return "the file is damaged";
    case HEXLOS_OWN_LABELS: return "this map has labels of its own";
    case HEXLOS_NO_SUCH_HEIGHT: return "the file does not store that height";
    case HEXLOS_LONG_LABEL: return "the label is too long; use hexlos_own_label";
    default: return "no error";
    }
}

#endif
