/* hexlos.h: line of sight from a built hexlos file. C99 or C++11, with no dependencies.
 *
 *     hexlos los;
 *     if (hexlos_open(&los, "ridge.h5") == HEXLOS_OK) {
 *         int a = hexlos_id(&los, "12.07"), b = hexlos_id(&los, "15.09");
 *         if (hexlos_sees(&los, a, b) == HEXLOS_CLEAR) puts("clear");
 *         hexlos_close(&los);
 *     }
 *
 * Every error is a negative number, which hexlos_message describes. Any number of threads may
 * query one open file. Names that begin with hxl_ are private. The rule is in docs/rules.md, and
 * the layout of the file in docs/format.md. The JavaScript, C# and Java readers have the same
 * sections: change all four alike.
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
    HEXLOS_VERSION_1 = -10,
    HEXLOS_NO_SUCH_HEIGHT = -11,
    HEXLOS_LONG_LABEL = -12,
    HEXLOS_OVERWRITTEN = -13,
    HEXLOS_STORED_ONLY = -14,
    HEXLOS_BAD_VALUE = -15,
    HEXLOS_NO_LIMIT = -16,
    HEXLOS_NOT_NEIGHBOURS = -17,
    HEXLOS_NO_SUCH_MARK = -18,
    HEXLOS_NOT_A_GAME = -19
};

enum { HEXLOS_LABEL_SIZE = 48, HEXLOS_ANY_RANGE = 1000000000 };

/* Up to this many 8x8 tiles, opening makes lookups faster with a table of 4 bytes for each pair of
 * tiles: 16 MiB at the most. Define it as 0, before the #include, to save that memory. */
#ifndef HEXLOS_TABLE_TILES
#define HEXLOS_TABLE_TILES 2048
#endif

typedef struct hxl_name {
    const char *key, *text;
    uint32_t id;
} hxl_name;

/* An open file, or a game. */
typedef struct hexlos {
    uint32_t rows, cols;
    uint32_t size; /* rows * cols: ids run from 0 to size - 1 */
    uint32_t layers; /* how many unit heights are stored */
    uint16_t heights[8]; /* those heights, rising from 0 */
    int stored_only; /* if so, there are no other heights, and no hindrance, explain or live */

    /* The rest is private. */
    const uint8_t *file;
    uint64_t length;
    uint32_t entries, across, down, tile_count;
    uint64_t per_across; /* 2^32 / across, rounded up, so that no query divides */
    int32_t first_col, first_row;
    int rows_rise_up, flat_topped;
    int shifted; /* 1 if the first line of hexes lies half a hex further along than the second */
    int walks; /* whether a line at height 0 may need a walk */
    const uint8_t *tiers, *words;
    uint64_t word_count;
    uint32_t *spots; /* for each id: tile * 64 + place, or HXL_NO_SPOT */
    uint32_t *table; /* for each pair of tiles: their block, at height 0. NULL on a large map */
    char *text; /* the map's own labels and second labels, and their keys */
    const char **labels; /* for each id: its own label, or "". NULL if all are CC.RR */
    hxl_name *names; /* sorted by key */
    size_t name_count;
    struct hxl_land **land; /* the map and the rule, once a query has needed them */
    struct hxl_game *game;
    void *copy, *mapping; /* what hexlos_open read: a small file, or a large one */
    size_t file_size;
    int descriptor;
    const volatile uint64_t *watched; /* a mapping's version and header checksum */
    uint64_t expected;
} hexlos;

/* Heights are in levels. Only a game has smoke, opaque hexes and units. */
typedef struct hexlos_hex {
    int level, crest, obstacle, hindrance;
    int smoke_levels, smoke_points; /* points need a rule with a hindrance limit */
    int opaque, enemy, friendly;
    const char *terrain; /* names joined by +, or "". hexlos_set ignores it */
} hexlos_hex;

/* Where a unit looks. {HEXLOS_ANY_RANGE, 0, 360} is everywhere. */
typedef struct hexlos_sector {
    int max_range;
    double facing; /* degrees clockwise from up the page */
    double arc; /* the whole width, in degrees */
} hexlos_sector;

/* These three have the fields of `hexlos explain --json`, with ids for labels, and -1 for none. */
typedef struct hexlos_line_hex {
    int id, run, level, top;
    double slope; /* its rank in the rule's table, or rise / run where there is no table */
    const char *blocks; /* the step that it fails, or NULL. One hex of a pair may not be enough */
    int beside; /* the other hex, where the line runs along a hexside */
    int points, counted;
} hexlos_line_hex;

typedef struct hexlos_line_wall {
    int nearer, farther, run, height, top;
    int own; /* whether it is on a side of an end hex, and so never blocks */
    const char *blocks;
} hexlos_line_wall;

typedef struct hexlos_sight {
    int clear;
    const char *reason;
    int range, lower, higher, lower_height, higher_height;
    double overall_slope;
    int blocker, hindrance;
    const hexlos_line_wall *wall; /* the one that blocks, or NULL */
    int line_count, wall_count, hole_count;
    hexlos_line_hex *line; /* the hexes between the ends, from the lower end */
    hexlos_line_wall *walls;
    int *holes;
} hexlos_sight;

#ifdef HEXLOS_HAS_OPEN
/* Reads a file of up to 32 MiB, or maps a larger one, and checks it. Returns HEXLOS_OK or an error.
 * The path is UTF-8. */
static inline int hexlos_open(hexlos *los, const char *path);
#endif

/* The same for a file that is already in memory. The bytes must last until hexlos_close. */
static inline int hexlos_from_bytes(hexlos *los, const void *bytes, size_t size);

/* Frees what opening or hexlos_live took. Harmless after a failed open, or twice. */
static inline void hexlos_close(hexlos *los);

/* Returns 1 if the id is a hex, and 0 if it is a hole or off the map. */
static inline int hexlos_has(const hexlos *los, int id);

/* Returns the id at a column and a row, in the map's own numbers, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_id_at(const hexlos *los, int64_t col, int64_t row);

/* Returns the id of a label, in UTF-8, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_id(const hexlos *los, const char *label);

/* Writes the hex's label. Returns HEXLOS_OK or an error: HEXLOS_LONG_LABEL if it does not fit. */
static inline int hexlos_label(const hexlos *los, int id, char label[HEXLOS_LABEL_SIZE]);

/* Returns the hex's own label, of any length, which lasts until hexlos_close. Returns NULL if its
 * label is CC.RR, or there is no such hex. */
static inline const char *hexlos_own_label(const hexlos *los, int id);

/* Returns the number of steps between two hexes, or HEXLOS_NO_SUCH_HEX. */
static inline int hexlos_distance(const hexlos *los, int a, int b);

/* Writes the ids of up to six hexes, clockwise from up the page. Returns how many, or an error. */
static inline int hexlos_neighbours(const hexlos *los, int id, int neighbours[6]);

/* Writes what stands in a hex. Returns HEXLOS_OK or an error. */
static inline int hexlos_get(const hexlos *los, int id, hexlos_hex *hex);

/* Returns the levels of the wall between two hexes that touch, 0 for none, or an error. */
static inline int hexlos_wall(const hexlos *los, int a, int b);

/* Returns HEXLOS_CLEAR, HEXLOS_BLOCKED or an error. An error is not 0, so compare the result. */
static inline int hexlos_sees(const hexlos *los, int a, int b);

/* Sets each of los->size bytes to 1 if a sees that id, or else 0. Returns HEXLOS_OK or an error. */
static inline int hexlos_viewshed(const hexlos *los, int a, uint8_t *seen);

/* The same for what at least one of the units sees. */
static inline int hexlos_seen_by(const hexlos *los, const int *units, size_t count, uint8_t *seen);

/* The same three with unit heights. from_heights has one for each unit, or is NULL for 0. */
static inline int hexlos_sees_at_heights(const hexlos *los, int a, int b, int from_height,
                                         int to_height);
static inline int hexlos_viewshed_at_heights(const hexlos *los, int a, int from_height,
                                             int to_height, uint8_t *seen);
static inline int hexlos_seen_by_at_heights(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height, uint8_t *seen);

/* The same with a sector for each unit, or NULL for none. */
static inline int hexlos_seen_by_in_sectors(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height,
                                            const hexlos_sector *sectors, uint8_t *seen);

/* As hexlos_sees_at_heights, and sets *points to those on a clear line, or else to -1. */
static inline int hexlos_hindrance(const hexlos *los, int a, int b, int from_height, int to_height,
                                   int *points);

/* As hexlos_sees_at_heights, and says why. Give the sight to hexlos_free_sight afterwards. */
static inline int hexlos_explain(const hexlos *los, int a, int b, int from_height, int to_height,
                                 hexlos_sight *sight);
static inline void hexlos_free_sight(hexlos_sight *sight);

/* Starts a game from a file, or copies a game and its marks. A game takes every query, and belongs
 * to one thread. Close it before its file. Returns HEXLOS_OK or an error. */
static inline int hexlos_live(const hexlos *los, hexlos *game);

/* These change a game. They return HEXLOS_OK, or an error, and then have changed nothing. */
static inline int hexlos_set(hexlos *game, int id, const hexlos_hex *hex);
static inline int hexlos_set_wall(hexlos *game, int a, int b, int levels);

/* Returns a mark of the game as it now stands, which is above 0, or an error. */
static inline int hexlos_mark(hexlos *game);

/* Takes back every change since a mark, which can then be used again. */
static inline int hexlos_undo(hexlos *game, int mark);

/* Describes an error. */
static inline const char *hexlos_message(int error);

/* ---- Bytes ---------------------------------------------------------------------------------- */

enum {
    HXL_MAX_HEIGHT = 16000,
    HXL_MAX_LEVELS = 2 * HXL_MAX_HEIGHT, /* of a unit, an obstacle, smoke or a wall */
    HXL_WHOLE_FILE = 32 << 20 /* a file of up to this size is read and checked on opening */
};

static inline int hxl_min(int a, int b) { return a < b ? a : b; }
static inline int hxl_max(int a, int b) { return a > b ? a : b; }
static inline int16_t hxl_i16(const uint8_t *at) { return (int16_t)(at[0] | at[1] << 8); }

/* Right at any alignment and byte order; compilers make it one load. */
static inline uint32_t hxl_u32(const uint8_t *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t hxl_u64(const uint8_t *at) {
    return hxl_u32(at) | (uint64_t)hxl_u32(at + 4) << 32;
}

/* Counts the set bits. Under plain -O2 the builtin is a library call, and MSVC's needs a newer CPU.
 * gcc and clang make this one instruction where their flags allow it. */
static inline uint32_t hxl_count(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555u;
    bits = (bits & 0x3333333333333333u) + (bits >> 2 & 0x3333333333333333u);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0Fu) * 0x0101010101010101u >> 56);
}

/* Counts the set bits below bit n. */
static inline uint32_t hxl_rank(uint64_t bits, uint32_t n) {
    return hxl_count(bits & ((UINT64_C(1) << n) - 1));
}

static inline uint32_t hxl_crc32(const uint8_t *bytes, uint64_t size) {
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

#define HXL_NO_SPOT UINT32_MAX

/* The tiles that one tier has blocks with, and where its index begins. */
typedef struct hxl_rectangle {
    uint64_t start;
    uint32_t top, left, height, width;
} hxl_rectangle;

/* A tier is a tile at one of the stored heights. Layer 0 is the ground. */
static inline uint32_t hxl_tier(const hexlos *los, uint32_t tile, uint32_t layer) {
    return tile * los->layers + layer;
}

static inline uint64_t hxl_present(const hexlos *los, uint32_t tile) {
    return hxl_u64(los->tiers + 32 * (size_t)hxl_tier(los, tile, 0) + 24);
}

static inline uint64_t hxl_word(const hexlos *los, uint64_t number) {
    return hxl_u64(los->words + 8 * number);
}

static inline hxl_rectangle hxl_reach(const hexlos *los, uint32_t tier) {
    const uint8_t *record = los->tiers + 32 * (size_t)tier;
    hxl_rectangle reach;
    reach.start = hxl_u64(record);
    reach.top = hxl_u32(record + 8);
    reach.left = hxl_u32(record + 12);
    reach.height = hxl_u32(record + 16);
    reach.width = hxl_u32(record + 20);
    return reach;
}

/* ---- Packed blocks -------------------------------------------------------------------------- */

/* The words at which the two shared blocks begin, and the first word after them. */
enum { HXL_EMPTY = 0, HXL_FULL = 2, HXL_SHARED = 68 };

/* The word at which the block begins from a tier to a tile and layer that are not before it. Its
 * two masks lie within the words, since the index follows them. Damage gives word_count. */
static inline uint64_t hxl_packed_block(const hexlos *los, uint32_t tier, uint32_t tile,
                                        uint32_t layer) {
    hxl_rectangle reach = hxl_reach(los, tier);
    uint32_t row = (uint32_t)(tile * los->per_across >> 32);
    uint32_t dy = row - reach.top, dx = tile - row * los->across - reach.left;
    if (dy >= reach.height || dx >= reach.width) return HXL_EMPTY;

    uint32_t slot = (dy * reach.width + dx) * los->layers + layer;
    uint64_t group = hxl_word(los, reach.start + slot / 32);
    if (!(group >> slot % 32 & 1)) return HXL_EMPTY;
    uint64_t half = 2 * reach.start + (group >> 32) + hxl_rank(group, slot % 32);
    if (half / 2 >= los->word_count) return los->word_count;
    uint32_t entry = hxl_u32(los->words + 4 * half);
    if (entry > reach.start) return los->word_count;
    return entry ? reach.start - entry : (uint64_t)HXL_FULL;
}

/* The same for two tiles at height 0, the lesser first. */
static inline uint64_t hxl_ground_block(const hexlos *los, uint32_t from, uint32_t to) {
    if (los->table) return los->table[from * (size_t)los->tile_count + to];
    return hxl_packed_block(los, hxl_tier(los, from, 0), to, 0);
}

/* The same for any two tiers, the lesser first. */
static inline uint64_t hxl_tiers_block(const hexlos *los, uint32_t from, uint32_t from_layer,
                                       uint32_t to, uint32_t to_layer) {
    if (from_layer == 0 && to_layer == 0) return hxl_ground_block(los, from, to);
    uint32_t tier = hxl_tier(los, from, from_layer);
    return hxl_packed_block(los, tier, to, to_layer);
}

/* Whether the second tier is the lesser, and so stores the block of the two. */
static inline int hxl_reversed(uint32_t from, uint32_t from_layer, uint32_t to, uint32_t to_layer) {
    return from == to ? from_layer > to_layer : from > to;
}

/* One bit of a block, or an error. */
static inline int hxl_packed_bit(const hexlos *los, uint64_t block, uint32_t row, uint32_t col) {
    if (block >= los->word_count) return HEXLOS_DAMAGED;
    uint64_t rows = hxl_word(los, block), cols = hxl_word(los, block + 1);
    if (!(rows >> row & cols >> col & 1)) return HEXLOS_BLOCKED;
    uint32_t n = hxl_rank(rows, row) * hxl_count(cols) + hxl_rank(cols, col);
    if (block + 2 + n / 64 >= los->word_count) return HEXLOS_DAMAGED;
    return (int)(hxl_word(los, block + 2 + n / 64) >> n % 64 & 1);
}

/* Sets *bits to what the hex at a spot sees in a tile: a row of the block if the hex's own tier
 * stores it, or else a column. */
static inline int hxl_packed_view(const hexlos *los, uint32_t from, uint32_t from_layer,
                                  uint32_t tile, uint32_t to_layer, uint64_t *bits) {
    uint32_t place = from % 64;
    uint32_t column = (uint32_t)hxl_reversed(from / 64, from_layer, tile, to_layer);
    uint64_t block = column ? hxl_tiers_block(los, tile, to_layer, from / 64, from_layer)
                            : hxl_tiers_block(los, from / 64, from_layer, tile, to_layer);
    *bits = block == HXL_FULL ? UINT64_MAX : 0;
    if (block == HXL_EMPTY || block == HXL_FULL) return HEXLOS_OK;
    if (block >= los->word_count) return HEXLOS_DAMAGED;
    uint64_t ours = hxl_word(los, block + column);
    uint64_t theirs = hxl_word(los, block + 1 - column);
    if (!(ours >> place & 1)) return HEXLOS_OK;

    uint32_t our_count = hxl_count(ours), their_count = hxl_count(theirs);
    if (block + 2 + (our_count * their_count + 63) / 64 > los->word_count) return HEXLOS_DAMAGED;
    uint32_t n = hxl_rank(ours, place) * (column ? 1 : their_count);
    uint32_t step = column ? our_count : 1;
    uint64_t view = 0;
    for (; theirs; theirs &= theirs - 1, n += step) {
        uint64_t clear = hxl_word(los, block + 2 + n / 64) >> n % 64 & 1;
        view |= (theirs & (0 - theirs)) * clear;
    }
    *bits = view;
    return HEXLOS_OK;
}

/* ---- JSON: as much as labels and terrain need ----------------------------------------------- */

/* What is left to read. Strings are written to `out`, and never take more bytes than they had. */
typedef struct hxl_json {
    const uint8_t *at, *end;
    char *out;
} hxl_json;

/* Skips blanks. Returns the next character, or -1 at the end. */
static inline int hxl_peek(hxl_json *json) {
    while (json->at < json->end && *json->at <= ' ') json->at++;
    return json->at < json->end ? *json->at : -1;
}

static inline int hxl_take(hxl_json *json, int character) {
    if (hxl_peek(json) != character) return 0;
    json->at++;
    return 1;
}

/* Reads what follows a backslash. Returns a UTF-16 unit, or -1. */
static inline int32_t hxl_escape(hxl_json *json) {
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
static inline char *hxl_utf8(char *out, int32_t code) {
    int more = code >= 0x10000 ? 3 : code >= 0x800 ? 2 : code >= 0x80 || code == 0 ? 1 : 0;
    *out++ = (char)(more ? (0xFF80 >> more & 0xFF) | code >> 6 * more : code);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 63));
    return out;
}

/* Reads a string. Returns its text, or NULL. */
static inline char *hxl_string(hxl_json *json) {
    char *text = json->out;
    if (!hxl_take(json, '"')) return NULL;
    for (int32_t last = 0, code; json->at < json->end; last = code) {
        code = *json->at++;
        if (code == '"') {
            *json->out++ = '\0';
            return text;
        }
        if (code < ' ' || code > 127) return NULL;
        if (code == '\\' && (code = hxl_escape(json)) < 0) return NULL;
        if (last >> 10 == 0xD800 >> 10 && code >> 10 == 0xDC00 >> 10) { /* a surrogate pair */
            json->out -= 3;
            code = 0x10000 + ((last & 1023) << 10) + (code & 1023);
        }
        json->out = hxl_utf8(json->out, code);
    }
    return NULL;
}

/* Moves to the value of a key of the object that comes next. Returns 0 if there is none. */
static inline int hxl_seek(hxl_json *json, const char *key) {
    int64_t depth = 0;
    for (int next; (next = hxl_peek(json)) >= 0;) {
        if (next != '"') {
            depth += (next == '{' || next == '[') - (next == '}' || next == ']');
            json->at++;
            continue;
        }
        const char *text = hxl_string(json);
        if (!text) return 0;
        if (depth == 1 && strcmp(text, key) == 0 && hxl_take(json, ':')) return 1;
    }
    return 0;
}

/* Reads a whole number. Returns `limit` if there is none below that. */
static inline uint32_t hxl_whole(hxl_json *json, uint32_t limit) {
    uint32_t number = 0;
    int first = hxl_peek(json);
    if (first < '0' || first > '9') return limit;
    while (json->at < json->end && *json->at >= '0' && *json->at <= '9') {
        number = 10 * number + (uint32_t)(*json->at++ - '0');
        if (number >= limit) return limit;
    }
    return number;
}

/* ---- Ids and labels ------------------------------------------------------------------------- */

static inline int hexlos_has(const hexlos *los, int id) {
    return (uint32_t)id < los->size && los->spots[(uint32_t)id] != HXL_NO_SPOT;
}

/* Reads a number that ends at the character `stop`. Returns what follows that, or NULL. */
static inline const char *hxl_number(const char *text, char stop, int64_t *number) {
    int negative = *text == '-';
    const char *digits = text + negative;
    *number = 0;
    for (text = digits; *text >= '0' && *text <= '9' && *number <= UINT32_MAX; text++) {
        *number = 10 * *number + (*text - '0');
    }
    if (negative) *number = -*number;
    return text > digits && *text == stop ? text + 1 : NULL;
}

/* The id at a column and a row, though it be a hole; or -1. */
static inline int hxl_position(const hexlos *los, int64_t col, int64_t row) {
    uint64_t x = (uint64_t)col - (uint64_t)los->first_col;
    uint64_t y = (uint64_t)row - (uint64_t)los->first_row;
    if (x >= los->cols || y >= los->rows) return -1;
    return (int)((los->rows_rise_up ? los->rows - 1 - y : y) * los->cols + x);
}

static inline int hexlos_id_at(const hexlos *los, int64_t col, int64_t row) {
    int id = hxl_position(los, col, row);
    return hexlos_has(los, id) ? id : (int)HEXLOS_NO_SUCH_HEX;
}

static inline int hxl_is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/* Skips spaces, those that do not break among them. */
static inline const char *hxl_past_blanks(const char *text) {
    while (*text == ' ' || (*text >= '\t' && *text <= '\r') || strncmp(text, "\xC2\xA0", 2) == 0) {
        text += *text == '\xC2' ? 2 : 1;
    }
    return text;
}

/* Copies one character, or byte, in lower case if it is Latin-1, Greek or Cyrillic. */
static inline char *hxl_lower(char *out, const char **text) {
    int32_t code = (uint8_t)*(*text)++;
    if (code >> 5 != 6 || code < 0xC2 || (uint8_t)**text >> 6 != 2) {
        *out = (char)(code >= 'A' && code <= 'Z' ? code + 32 : code);
        return out + 1;
    }
    code = (code & 31) << 6 | (*(*text)++ & 63);
    int is_capital = (code >= 0xC0 && code <= 0xDE && code != 0xD7) ||
                     (code >= 0x391 && code <= 0x3AB) || (code >= 0x410 && code <= 0x42F);
    return hxl_utf8(out, is_capital ? code + 32 : code);
}

/* Writes what is left of a label once case, spaces, leading zeros and the style of separator are
 * gone, which is never longer. Returns what follows its end. */
static inline char *hxl_label_key(char *key, const char *label) {
    char *out = key;
    while (*label) {
        const char *next = hxl_past_blanks(label);
        if (next == label) out = hxl_lower(out, &next);
        else if (out > key && hxl_is_digit(out[-1]) && hxl_is_digit(*next)) *out++ = '.';
        label = next;
    }
    *out = '\0';
    for (label = out = key; *label; label++) {
        int after_digit = out > key && hxl_is_digit(out[-1]);
        int separator = strchr("-.,:/_", *label) ? 1 : strncmp(label, "\xE2\x80\x93", 3) ? 0 : 3;
        if (after_digit && separator &&
            hxl_is_digit(label[separator + (label[separator] == '-')])) {
            label += separator - 1;
            *out++ = '.';
        } else if (*label != '0' || after_digit || !hxl_is_digit(label[1])) {
            *out++ = *label;
        }
    }
    *out = '\0';
    return out + 1;
}

/* The last of the names with this key, or NULL. */
static inline const hxl_name *hxl_find_name(const hexlos *los, const char *key) {
    size_t low = 0, high = los->name_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(los->names[middle].key, key) <= 0) low = middle + 1;
        else high = middle;
    }
    return low && strcmp(los->names[low - 1].key, key) == 0 ? &los->names[low - 1] : NULL;
}

static inline const char *hexlos_own_label(const hexlos *los, int id) {
    return los->labels && hexlos_has(los, id) && *los->labels[id] ? los->labels[id] : NULL;
}

static inline long long hxl_col(const hexlos *los, int id) {
    return (long long)los->first_col + (uint32_t)id % los->cols;
}

static inline long long hxl_row(const hexlos *los, int id) {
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
        long long col = hxl_col(los, id), row = hxl_row(los, id);
        snprintf(label, HEXLOS_LABEL_SIZE, "%02lld.%02lld", col, row);
    }
    return HEXLOS_OK;
}

/* The one id whose label is these digits without its point, as boards print them: 0505. */
static inline int hxl_run_together(const hexlos *los, const char *digits) {
    int found = -1, count = 0;
    for (int at = 2; digits[at + 1]; at++) {
        char label[16];
        int64_t col = 0, row = 0;
        int is_padded = (at > 2 && digits[0] == '0') || (digits[at + 2] && digits[at] == '0');
        snprintf(label, sizeof label, "%.*s.%.10s", at < 10 ? at : 10, digits, digits + at);
        const char *rest = hxl_number(label, '.', &col);
        if (is_padded || !rest || !hxl_number(rest, '\0', &row)) continue;
        int id = hxl_position(los, col, row);
        count += id >= 0;
        found = hxl_max(found, id);
    }
    return count == 1 ? found : -1;
}

/* The id that a label with no blanks round it names, though it be a hole; or -1. Writes its key. */
static inline int hxl_match(const hexlos *los, const char *text, char *key) {
    hxl_label_key(key, text);
    const hxl_name *name = hxl_find_name(los, key);
    if (name) return (int)name->id;
    size_t digits = strspn(text, "0123456789");
    if (!los->labels && !text[digits] && digits >= 4 && digits <= 12) {
        return hxl_run_together(los, text);
    }
    int64_t col, row;
    const char *rest = hxl_number(key, '.', &col);
    int id = rest && hxl_number(rest, '\0', &row) ? hxl_position(los, col, row) : -1;
    /* A hex with a label of its own has no other: on joined sheets, 12.34 would mislead. */
    return hexlos_own_label(los, id) ? -1 : id;
}

/* Whether this may be another hex's label that has been through a spreadsheet: 12.3 for 12.30.
 * The text has room for three more characters. */
static inline int hxl_lost_zeros(const hexlos *los, int id, char *text, char *key) {
    char label[HEXLOS_LABEL_SIZE];
    int64_t number;
    const char *rest = hxl_number(text, strchr(text, ',') ? ',' : '.', &number);
    if (!rest || *rest == '-' || !hxl_number(rest, '\0', &number)) return 0;
    const hxl_name *name = hxl_find_name(los, key);
    hexlos_label(los, id, label);
    if (strcmp(label, text) == 0 || (name && strcmp(name->text, text) == 0)) return 0;
    for (int zeros = 0; zeros < 3; zeros++) {
        memcpy(text + strlen(text), "0", 2);
        int other = hxl_match(los, text, key);
        if (other == id || hexlos_label(los, other, label) != HEXLOS_OK) continue;
        size_t length = strlen(label), end = strlen(rest);
        if (length >= end && strcmp(label + length - end, rest) == 0) return 1;
    }
    return 0;
}

static inline int hexlos_id(const hexlos *los, const char *label) {
    label = hxl_past_blanks(label);
    size_t length = 0;
    while (*hxl_past_blanks(label + length)) {
        length = (size_t)(hxl_past_blanks(label + length) - label) + 1;
    }
    char *text = (char *)calloc(2, length + 4);
    if (!text) return HEXLOS_NO_MEMORY;
    char *key = text + length + 4;
    memcpy(text, label, length);
    int id = hxl_match(los, text, key);
    if (!hexlos_has(los, id) || hxl_lost_zeros(los, id, text, key)) id = HEXLOS_NO_SUCH_HEX;
    free(text);
    return id;
}

/* Axial coordinates from id 0: q grows to the right, and r down the page. */
static inline int hxl_q(const hexlos *los, int id) {
    int cols = (int)los->cols;
    return id % cols - (los->flat_topped ? 0 : (id / cols + los->shifted) / 2);
}

static inline int hxl_r(const hexlos *los, int id) {
    int cols = (int)los->cols;
    return id / cols - (los->flat_topped ? (id % cols + los->shifted) / 2 : 0);
}

static inline int hxl_hex_distance(int dq, int dr) {
    return (abs(dq) + abs(dr) + abs(dq + dr)) / 2;
}

static inline int hexlos_distance(const hexlos *los, int a, int b) {
    if (!hexlos_has(los, a) || !hexlos_has(los, b)) return HEXLOS_NO_SUCH_HEX;
    return hxl_hex_distance(hxl_q(los, b) - hxl_q(los, a), hxl_r(los, b) - hxl_r(los, a));
}

/* ---- Opening -------------------------------------------------------------------------------- */

enum { HXL_NO_MATRIX = 1 }; /* the one feature that this reader knows */

static inline int hxl_heights_rise(const uint8_t *file, uint32_t layers) {
    if (layers < 1 || layers > 8 || file[80] || file[81]) return 0;
    for (uint32_t layer = 1; layer < layers; layer++) {
        uint32_t pair = hxl_u32(file + 78 + 2 * layer); /* the last height, and this */
        if (pair >> 16 <= (pair & 0xFFFF)) return 0;
    }
    return 1;
}

static inline int hxl_read_header(hexlos *los, const uint8_t *file, size_t size) {
    if (size < 8 || memcmp(file, "\x89HEXLOS\n", 8) != 0) return HEXLOS_NOT_HEXLOS;
    if (size < 4096) return HEXLOS_TRUNCATED;
    uint32_t version = hxl_u32(file + 8), entries = hxl_u32(file + 72);
    uint64_t length = hxl_u64(file + 32);
    if (version == 1) return HEXLOS_VERSION_1;
    if (version != 2) return version ? HEXLOS_NEWER : HEXLOS_DAMAGED;
    if (length == 0) return HEXLOS_UNFINISHED;
    if (hxl_crc32(file + 16, 4080) != hxl_u32(file + 12)) return HEXLOS_DAMAGED;
    los->layers = hxl_u32(file + 68);
    if (hxl_u32(file + 96) > HXL_NO_MATRIX) return HEXLOS_NEWER;
    if (!hxl_heights_rise(file, los->layers)) return HEXLOS_DAMAGED;
    los->rows = hxl_u32(file + 40);
    los->cols = hxl_u32(file + 44);
    if (los->rows < 1 || los->rows > 4096 || los->cols < 1 || los->cols > 4096) {
        return HEXLOS_DAMAGED;
    }
    uint32_t layout = hxl_u32(file + 48);
    if (layout > 3 || entries < 3 || entries > 62) return HEXLOS_DAMAGED;
    if (size < length) return HEXLOS_TRUNCATED;

    for (uint32_t layer = 1; layer < los->layers; layer++) {
        los->heights[layer] = (uint16_t)hxl_u32(file + 80 + 2 * layer);
    }
    los->size = los->rows * los->cols;
    los->across = (los->cols + 7) / 8;
    los->down = (los->rows + 7) / 8;
    los->tile_count = los->down * los->across;
    los->per_across = UINT32_MAX / los->across + UINT64_C(1);
    los->first_col = (int32_t)hxl_u32(file + 52);
    los->first_row = (int32_t)hxl_u32(file + 56);
    los->rows_rise_up = hxl_u32(file + 60) != 0;
    los->flat_topped = layout < 2;
    los->shifted = (int)((layout + (los->flat_topped ? hxl_col(los, 0) : hxl_row(los, 0))) & 1);
    los->walks = hxl_u32(file + 96) == HXL_NO_MATRIX;
    if (los->walks) los->layers = 0;
    los->file = file;
    los->length = length;
    los->entries = entries;
    return HEXLOS_OK;
}

typedef struct hxl_bytes {
    const uint8_t *at;
    size_t size;
} hxl_bytes;

static inline int hxl_find(const hexlos *los, int number, hxl_bytes *dataset) {
    const uint8_t *entry = los->file + 128 + 64 * number;
    uint64_t offset = hxl_u64(entry), size = hxl_u64(entry + 8);
    if (offset < 4096 || offset > los->length || size > los->length - offset) return HEXLOS_DAMAGED;
    dataset->at = los->file + offset;
    dataset->size = (size_t)size;
    if (size >= 1024 && memcmp(dataset->at - 16, los->file + 16, 16) != 0) return HEXLOS_MOVED;
    return HEXLOS_OK;
}

static inline int hxl_find_checked(const hexlos *los, int number, hxl_bytes *dataset) {
    int error = hxl_find(los, number, dataset);
    if (error) return error;
    uint32_t checksum = hxl_u32(los->file + 128 + 64 * number + 16);
    int is_right = dataset->size <= INT32_MAX && hxl_crc32(dataset->at, dataset->size) == checksum;
    return is_right ? HEXLOS_OK : HEXLOS_DAMAGED;
}

/* A dataset's number in the directory, or -1. */
static inline int hxl_entry_named(const hexlos *los, const char *name) {
    for (int number = 0; number < (int)los->entries; number++) {
        if (memcmp(los->file + 128 + 64 * number + 24, name, strlen(name) + 1) == 0) return number;
    }
    return -1;
}

#define HXL_ANY_SIZE 0u

/* Finds a checked dataset, which must have this size. An optional one that is absent is at NULL. */
static inline int hxl_dataset(const hexlos *los, const char *name, size_t size, int is_optional,
                              hxl_bytes *dataset) {
    int number = hxl_entry_named(los, name);
    dataset->at = NULL;
    dataset->size = 0;
    if (number < 0) return is_optional ? HEXLOS_OK : HEXLOS_DAMAGED;
    int error = hxl_find_checked(los, number, dataset);
    return !error && size != HXL_ANY_SIZE && dataset->size != size ? (int)HEXLOS_DAMAGED : error;
}

static inline int hxl_has_shared_blocks(const hexlos *los) {
    if (los->word_count < HXL_SHARED) return 0;
    for (uint32_t n = 0; n < HXL_SHARED; n++) {
        if (hxl_word(los, n) != (n < HXL_FULL ? 0 : UINT64_MAX)) return 0;
    }
    return 1;
}

static inline int hxl_read_matrix(hexlos *los) {
    hxl_bytes tiers, words;
    int error = hxl_find_checked(los, 0, &tiers);
    if (!error) error = hxl_find(los, 1, &words);
    if (error) return error;

    los->tiers = tiers.at;
    los->words = words.at;
    los->word_count = words.size / 8;
    uint32_t tier_count = los->tile_count * los->layers;
    if (tiers.size != 32 * tier_count || !hxl_has_shared_blocks(los)) return HEXLOS_DAMAGED;
    for (uint32_t tier = 0; tier < tier_count; tier++) {
        hxl_rectangle reach = hxl_reach(los, tier);
        uint32_t slots = reach.height * reach.width * los->layers;
        if ((uint64_t)reach.top + reach.height > los->down ||
            (uint64_t)reach.left + reach.width > los->across || reach.start > los->word_count ||
            (slots + 31) / 32 > los->word_count - reach.start) {
            return HEXLOS_DAMAGED;
        }
    }
    return HEXLOS_OK;
}

static inline void hxl_add_name(hexlos *los, hxl_json *json, const char *text, uint32_t id) {
    hxl_name *name = &los->names[los->name_count++];
    name->key = json->out;
    name->text = text;
    name->id = id;
    json->out = hxl_label_key(json->out, text);
}

static inline int hxl_read_aliases(hexlos *los, hxl_json *json) {
    if (!hxl_seek(json, "aliases") || !hxl_take(json, '{')) return 0;
    if (hxl_take(json, '}')) return 1;
    do {
        const char *text = hxl_string(json);
        if (!text || !hxl_take(json, ':')) return 0;
        uint32_t id = hxl_whole(json, los->size);
        if (id == los->size) return 0;
        hxl_add_name(los, json, text, id);
    } while (hxl_take(json, ','));
    return hxl_take(json, '}');
}

static inline int hxl_read_labels(hexlos *los, hxl_json *json) {
    for (uint32_t id = 0; id < los->size; id++) {
        if (!hxl_take(json, id ? ',' : '[')) return 0;
        const char *text = los->labels[id] = hxl_string(json);
        if (!text) return 0;
        if (*text) hxl_add_name(los, json, text, id);
    }
    return hxl_take(json, ']') && hxl_peek(json) < 0;
}

/* By key, and then in the order of reading. */
static inline int hxl_compare_names(const void *first, const void *second) {
    const char *a = ((const hxl_name *)first)->key;
    const char *b = ((const hxl_name *)second)->key;
    int order = strcmp(a, b);
    return order ? order : (a > b) - (a < b);
}

static inline int hxl_read_names(hexlos *los) {
    hxl_bytes meta_bytes, label_bytes;
    int error = hxl_dataset(los, "meta", HXL_ANY_SIZE, 0, &meta_bytes);
    if (!error) error = hxl_dataset(los, "map/labels", HXL_ANY_SIZE, 0, &label_bytes);
    if (error) return error;

    size_t most_names = los->size + meta_bytes.size / 4; /* the shortest alias is "":0 */
    los->text = (char *)calloc(2, meta_bytes.size + label_bytes.size + 1); /* texts, and keys */
    los->labels = (const char **)calloc(los->size, sizeof *los->labels);
    los->names = (hxl_name *)calloc(most_names, sizeof *los->names);
    if (!los->text || !los->labels || !los->names) return HEXLOS_NO_MEMORY;
    hxl_json meta = {meta_bytes.at, meta_bytes.at + meta_bytes.size, los->text};
    hxl_json labels = {label_bytes.at, label_bytes.at + label_bytes.size,
                       los->text + 2 * meta_bytes.size};
    if (!hxl_read_aliases(los, &meta) || !hxl_read_labels(los, &labels)) return HEXLOS_DAMAGED;
    qsort(los->names, los->name_count, sizeof *los->names, hxl_compare_names);
    return HEXLOS_OK;
}

static inline int hxl_list_spots(hexlos *los) {
    hxl_bytes flags = {NULL, 0};
    int error =
        los->layers ? (int)HEXLOS_OK : hxl_dataset(los, "map/present", los->size, 0, &flags);
    if (error) return error;
    uint32_t *spot = los->spots = (uint32_t *)malloc(los->size * sizeof(uint32_t));
    if (!spot) return HEXLOS_NO_MEMORY;
    for (uint32_t y = 0; y < los->rows; y++) {
        for (uint32_t x = 0; x < los->cols; x++) {
            uint32_t tile = y / 8 * los->across + x / 8, place = y % 8 * 8 + x % 8;
            uint64_t present = flags.at ? *flags.at++ : hxl_present(los, tile) >> place & 1;
            *spot++ = present ? tile * 64 + place : HXL_NO_SPOT;
        }
    }
    return HEXLOS_OK;
}

/* Without the memory for it there is no table, and lookups work all the same. */
static inline void hxl_fill_table(hexlos *los) {
    uint32_t count = los->tile_count;
    if (count > HEXLOS_TABLE_TILES || los->word_count > UINT32_MAX) return;
    uint32_t *table = (uint32_t *)calloc(count, count * sizeof(uint32_t));
    for (uint32_t from = 0; table && from < count; from++) {
        for (uint32_t to = from; to < count; to++) {
            uint64_t block = hxl_ground_block(los, from, to);
            table[from * (size_t)count + to] = (uint32_t)block;
        }
    }
    los->table = table;
}

static const uint64_t hxl_unchanging = 0; /* what is watched where nothing is mapped */

static inline int hxl_read(hexlos *los, const void *bytes, size_t size) {
    hxl_bytes dataset;
    los->watched = los->mapping ? (const uint64_t *)los->mapping + 1 : &hxl_unchanging;
    los->expected = *los->watched;
    int error = hxl_read_header(los, (const uint8_t *)bytes, size);
    for (int number = 0; !error && size <= HXL_WHOLE_FILE && number < (int)los->entries; number++) {
        error = hxl_find_checked(los, number, &dataset);
    }
    los->stored_only = hxl_entry_named(los, "rule/code") < 0;
    if (!error && los->layers) error = hxl_read_matrix(los);
    if (!error && !los->layers && los->stored_only) error = HEXLOS_DAMAGED;
    if (!error) error = hxl_list_spots(los);
    if (!error && hxl_u32(los->file + 64)) error = hxl_read_names(los);
    if (!error && los->layers) hxl_fill_table(los);
    los->land = (struct hxl_land **)calloc(1, sizeof *los->land);
    if (!error && !los->land) error = HEXLOS_NO_MEMORY;
    if (error) hexlos_close(los); /* an empty map, on which every query is an error */
    return error;
}

static inline int hexlos_from_bytes(hexlos *los, const void *bytes, size_t size) {
    memset(los, 0, sizeof *los);
    return hxl_read(los, bytes, size);
}

#if defined(_WIN32)

static inline void hxl_unmap(hexlos *los) {
    UnmapViewOfFile(los->mapping);
    los->mapping = NULL;
}

/* Sets the copy or the mapping. Windows lets nobody shorten a file while it is mapped. */
static inline int hxl_load(hexlos *los, const char *path) {
    wchar_t wide[4096];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, 4096)) return HEXLOS_CANNOT_OPEN;
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE) return HEXLOS_CANNOT_OPEN;
    LARGE_INTEGER length;
    int error = HEXLOS_CANNOT_OPEN;
    if (GetFileSizeEx(file, &length) && (uint64_t)length.QuadPart <= SIZE_MAX) {
        los->file_size = (size_t)length.QuadPart;
        HANDLE section = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
        if (section) {
            los->mapping = MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0);
            if (los->mapping) error = HEXLOS_OK;
            CloseHandle(section);
        }
        if (los->file_size == 0) error = HEXLOS_NOT_HEXLOS;
    }
    CloseHandle(file);
    if (error || los->file_size > HXL_WHOLE_FILE) return error;
    los->copy = malloc(los->file_size);
    if (los->copy) memcpy(los->copy, los->mapping, los->file_size);
    hxl_unmap(los);
    return los->copy ? HEXLOS_OK : HEXLOS_NO_MEMORY;
}

#elif defined(HEXLOS_HAS_OPEN)

static inline void hxl_unmap(hexlos *los) {
    munmap(los->mapping, los->file_size);
    close(los->descriptor);
}

/* Sets the copy or the mapping. */
static inline int hxl_load(hexlos *los, const char *path) {
    int file = open(path, O_RDONLY), error = HEXLOS_CANNOT_OPEN;
    if (file < 0) return error;
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size <= SIZE_MAX) {
        size_t size = (size_t)facts.st_size;
        if (size > HXL_WHOLE_FILE) {
            void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
            if (mapping != MAP_FAILED) {
                fcntl(file, F_SETFD, FD_CLOEXEC);
                los->mapping = mapping;
                los->file_size = size;
                los->descriptor = file;
                return HEXLOS_OK;
            }
        } else {
            char *copy = (char *)(los->copy = malloc(size + 1));
            size_t *done = &los->file_size;
            ssize_t count = 1;
            while (copy && (count = read(file, copy + *done, size - *done)) > 0) {
                *done += (size_t)count;
            }
            error = !copy ? HEXLOS_NO_MEMORY : count < 0 ? HEXLOS_CANNOT_OPEN : HEXLOS_OK;
        }
    }
    close(file);
    return error;
}

#endif

#ifdef HEXLOS_HAS_OPEN
static inline int hexlos_open(hexlos *los, const char *path) {
    memset(los, 0, sizeof *los);
    int error = hxl_load(los, path);
    if (!error) return hxl_read(los, los->mapping ? los->mapping : los->copy, los->file_size);
    hexlos_close(los);
    return error;
}
#endif

/* Whether a mapped file still has its header, which is the first thing that a copy replaces. */
static inline int hxl_is_same(const hexlos *los) { return *los->watched == los->expected; }

/* The same, and that it has not been cut short. That costs a system call. */
static inline int hxl_is_whole(const hexlos *los) {
#if defined(HEXLOS_HAS_OPEN) && !defined(_WIN32)
    struct stat facts;
    if (los->mapping && fstat(los->descriptor, &facts) == 0 &&
        (uint64_t)facts.st_size < los->length) {
        return 0;
    }
#endif
    return hxl_is_same(los);
}

/* ---- The rule ------------------------------------------------------------------------------- */

/* Why a line is blocked. Of two reasons, the lesser is given. Up to 16 tests follow HXL_SLOPE. */
enum {
    HXL_CLEAR,
    HXL_CLOSE_RANGE,
    HXL_SLOPE,
    HXL_FIRST_TEST,
    HXL_OVERTOP = HXL_FIRST_TEST + 16,
    HXL_WALL,
    HXL_OVERLAY,
    HXL_HINDERED,
    HXL_OUT_OF_RANGE
};

enum { HXL_BY_TABLE = 1, HXL_EXACT = 2 }; /* the kinds of slope */
enum { HXL_ENDLESS = 32767 }; /* more than any rise or range */
enum { HXL_STACK = 32, HXL_OPS = 14 };
enum { HXL_TABLED_RANGES = 96, HXL_TABLED_CLIMBS = 16 }; /* below these, tests are tabulated */

/* How many values each instruction of a test takes from the stack. Each leaves one. */
static const int hxl_operands[HXL_OPS] = {0, 0, 2, 2, 2, 1, 1, 2, 2, 2, 2, 2, 3, 2};

typedef struct hxl_table {
    int rows, cols;
    const int32_t *values;
} hxl_table;

typedef struct hxl_test {
    char name[41];
    int length;
    const int32_t *code; /* an op and an argument for each instruction */
} hxl_test;

/* The dataset `rule/code`: when a top is in the way, and the rule's options. */
typedef struct hxl_rule {
    int both, overtop, max_range, eye, limit, greatest, corners, close_range, units_block, slopes;
    int table_count, test_count, runs, slope_count;
    hxl_table tables[16];
    hxl_test tests[16];
    int32_t *words; /* which the tables and tests point into */
    int16_t *steeper; /* by slope and then run: the least rise that is steeper than that slope */
    int8_t *passing; /* see hxl_tabulate; NULL if there are no tests */
} hxl_rule;

typedef struct hxl_words {
    const int32_t *at, *end;
    int damaged;
} hxl_words;

/* The next word. If there is none within these bounds, it notes the damage and gives the least. */
static inline int hxl_next(hxl_words *words, int least, int most) {
    if (words->at < words->end && *words->at >= least && *words->at <= most) return *words->at++;
    words->damaged = 1;
    return least;
}

static inline void hxl_read_test(hxl_test *test, hxl_words *words, int table_count, int most) {
    int letters = hxl_next(words, 1, 40), depth = 0;
    for (int n = 0; n < letters; n++) test->name[n] = (char)hxl_next(words, 32, 126);
    test->length = hxl_next(words, 1, most);
    test->code = words->at;
    for (int n = 0; n < test->length; n++) {
        int op = hxl_next(words, 0, HXL_OPS - 1);
        if (op == 1) hxl_next(words, 0, 3);
        else if (op == 5 || op == 6) hxl_next(words, 1, INT32_MAX);
        else if (op == 13) hxl_next(words, 0, table_count - 1);
        else hxl_next(words, INT32_MIN, INT32_MAX);
        depth += 1 - hxl_operands[op];
        if (depth < 1 || depth > HXL_STACK) words->damaged = 1;
    }
    if (depth != 1) words->damaged = 1;
}

static inline int hxl_read_thresholds(hxl_rule *rule, const hexlos *los) {
    hxl_bytes table;
    int error = hxl_dataset(los, "thresholds", HXL_ANY_SIZE, 0, &table);
    if (error) return error;
    size_t runs = (size_t)rule->runs, count = table.size / 2 / runs;
    if (count == 0 || table.size != 2 * runs * count) return HEXLOS_DAMAGED;
    if (!(rule->steeper = (int16_t *)malloc(table.size))) return HEXLOS_NO_MEMORY;
    rule->slope_count = (int)count;
    for (size_t run = 0; run < runs; run++) {
        for (size_t slope = 1; slope < count; slope++) {
            rule->steeper[(slope - 1) * runs + run] = hxl_i16(table.at + 2 * (run * count + slope));
        }
        rule->steeper[(count - 1) * runs + run] = HXL_ENDLESS;
    }
    return HEXLOS_OK;
}

static inline int hxl_read_rule(hxl_rule *rule, const hexlos *los) {
    hxl_bytes code;
    int error = hxl_dataset(los, "rule/code", HXL_ANY_SIZE, 0, &code);
    if (error) return error;
    if (code.size == 0 || code.size % 4) return HEXLOS_DAMAGED;
    if (!(rule->words = (int32_t *)malloc(code.size))) return HEXLOS_NO_MEMORY;
    for (size_t n = 0; n < code.size / 4; n++) rule->words[n] = (int32_t)hxl_u32(code.at + 4 * n);

    hxl_words words = {rule->words, rule->words + code.size / 4, 0};
    rule->both = hxl_next(&words, 0, 1);
    rule->overtop = hxl_next(&words, 0, 1);
    int range = hxl_next(&words, -1, INT32_MAX);
    rule->max_range = range < 0 ? (int)HXL_ENDLESS : range;
    rule->eye = hxl_next(&words, 0, HXL_MAX_LEVELS);
    rule->limit = hxl_next(&words, 0, INT32_MAX);
    rule->greatest = hxl_next(&words, 0, 1);
    rule->corners = hxl_next(&words, 0, 1);
    rule->close_range = hxl_next(&words, 0, 4);
    rule->units_block = hxl_next(&words, 0, INT32_MAX);
    rule->slopes = hxl_next(&words, 0, HXL_EXACT);
    rule->table_count = hxl_next(&words, 0, 16);
    for (hxl_table *table = rule->tables; table < rule->tables + rule->table_count; table++) {
        table->rows = hxl_next(&words, 1, 65536);
        table->cols = hxl_next(&words, 1, 65536 / table->rows);
        table->values = words.at;
        for (int n = 0; n < table->rows * table->cols; n++) hxl_next(&words, INT32_MIN, INT32_MAX);
    }
    rule->test_count = hxl_next(&words, 0, 16);
    for (int n = 0, instructions = 0; n < rule->test_count; n++) {
        hxl_read_test(&rule->tests[n], &words, rule->table_count, 256 - instructions);
        instructions += rule->tests[n].length;
    }
    if (words.damaged || words.at != words.end) return HEXLOS_DAMAGED;

    /* No two positions are further apart than the last run. */
    int along = (int)(los->flat_topped ? los->rows : los->cols), lines = (int)los->size / along;
    rule->runs = hxl_max(lines, along + lines / 2);
    return rule->slopes == HXL_BY_TABLE ? hxl_read_thresholds(rule, los) : (int)HEXLOS_OK;
}

/* The name of a reason, or NULL for HXL_CLEAR. */
static inline const char *hxl_named(const hxl_rule *rule, int reason) {
    static const char *const first[] = {NULL, "close-range", "slope"};
    static const char *const last[] = {"overtop", "wall", "overlay", "hindrance", "out-of-range"};
    if (reason < HXL_FIRST_TEST) return first[reason];
    return reason < HXL_OVERTOP ? rule->tests[reason - HXL_FIRST_TEST].name
                                : last[reason - HXL_OVERTOP];
}

/* A binary search, by masks, since its branches would be mispredicted. */
static inline int hxl_slope_rank(const hxl_rule *rule, int rise, int run) {
    const int gentle = 8; /* most slopes are less, so the search tries those first */
    int slope = 0, count = rule->slope_count;
    if (count > gentle && rise < rule->steeper[(gentle - 1) * rule->runs + run]) count = gentle;
    for (; count > 1; count -= count / 2) {
        slope += count / 2 & -(rule->steeper[(slope + count / 2 - 1) * rule->runs + run] <= rise);
    }
    return slope;
}

/* The slope's rank in the table, or rise / run where there is no table. */
static inline double hxl_slope(const hxl_rule *rule, int rise, int run) {
    if (rise <= 0 || run == 0) return 0;
    return rule->slopes == HXL_BY_TABLE ? hxl_slope_rank(rule, rise, run) : (double)rise / run;
}

/* Hindrance is added up, or its greatest counts. */
static inline int hxl_add_points(const hxl_rule *rule, int points, int more) {
    return rule->greatest ? hxl_max(points, more) : points + more;
}

static inline int64_t hxl_from_one(int64_t index, int count) {
    return index <= 1 ? 0 : index < count ? index - 1 : count - 1;
}

static inline int64_t hxl_table_value(const hxl_table *table, int64_t row, int64_t col) {
    int64_t at = hxl_from_one(row, table->rows) * table->cols + hxl_from_one(col, table->cols);
    return table->values[at];
}

/* The reason of the first test that holds, or HXL_CLEAR. Sums and products are unsigned, since a
 * forged file's may overflow. */
static inline int hxl_failed_test(const hxl_rule *rule, int rise, int climb, int run, int range) {
    const int variables[] = {rise, climb, run, range};
    int64_t stack[HXL_STACK];
    stack[0] = 0;
    for (int number = 0; number < rule->test_count; number++) {
        const int32_t *code = rule->tests[number].code;
        for (int n = 0, depth = 0; n < rule->tests[number].length; n++) {
            int op = code[2 * n], k = code[2 * n + 1];
            depth -= hxl_operands[op];
            int64_t *a = &stack[depth++];
            switch (op) {
            case 0: *a = k; break;
            case 1: *a = variables[k]; break;
            case 2: *a = (int64_t)((uint64_t)a[0] + (uint64_t)a[1]); break;
            case 3: *a = (int64_t)((uint64_t)a[0] - (uint64_t)a[1]); break;
            case 4: *a = (int64_t)((uint64_t)a[0] * (uint64_t)a[1]); break;
            case 5: *a = a[0] / k - (a[0] % k < 0); break;
            case 6: *a = (a[0] % k + k) % k; break;
            case 7: *a = a[0] < a[1]; break;
            case 8: *a = a[0] <= a[1]; break;
            case 9: *a = a[0] == a[1]; break;
            case 10: *a = a[0] < a[1] ? a[0] : a[1]; break;
            case 11: *a = a[0] > a[1] ? a[0] : a[1]; break;
            case 12: *a = a[0] ? a[1] : a[2]; break;
            default: *a = hxl_table_value(&rule->tables[k], a[0], a[1]); break;
            }
        }
        if (stack[0]) return HXL_FIRST_TEST + number;
    }
    return HXL_CLEAR;
}

/* For the commonest lines, by range, climb and run: up to this rise, no test holds. */
static inline int hxl_tabulate(hxl_rule *rule) {
    rule->passing = (int8_t *)calloc(HXL_TABLED_RANGES * HXL_TABLED_CLIMBS, HXL_TABLED_RANGES);
    if (!rule->passing) return HEXLOS_NO_MEMORY;
    for (int row = 0; row < hxl_min(rule->runs, HXL_TABLED_RANGES) * HXL_TABLED_CLIMBS; row++) {
        int range = row / HXL_TABLED_CLIMBS, climb = row % HXL_TABLED_CLIMBS;
        int most = rule->overtop ? climb : (int)HXL_TABLED_CLIMBS;
        for (int run = 1; run < range; run++) {
            int8_t *rise = &rule->passing[row * HXL_TABLED_RANGES + run];
            while (*rise < most && !hxl_failed_test(rule, *rise + 1, climb, run, range)) ++*rise;
        }
    }
    return HEXLOS_OK;
}

/* ---- The land ------------------------------------------------------------------------------- */

/* A hex's fields. The last three are its walls towards the neighbours with greater addresses. */
enum {
    HXL_LEVEL,
    HXL_CREST,
    HXL_OBSTACLE,
    HXL_HINDRANCE,
    HXL_SMOKE_LEVELS,
    HXL_SMOKE_POINTS,
    HXL_OPAQUE,
    HXL_ENEMY,
    HXL_FRIENDLY,
    HXL_WALLS,
    HXL_FIELDS = HXL_WALLS + 3
};

enum { HXL_HOLE = -32768 }; /* the level of a hole */
enum { HXL_SAME, HXL_ONLY_HIDES, HXL_MAY_OPEN }; /* how a hex differs from the file's */

typedef int16_t hxl_fields[HXL_FIELDS];

typedef struct hxl_place {
    int16_t q, r;
    int32_t address;
} hxl_place;

/* The map as it now stands. A hex's address is linear in its axial coordinates, so that a step is
 * an addition, and there is a margin of holes all round, so that no step needs a check. */
typedef struct hxl_land {
    hxl_rule rule;
    int stride, q_step, r_step;
    int around[6]; /* clockwise, from up the page */
    size_t count; /* of addresses */
    hxl_place *places; /* by id */
    int32_t *ids; /* by address, or -1 */
    const char **terrain; /* by id, pointing into `kinds`; or NULL */
    char *kinds;
    hxl_fields *built;

    /* A game has its own of the rest. */
    hxl_fields *fields;
    int16_t *highest; /* by address: a line that passes over this need not look at the fields */
    hxl_place *changed; /* the hexes that differ from the file's */
    int32_t *entries; /* by id: where the hex is in `changed` */
    int changed_count;
    int opening; /* how many of those may open a line that was blocked */
} hxl_land;

static inline int hxl_is_hole(const hxl_land *land, int address) {
    return land->fields[address][HXL_LEVEL] == HXL_HOLE;
}

static inline int hxl_ground(const hxl_land *land, int address) {
    return land->fields[address][HXL_LEVEL] + land->fields[address][HXL_CREST];
}

/* Which field of the lesser address is the wall between two that touch. */
static inline int hxl_wall_field(const hxl_land *land, int one, int other) {
    return HXL_WALLS + (abs(one - other) > 1) + (abs(one - other) == land->stride);
}

static inline int hxl_wall_levels(const hxl_land *land, int one, int other) {
    return land->fields[hxl_min(one, other)][hxl_wall_field(land, one, other)];
}

/* The top of the wall between two addresses, or HXL_HOLE if there is none. */
static inline int hxl_wall_top(const hxl_land *land, int one, int other) {
    int levels = hxl_wall_levels(land, one, other);
    return levels ? hxl_max(hxl_ground(land, one), hxl_ground(land, other)) + levels
                  : (int)HXL_HOLE;
}

/* Sets `highest` for a hex. Returns the highest of its tops and its walls' tops. */
static inline int hxl_find_highest(hxl_land *land, int address) {
    const int16_t *hex = land->fields[address];
    land->highest[address] = HXL_HOLE;
    if (hxl_is_hole(land, address)) return HXL_HOLE;
    int top = hxl_ground(land, address) + hxl_max(hex[HXL_OBSTACLE], hex[HXL_SMOKE_LEVELS]);
    for (int side = 0; side < 6; side++) {
        top = hxl_max(top, hxl_wall_top(land, address, address + land->around[side]));
    }
    int at_any_height = hex[HXL_OPAQUE] | hex[HXL_ENEMY] | hex[HXL_FRIENDLY];
    land->highest[address] =
        (int16_t)(at_any_height ? (int)HXL_ENDLESS : hxl_min(top, HXL_ENDLESS));
    return top;
}

static inline int hxl_read_hexes(hxl_land *land, const hexlos *los) {
    hxl_bytes levels, crests, obstacles, hindrance;
    int error = hxl_dataset(los, "map/level", 2 * los->size, 0, &levels);
    if (!error) error = hxl_dataset(los, "map/crest", los->size, 0, &crests);
    if (!error) error = hxl_dataset(los, "map/obstacle", 2 * los->size, 0, &obstacles);
    if (!error) error = hxl_dataset(los, "map/hindrance", los->size, 1, &hindrance);
    for (int id = 0; !error && id < (int)los->size; id++) {
        int q = hxl_q(los, id), r = hxl_r(los, id);
        hxl_place place = {(int16_t)q, (int16_t)r,
                           land->stride + 1 + q * land->q_step + r * land->r_step};
        land->places[id] = place;
        land->ids[place.address] = id;
        if (!hexlos_has(los, id)) continue;
        int16_t *hex = land->fields[place.address];
        hex[HXL_LEVEL] = hxl_i16(levels.at + 2 * id);
        hex[HXL_CREST] = crests.at[id];
        hex[HXL_OBSTACLE] = hxl_i16(obstacles.at + 2 * id);
        if (hindrance.at) hex[HXL_HINDRANCE] = hindrance.at[id];
        if (hex[HXL_LEVEL] < -HXL_MAX_HEIGHT || hex[HXL_CREST] > 1 || hex[HXL_OBSTACLE] < 0) {
            error = HEXLOS_DAMAGED;
        }
    }
    return error;
}

static inline int hxl_read_walls(hxl_land *land, const hexlos *los) {
    hxl_bytes walls;
    int error = hxl_dataset(los, "map/walls", HXL_ANY_SIZE, 1, &walls);
    if (error) return error;
    if (walls.size % 12) return HEXLOS_DAMAGED;
    for (size_t at = 0; at < walls.size; at += 12) {
        int a = (int)hxl_u32(walls.at + at), b = (int)hxl_u32(walls.at + at + 4);
        uint32_t levels = hxl_u32(walls.at + at + 8);
        if (hexlos_distance(los, a, b) != 1 || levels > HXL_MAX_LEVELS) return HEXLOS_DAMAGED;
        int one = land->places[a].address, other = land->places[b].address;
        land->fields[hxl_min(one, other)][hxl_wall_field(land, one, other)] = (int16_t)levels;
    }
    return HEXLOS_OK;
}

static inline int hxl_read_terrain(hxl_land *land, const hexlos *los) {
    hxl_bytes codes, meta;
    int error = hxl_dataset(los, "map/terrain", 2 * los->size, 1, &codes);
    if (error || !codes.at) return error;
    if ((error = hxl_dataset(los, "meta", HXL_ANY_SIZE, 0, &meta)) != HEXLOS_OK) return error;
    land->kinds = (char *)malloc(meta.size + 1);
    land->terrain = (const char **)calloc(los->size, sizeof(char *));
    const char **kinds = (const char **)calloc(meta.size / 2 + 1, sizeof(char *));
    if (!land->kinds || !land->terrain || !kinds) error = HEXLOS_NO_MEMORY;

    hxl_json json = {meta.at, meta.at + meta.size, land->kinds};
    size_t count = 0;
    if (!error && hxl_seek(&json, "terrain") && hxl_seek(&json, "kinds")) {
        while (hxl_take(&json, count ? ',' : '[') && (kinds[count] = hxl_string(&json)) != NULL) {
            count++;
        }
    }
    for (uint32_t id = 0; !error && id < los->size; id++) {
        uint16_t code = (uint16_t)hxl_i16(codes.at + 2 * id);
        if (code < count) land->terrain[id] = kinds[code];
        else error = HEXLOS_DAMAGED;
    }
    free(kinds);
    return error;
}

static inline int hxl_read_land(hxl_land *land, const hexlos *los) {
    int flat = los->flat_topped, stride = land->stride = (int)(flat ? los->rows : los->cols) + 3;
    int q = land->q_step = flat ? stride : 1, r = land->r_step = flat ? 1 : stride;
    const int around[] = {-r, q - r, q, r, r - q, -q, -r};
    memcpy(land->around, around + !flat, sizeof land->around);
    land->count = ((flat ? los->cols : los->rows) + 2) * (size_t)stride + 2;
    land->places = (hxl_place *)calloc(los->size, sizeof(hxl_place));
    land->ids = (int32_t *)calloc(land->count, sizeof(int32_t));
    land->fields = land->built = (hxl_fields *)calloc(land->count, sizeof(hxl_fields));
    land->highest = (int16_t *)calloc(land->count, sizeof(int16_t));
    if (!land->places || !land->ids || !land->fields || !land->highest) return HEXLOS_NO_MEMORY;
    for (size_t address = 0; address < land->count; address++) {
        land->ids[address] = -1;
        land->fields[address][HXL_LEVEL] = HXL_HOLE;
    }
    int error = los->stored_only ? (int)HEXLOS_OK : hxl_read_rule(&land->rule, los);
    if (!error && land->rule.test_count) error = hxl_tabulate(&land->rule);
    if (!error) error = hxl_read_hexes(land, los);
    if (!error) error = hxl_read_walls(land, los);
    for (int address = 0; !error && address < (int)land->count; address++) {
        if (hxl_find_highest(land, address) > HXL_MAX_HEIGHT) error = HEXLOS_DAMAGED;
    }
    return error ? error : hxl_read_terrain(land, los);
}

static inline void hxl_free_land(hxl_land *land) {
    if (!land) return;
    free(land->rule.words);
    free(land->rule.steeper);
    free(land->rule.passing);
    free(land->places);
    free(land->ids);
    free(land->terrain);
    free(land->kinds);
    free(land->built);
    free(land->highest);
    free(land);
}

static inline int hxl_difference(const hxl_land *land, int address) {
    int difference = HXL_SAME;
    for (int field = 0; field < HXL_FIELDS; field++) {
        int more = land->fields[address][field] - land->built[address][field];
        if (more == 0) continue;
        /* Higher ground moves an end, or joins a hill, and points make an obstacle soft. Nor is it
         * certain that a taller top fails every test that a lower one does. */
        if (more < 0 || field <= HXL_CREST || field == HXL_HINDRANCE) return HXL_MAY_OPEN;
        if (land->rule.test_count && (field == HXL_OBSTACLE || field >= HXL_WALLS)) {
            return HXL_MAY_OPEN;
        }
        difference = HXL_ONLY_HIDES;
    }
    return difference;
}

/* Replaces a hex's fields. Returns the highest of its tops and its walls' tops. */
static inline int hxl_put(hxl_land *land, int address, const hxl_fields fields) {
    int before = hxl_difference(land, address);
    memcpy(land->fields[address], fields, sizeof(hxl_fields));
    int after = hxl_difference(land, address);
    int id = land->ids[address];
    if (before == HXL_SAME && after != HXL_SAME) {
        land->changed[land->entries[id] = land->changed_count++] = land->places[id];
    } else if (before != HXL_SAME && after == HXL_SAME) {
        hxl_place last = land->changed[land->entries[id]] = land->changed[--land->changed_count];
        land->entries[land->ids[last.address]] = land->entries[id];
    }
    land->opening += (after == HXL_MAY_OPEN) - (before == HXL_MAY_OPEN);
    for (int side = 0; side < 6; side++) hxl_find_highest(land, address + land->around[side]);
    return hxl_find_highest(land, address);
}

/* Whether a line's stored bit still holds, as far as is quick to tell. */
static inline int hxl_keeps(const hxl_land *land, int a, int b, int bit) {
    if (!bit && !land->opening) return 1;
    hxl_place from = land->places[a], to = land->places[b];
    int dq = to.q - from.q, dr = to.r - from.r;
    if (land->changed_count > 8 + 2 * hxl_hex_distance(dq, dr)) return 0; /* a walk costs less */
    int by_q = 2 * dq + dr, by_r = dq + 2 * dr;
    int width = hxl_max(abs(dq - dr), hxl_max(abs(by_q), abs(by_r)));
    for (int n = 0; n < land->changed_count; n++) {
        int q = land->changed[n].q - from.q, r = land->changed[n].r - from.r;
        if (3 * abs(dq * r - dr * q) > width) continue;
        int along = q * by_q + r * by_r;
        if (along >= 0 && along <= dq * by_q + dr * by_r) return 0;
    }
    return 1;
}

/* ---- One line ------------------------------------------------------------------------------- */

enum { HXL_BLOCKED = -100 }; /* in place of a line's points; no error has this number */

/* Walks the line between two centres, from its lower end.
 *
 * The offset between the ends is made of steps in two neighbouring directions: mostly `step`, and
 * `turns` times `step + aside`. At each run the line passes between an inner hex and the outer one,
 * `aside` from it. As in Bresenham's algorithm, `error` is its distance from the inner one, in
 * parts of which `span` reach the outer. It crosses one of the two, or both, the outer first. */
typedef struct hxl_line {
    const hxl_land *land;
    const hxl_rule *rule;
    int start, end, step, aside; /* addresses, and differences of address */
    int turns, span, along_sides;
    int crosses; /* the line passes through a hex whose centre is fewer than these parts away */
    int touches; /* the same for the hexes that count as on the line */
    int low, climb; /* the lower end's height, and the higher end's rise above it */
    int slope_row; /* where the overall slope is in `steeper` */
    int test_row; /* where the range and climb are in `passing`, or -1 */
    int close; /* whether the close-range rule takes the place of slopes */
    int reason, blocker;
    int left, right; /* the points so far, with the first hex of each hexside, and the second */
    hexlos_sight *notes; /* what hexlos_explain collects, or NULL */
} hxl_line;

static inline void hxl_aim(hxl_line *line, const hxl_land *land, int a, int b, int low, int high) {
    const hxl_rule *rule = &land->rule;
    hxl_place from = land->places[a], to = land->places[b];
    int dq = to.q - from.q, dr = to.r - from.r, span = hxl_hex_distance(dq, dr);
    int forward = dq > 0, step = land->q_step, aside = -land->r_step, turns = abs(dr);
    if (span == abs(dq + dr)) {
        forward = dq + dr > 0;
        aside = land->r_step - land->q_step;
    } else if (span == abs(dr)) {
        forward = dr > 0;
        step = land->r_step;
        aside = -land->q_step;
        turns = abs(dq);
    }
    /* Take the commoner direction as `step`. Along hexsides, put the lesser q and r first. */
    if (2 * turns > span || (2 * turns == span && !forward)) {
        step += aside;
        aside = -aside;
        turns = span - turns;
    }
    int corner = 2 * span - turns; /* a hex's corners reach a third of this to either side */
    line->land = land;
    line->rule = rule;
    line->start = from.address;
    line->end = to.address;
    line->step = forward ? step : -step;
    line->aside = forward ? aside : -aside;
    line->turns = turns;
    line->span = span;
    line->along_sides = 2 * turns == span;
    line->crosses = (corner + 2) / 3;
    line->touches = line->along_sides || rule->corners ? corner / 3 + 1 : line->crosses;
    line->low = low;
    line->climb = high - low;
    line->slope_row = hxl_slope_rank(rule, high - low, span) * rule->runs;
    int is_tabled = span < HXL_TABLED_RANGES && high - low < HXL_TABLED_CLIMBS;
    line->test_row = is_tabled ? (span * HXL_TABLED_CLIMBS + high - low) * HXL_TABLED_RANGES : -1;
    line->close = span <= rule->close_range;
    line->reason = span > rule->max_range ? HXL_OUT_OF_RANGE : HXL_CLEAR;
    line->blocker = line->left = line->right = 0;
    line->notes = NULL;
}

static inline int hxl_total(const hxl_line *line) {
    return line->rule->both ? hxl_min(line->left, line->right) : hxl_max(line->left, line->right);
}

static inline int hxl_is_steeper(const hxl_line *line, int rise, int run) {
    const hxl_rule *rule = line->rule;
    if (rule->slopes == HXL_BY_TABLE) return rise >= rule->steeper[line->slope_row + run];
    return rule->slopes == HXL_EXACT && rise * line->span > line->climb * run;
}

/* Why a top is in the way, or HXL_CLEAR. At close range, whatever stands on the line is. */
static inline int hxl_fault(const hxl_line *line, int top, int run) {
    const hxl_rule *rule = line->rule;
    int rise = top - line->low;
    if (line->close) return HXL_CLOSE_RANGE;
    if (rise <= 0) return HXL_CLEAR;
    if (hxl_is_steeper(line, rise, run)) return HXL_SLOPE;
    int failed = rule->test_count ? hxl_failed_test(rule, rise, line->climb, run, line->span) : 0;
    if (failed) return failed;
    return rule->overtop && rise > line->climb ? HXL_OVERTOP : HXL_CLEAR;
}

/* The quick look at a run's hexes, which most lines pass over. */
static inline int hxl_may_be_in_the_way(const hxl_line *line, int first, int last, int run) {
    int top = hxl_max(line->land->highest[first], line->land->highest[last]);
    int rise = top - line->low;
    if (top == HXL_ENDLESS || hxl_is_steeper(line, rise, run)) return 1;
    if (line->rule->overtop && rise > line->climb) return 1;
    const int8_t *passing = line->rule->passing;
    return passing && rise > (line->test_row < 0 ? 0 : passing[line->test_row + run]);
}

static inline void hxl_block(hxl_line *line, int reason, int address) {
    if (line->reason && line->reason <= reason) return;
    line->reason = reason;
    line->blocker = address;
}

/* The inner hex at a run, were the line this many parts further aside. */
static inline int hxl_inner(const hxl_line *line, int run, int parts) {
    return line->start + run * line->step + (run * line->turns + parts) / line->span * line->aside;
}

/* The first hex at a run whose centre is `within` of the line. */
static inline int hxl_first(const hxl_line *line, int run, int within) {
    return hxl_inner(line, run, within - 1);
}

static inline int hxl_last(const hxl_line *line, int run, int within) {
    return hxl_inner(line, run, line->span - within);
}

/* At close range, a hex no higher than this is part of the higher end's hill. */
static inline int hxl_lowest_after(const hxl_line *line, int run) {
    int lowest = line->low + line->climb;
    for (int later = run + 1; later < line->span; later++) {
        int one = line->land->fields[hxl_first(line, later, line->touches)][HXL_LEVEL];
        int other = line->land->fields[hxl_last(line, later, line->touches)][HXL_LEVEL];
        int level = hxl_min(one, other);
        if (level == HXL_HOLE || (line->along_sides && !line->rule->both)) {
            level = hxl_max(one, other);
        }
        if (level != HXL_HOLE) lowest = hxl_min(lowest, level);
    }
    return lowest;
}

static inline int hxl_is_friend(const hxl_land *land, int address) {
    return land->fields[address][HXL_FRIENDLY] > land->fields[address][HXL_ENEMY];
}

/* The ground, with the obstacle unless that is soft. */
static inline int hxl_solid_top(const hxl_land *land, int address) {
    int is_soft = land->rule.limit && land->fields[address][HXL_HINDRANCE];
    return hxl_ground(land, address) + (is_soft ? 0 : land->fields[address][HXL_OBSTACLE]);
}

/* Of a pair that both fail, the one with more of this blocks; under `both`, the other. */
static inline int hxl_bulk(const hxl_land *land, int address) {
    return hxl_solid_top(land, address) + 2 * HXL_ENDLESS * land->fields[address][HXL_OPAQUE];
}

static inline int hxl_solid_fault(const hxl_line *line, int address, int run, int hill) {
    const int16_t *hex = line->land->fields[address];
    int top = hxl_solid_top(line->land, address);
    int passes = line->close && top == hex[HXL_LEVEL] && top <= hxl_max(line->low, hill);
    int fault = passes ? (int)HXL_CLEAR : hxl_fault(line, top, run);
    return !fault && hex[HXL_OPAQUE] ? (int)HXL_OVERLAY : fault;
}

/* The points of a hex's soft obstacle and its smoke, where those are in the way. */
static inline int hxl_soft_points(const hxl_line *line, int address, int run) {
    if (!line->rule->limit) return 0;
    const int16_t *hex = line->land->fields[address];
    int ground = hxl_ground(line->land, address), own = hex[HXL_HINDRANCE],
        smoke = hex[HXL_SMOKE_POINTS];
    if (own && !hxl_fault(line, ground + hex[HXL_OBSTACLE], run)) own = 0;
    if (smoke && !hxl_fault(line, ground + hex[HXL_SMOKE_LEVELS], run)) smoke = 0;
    return hxl_add_points(line->rule, own, smoke);
}

enum { HXL_LEFT = 1, HXL_RIGHT = 2 };

/* Until the end of the line, `counted` holds the sides on which the hex counts. */
static inline void hxl_note(const hxl_line *line, int address, int beside, int run, int fault,
                            int sides) {
    const hxl_land *land = line->land;
    hexlos_line_hex *passed = &line->notes->line[line->notes->line_count++];
    int full_top = hxl_ground(land, address) + land->fields[address][HXL_OBSTACLE];
    passed->id = land->ids[address];
    passed->run = run;
    passed->level = land->fields[address][HXL_LEVEL];
    passed->top = !fault || fault == HXL_OVERLAY ? full_top : hxl_solid_top(land, address);
    passed->slope = hxl_slope(line->rule, passed->top - line->low, run);
    passed->blocks = hxl_named(line->rule, fault);
    passed->beside = beside == address ? -1 : land->ids[beside];
    passed->points = hxl_soft_points(line, address, run);
    passed->counted = sides;
}

/* Passes between the two hexes of a hexside, or through one, which is then given twice. */
static inline void hxl_pass(hxl_line *line, int one, int other, int run, int hill) {
    const hxl_land *land = line->land;
    const hxl_rule *rule = line->rule;
    int friends = hxl_is_friend(land, one) && hxl_is_friend(land, other);
    if (hxl_is_hole(land, one)) one = other;
    if (hxl_is_hole(land, other)) other = one;
    if (hxl_is_hole(land, one)) return;
    int is_pair = one != other;

    int one_fault = hxl_solid_fault(line, one, run, hill);
    int other_fault = is_pair ? hxl_solid_fault(line, other, run, hill) : one_fault;
    if (one_fault && other_fault) {
        int taller = hxl_bulk(land, other) - hxl_bulk(land, one);
        if (rule->both ? taller < 0 : taller > 0) hxl_block(line, other_fault, other);
        else hxl_block(line, one_fault, one);
    } else if (!rule->both && one_fault != other_fault) {
        hxl_block(line, hxl_max(one_fault, other_fault), one_fault ? one : other);
    }
    int units_block = line->span <= rule->units_block;
    int one_unit = units_block && (friends || land->fields[one][HXL_ENEMY]);
    int other_unit = units_block && (friends || land->fields[other][HXL_ENEMY]);
    if (one_unit || other_unit) hxl_block(line, HXL_OVERLAY, one_unit ? one : other);

    /* Beside a hex that is solidly in the way, a hex counts on both sides. */
    int one_points = hxl_soft_points(line, one, run);
    int other_points = is_pair ? hxl_soft_points(line, other, run) : 0;
    int one_on_right = !is_pair || other_fault, other_on_left = one_fault != HXL_CLEAR;
    int both_points = hxl_add_points(rule, one_points, other_points);
    line->left = hxl_add_points(rule, line->left, other_on_left ? both_points : one_points);
    line->right = hxl_add_points(rule, line->right, one_on_right ? both_points : other_points);

    if (!line->notes) return;
    if (!one_fault && one_unit) one_fault = HXL_OVERLAY;
    if (!other_fault && other_unit) other_fault = HXL_OVERLAY;
    hxl_note(line, one, other, run, one_fault, HXL_LEFT + HXL_RIGHT * one_on_right);
    if (is_pair) hxl_note(line, other, one, run, other_fault, HXL_LEFT * other_on_left + HXL_RIGHT);
}

static inline int hxl_wall_blocks(const hxl_line *line, int nearer, int farther, int run) {
    int top = hxl_wall_top(line->land, nearer, farther);
    if (top == HXL_HOLE) return 0;
    int own = nearer == line->start || farther == line->end; /* a unit looks over its own wall */
    int fault = own ? (int)HXL_CLEAR : hxl_fault(line, top, run);
    if (line->notes) {
        hexlos_line_wall *wall = &line->notes->walls[line->notes->wall_count++];
        wall->nearer = line->land->ids[nearer];
        wall->farther = line->land->ids[farther];
        wall->run = run;
        wall->height = hxl_wall_levels(line->land, nearer, farther);
        wall->top = top;
        wall->own = own;
        wall->blocks = hxl_named(line->rule, fault);
    }
    return fault != HXL_CLEAR;
}

/* The sides that the line crosses within a run, and in leaving it. */
static inline void hxl_cross_walls(hxl_line *line, int run) {
    int first = hxl_first(line, run, line->crosses), last = hxl_last(line, run, line->crosses);
    int next = hxl_first(line, run + 1, line->crosses);
    if (first != last && hxl_wall_blocks(line, first, last, run)) hxl_block(line, HXL_WALL, first);
    if (hxl_wall_blocks(line, last, next, run)) hxl_block(line, HXL_WALL, last);
}

/* The nearer hex of the first wall that blocks the way round a hexside through `by`, or 0. */
static inline int hxl_barred_way(const hxl_line *line, int by, int run) {
    int before = hxl_inner(line, run - 1, 0);
    int entering = hxl_wall_blocks(line, before, by, run - 1);
    int leaving = hxl_wall_blocks(line, by, hxl_inner(line, run + 1, 0), run);
    return entering ? before : leaving ? by : 0;
}

/* The wall along a hexside, and those on the two ways round it. */
static inline void hxl_go_round_walls(hxl_line *line, int first, int last, int run) {
    if (hxl_wall_blocks(line, first, last, run)) hxl_block(line, HXL_WALL, first);
    int one = hxl_barred_way(line, first, run);
    int other = hxl_barred_way(line, last, run);
    int needs_both =
        line->rule->both && !hxl_is_hole(line->land, first) && !hxl_is_hole(line->land, last);
    if (needs_both ? one && other : one || other) hxl_block(line, HXL_WALL, one ? one : other);
}

/* Judges the one or two hexes at a run, and the walls that the line meets in leaving them. */
static inline void hxl_judge(hxl_line *line, int run) {
    int first = hxl_first(line, run, line->touches), last = hxl_last(line, run, line->touches);
    int hill = line->close ? hxl_lowest_after(line, run) : 0;
    if (line->along_sides || first == last) {
        hxl_pass(line, first, last, run, hill);
    } else {
        int next = hxl_is_hole(line->land, last) ? hill : line->land->fields[last][HXL_LEVEL];
        hxl_pass(line, first, first, run, hxl_min(hill, next));
        hxl_pass(line, last, last, run, hill);
    }
    if (line->reason && !line->notes) return;
    if (!line->along_sides) hxl_cross_walls(line, run);
    else if (first != last) hxl_go_round_walls(line, first, last, run);
}

static inline int hxl_walk(const hxl_land *land, int a, int b, int low, int high) {
    hxl_line line;
    hxl_aim(&line, land, a, b, low, high);
    if (line.reason) return HXL_BLOCKED;
    int inner = line.start, error = 0, was_high = 0, limit = land->rule.limit;
    for (int run = 1; run < line.span; run++) {
        /* By masks, since branches here would be mispredicted. */
        int turning = -(error + line.turns >= line.span);
        inner += line.step + (line.aside & turning);
        error += line.turns - (line.span & turning);
        int first = inner + (line.aside & -(line.span - error < line.touches));
        int last = inner + (line.aside & -(error >= line.touches));
        int is_high = hxl_may_be_in_the_way(&line, first, last, run);
        if (is_high || was_high || line.close) {
            hxl_judge(&line, run);
            if (line.reason || (limit && hxl_total(&line) >= limit)) return HXL_BLOCKED;
        }
        was_high = is_high && line.along_sides; /* the walls before a hexside are judged with it */
    }
    return hxl_total(&line);
}

static inline int hxl_end_height(const hxl_land *land, int id, int height) {
    return hxl_ground(land, land->places[id].address) + land->rule.eye + height;
}

/* The hindrance between two ids, HXL_BLOCKED or an error. */
static inline int hxl_points(const hxl_land *land, int a, int b, int from_height, int to_height) {
    int a_end = hxl_end_height(land, a, from_height), b_end = hxl_end_height(land, b, to_height);
    int low = hxl_min(a_end, b_end), high = hxl_max(a_end, b_end);
    if (high > HXL_MAX_HEIGHT) return HEXLOS_BAD_VALUE;
    int points = hxl_walk(land, a_end == low ? a : b, a_end == low ? b : a, low, high);
    /* Between level ends the two directions can differ, unless overtop decides. */
    if (points == HXL_BLOCKED || low != high || land->rule.overtop) return points;
    int back = hxl_walk(land, b, a, low, high);
    return back == HXL_BLOCKED ? back : hxl_max(points, back);
}

/* The holes that the line crosses. One that has a hex beside it, along a hexside, is left out. */
static inline void hxl_note_holes(const hxl_line *line, int run) {
    const hxl_land *land = line->land;
    hexlos_sight *sight = line->notes;
    int within = line->along_sides ? line->touches : line->crosses;
    const int crossed[] = {hxl_first(line, run, within), hxl_last(line, run, within)};
    if (line->along_sides && !(hxl_is_hole(land, crossed[0]) && hxl_is_hole(land, crossed[1]))) {
        return;
    }
    for (int n = crossed[0] == crossed[1]; n < 2; n++) {
        int id = land->ids[crossed[n]];
        if (id >= 0 && hxl_is_hole(land, crossed[n])) sight->holes[sight->hole_count++] = id;
    }
}

/* The walk, with nothing skipped, and with notes. The sight's lists have room for them. */
static inline void hxl_look(const hxl_land *land, int a, int b, int low, int high,
                            hexlos_sight *sight) {
    const hxl_rule *rule = &land->rule;
    hxl_line line;
    hxl_aim(&line, land, a, b, low, high);
    int is_in_range = !line.reason;
    line.notes = sight;
    sight->line_count = sight->wall_count = sight->hole_count = 0;
    if (!line.along_sides) hxl_cross_walls(&line, 0);
    for (int run = 1; run < line.span; run++) {
        hxl_judge(&line, run);
        hxl_note_holes(&line, run);
    }

    sight->hindrance = hxl_total(&line);
    int side = line.left == sight->hindrance ? HXL_LEFT : HXL_RIGHT;
    for (int n = 0, total = 0; n < sight->line_count; n++) {
        hexlos_line_hex *passed = &sight->line[n];
        int before = total;
        if (passed->counted & side) total = hxl_add_points(rule, total, passed->points);
        passed->counted = total > before && (!rule->greatest || total == sight->hindrance);
        if (before >= rule->limit || total < rule->limit) continue;
        if (!passed->blocks) passed->blocks = hxl_named(rule, HXL_HINDERED);
        hxl_block(&line, HXL_HINDERED, land->places[passed->id].address);
    }
    int reason = is_in_range ? line.reason : (int)HXL_OUT_OF_RANGE;
    sight->clear = !reason;
    sight->reason = reason ? hxl_named(rule, reason) : "clear";
    sight->range = line.span;
    sight->lower = a;
    sight->higher = b;
    sight->lower_height = low;
    sight->higher_height = high;
    sight->overall_slope = hxl_slope(rule, line.climb, line.span);
    sight->blocker = is_in_range && reason ? land->ids[line.blocker] : -1;
    sight->wall = NULL;
    for (int n = 0; reason == HXL_WALL && !sight->wall; n++) {
        const hexlos_line_wall *wall = &sight->walls[n];
        if (wall->blocks && wall->nearer == sight->blocker) sight->wall = wall;
    }
}

/* ---- A game --------------------------------------------------------------------------------- */

enum { HXL_LOG_LENGTH = 1 << 18 }; /* at least this many changes and marks can be undone */

/* A changed hex as it was; or a mark, whose number is minus the address. */
typedef struct hxl_entry {
    int address;
    hxl_fields fields;
} hxl_entry;

typedef struct hxl_game {
    hxl_land land;
    hxl_entry *log;
    size_t logged, room;
    int marks;
} hxl_game;

#if defined(__GNUC__)
#define HXL_LOAD(cell) __atomic_load_n(cell, __ATOMIC_ACQUIRE)
#define HXL_PUBLISH(cell, land) __sync_bool_compare_and_swap(cell, NULL, land)
#elif defined(_WIN32)
#define HXL_LOAD(cell) (hxl_land *)InterlockedCompareExchangePointer((void **)(cell), NULL, NULL)
#define HXL_PUBLISH(cell, land) !InterlockedCompareExchangePointer((void **)(cell), land, NULL)
#else /* with no atomics, call hexlos_get once before threads share the file */
#define HXL_LOAD(cell) *(cell)
#define HXL_PUBLISH(cell, land) (*(cell) = (land))
#endif

/* A game's land; or else the file's, which is read when a query first needs it. */
static inline int hxl_land_of(const hexlos *los, const hxl_land **found) {
    *found = los->game ? &los->game->land : HXL_LOAD(los->land);
    if (*found) return HEXLOS_OK;
    if (!hxl_is_whole(los)) return HEXLOS_OVERWRITTEN;
    hxl_land *land = (hxl_land *)calloc(1, sizeof(hxl_land));
    int error = land ? hxl_read_land(land, los) : (int)HEXLOS_NO_MEMORY;
    if (!hxl_is_same(los)) error = HEXLOS_OVERWRITTEN;
    if (error || !HXL_PUBLISH(los->land, land)) hxl_free_land(land);
    *found = HXL_LOAD(los->land);
    return error;
}

/* The same for a line that is to be walked, after checking its ends. */
static inline int hxl_land_for(const hexlos *los, int a, int b, int from_height, int to_height,
                               const hxl_land **land) {
    if (!hexlos_has(los, a) || !hexlos_has(los, b)) return HEXLOS_NO_SUCH_HEX;
    if (los->stored_only) return HEXLOS_STORED_ONLY;
    if ((uint32_t)from_height > HXL_MAX_LEVELS || (uint32_t)to_height > HXL_MAX_LEVELS) {
        return HEXLOS_BAD_VALUE;
    }
    return hxl_land_of(los, land);
}

/* A copy of `size` bytes; or as many zeros, if there are none to copy. NULL without the memory. */
static inline void *hxl_copy(const void *bytes, size_t size) {
    void *copy = bytes ? malloc(size) : calloc(size, 1);
    return copy && bytes ? memcpy(copy, bytes, size) : copy;
}

static inline int hexlos_live(const hexlos *los, hexlos *game) {
    const hxl_land *from = NULL;
    if (game == los) return HEXLOS_BAD_VALUE;
    memset(game, 0, sizeof *game);
    if (los->size == 0) return HEXLOS_NO_SUCH_HEX; /* not open */
    int error = los->stored_only ? (int)HEXLOS_STORED_ONLY : hxl_land_of(los, &from);
    if (error) return error;
    hxl_game *state = (hxl_game *)hxl_copy(los->game, sizeof(hxl_game));
    if (!state) return HEXLOS_NO_MEMORY;
    *game = *los;
    game->game = state;
    game->walks = 1;
    if (!los->game) state->room = 64;
    state->log = (hxl_entry *)hxl_copy(state->log, state->room * sizeof(hxl_entry));

    hxl_land *land = &state->land;
    *land = *from;
    land->fields = (hxl_fields *)hxl_copy(from->fields, land->count * sizeof(hxl_fields));
    land->highest = (int16_t *)hxl_copy(from->highest, land->count * sizeof(int16_t));
    land->changed = (hxl_place *)hxl_copy(from->changed, los->size * sizeof(hxl_place));
    land->entries = (int32_t *)hxl_copy(from->entries, los->size * sizeof(int32_t));
    if (state->log && land->fields && land->highest && land->changed && land->entries) {
        return HEXLOS_OK;
    }
    hexlos_close(game);
    return HEXLOS_NO_MEMORY;
}

/* Adds an entry to the log, or returns NULL. A full log forgets its older half. */
static inline hxl_entry *hxl_log(hxl_game *game, int address) {
    if (game->logged == 2 * HXL_LOG_LENGTH) {
        game->logged = HXL_LOG_LENGTH;
        memcpy(game->log, game->log + game->logged, game->logged * sizeof(hxl_entry));
    } else if (game->logged == game->room) {
        hxl_entry *grown = (hxl_entry *)realloc(game->log, 2 * game->room * sizeof(hxl_entry));
        if (!grown) return NULL;
        game->log = grown;
        game->room *= 2;
    }
    game->log[game->logged].address = address;
    return &game->log[game->logged++];
}

/* Sets some of a hex's fields, from the first. */
static inline int hxl_change(hxl_game *game, int address, int first, const int *values, int count) {
    hxl_fields old, wanted;
    memcpy(old, game->land.fields[address], sizeof old);
    memcpy(wanted, old, sizeof old);
    for (int n = 0; n < count; n++) wanted[first + n] = (int16_t)values[n];
    if (memcmp(wanted, old, sizeof old) == 0) return HEXLOS_OK;
    int fits = hxl_put(&game->land, address, wanted) <= HXL_MAX_HEIGHT;
    if (fits && game->marks == 0) return HEXLOS_OK;
    hxl_entry *entry = fits ? hxl_log(game, address) : NULL;
    if (entry) memcpy(entry->fields, old, sizeof old);
    else hxl_put(&game->land, address, old);
    return entry ? HEXLOS_OK : fits ? HEXLOS_NO_MEMORY : HEXLOS_BAD_VALUE;
}

static inline int hexlos_set(hexlos *game, int id, const hexlos_hex *hex) {
    static const int most[] = {
        HXL_MAX_HEIGHT, 1, HXL_MAX_LEVELS, 255, HXL_MAX_LEVELS, 255, 1, 1, 1};
    const int values[] = {hex->level,     hex->crest,        hex->obstacle,
                          hex->hindrance, hex->smoke_levels, hex->smoke_points,
                          hex->opaque,    hex->enemy,        hex->friendly};
    if (!game->game) return HEXLOS_NOT_A_GAME;
    for (int field = 0; field < HXL_WALLS; field++) {
        int least = field == HXL_LEVEL ? -HXL_MAX_HEIGHT : 0;
        if (values[field] < least || values[field] > most[field]) return HEXLOS_BAD_VALUE;
    }
    if (hex->smoke_points && !game->game->land.rule.limit) return HEXLOS_NO_LIMIT;
    if (!hexlos_has(game, id)) return HEXLOS_NO_SUCH_HEX;
    return hxl_change(game->game, game->game->land.places[id].address, 0, values, HXL_WALLS);
}

static inline int hexlos_set_wall(hexlos *game, int a, int b, int levels) {
    int old = game->game ? hexlos_wall(game, a, b) : (int)HEXLOS_NOT_A_GAME;
    if (old < 0) return old;
    if (levels < 0 || levels > HXL_MAX_LEVELS) return HEXLOS_BAD_VALUE;
    const hxl_land *land = &game->game->land;
    int one = land->places[a].address, other = land->places[b].address;
    return hxl_change(game->game, hxl_min(one, other), hxl_wall_field(land, one, other), &levels,
                      1);
}

static inline int hexlos_mark(hexlos *game) {
    hxl_game *state = game->game;
    if (!state) return HEXLOS_NOT_A_GAME;
    if (state->logged == 0 || state->log[state->logged - 1].address > 0) {
        state->marks = state->marks % INT32_MAX + 1;
        if (!hxl_log(state, -state->marks)) return HEXLOS_NO_MEMORY;
    }
    return -state->log[state->logged - 1].address;
}

static inline int hexlos_undo(hexlos *game, int mark) {
    hxl_game *state = game->game;
    if (!state) return HEXLOS_NOT_A_GAME;
    size_t length = mark > 0 ? state->logged : 0;
    while (length > 0 && state->log[length - 1].address != -mark) length--;
    if (length == 0) return HEXLOS_NO_SUCH_MARK;
    while (state->logged > length) {
        const hxl_entry *entry = &state->log[--state->logged];
        if (entry->address > 0) hxl_put(&state->land, entry->address, entry->fields);
    }
    return HEXLOS_OK;
}

static inline void hexlos_close(hexlos *los) {
    if (los->game) { /* the rest belongs to its file */
        free(los->game->land.fields);
        free(los->game->land.highest);
        free(los->game->land.changed);
        free(los->game->land.entries);
        free(los->game->log);
        free(los->game);
    } else {
#ifdef HEXLOS_HAS_OPEN
        if (los->mapping) hxl_unmap(los);
#endif
        if (los->land) hxl_free_land(*los->land);
        free(los->land);
        free(los->copy);
        free(los->spots);
        free(los->table);
        free(los->text);
        free(los->labels);
        free(los->names);
    }
    memset(los, 0, sizeof *los);
}

/* ---- Range and facing ----------------------------------------------------------------------- */

/* The part of the map that one unit looks at. */
typedef struct hxl_sector {
    int q, r, reach;
    double half, left_x, left_y, right_x, right_y;
} hxl_sector;

/* By its series, so that no program needs to link the maths library. */
static inline double hxl_sine(double degrees) {
    double x = (degrees - 360 * (double)(int64_t)(degrees / 360)) * 3.14159265358979323846 / 180;
    double sum = x, term = x;
    for (int n = 2; n < 44; n += 2) sum += term *= -x * x / (n * (n + 1));
    return sum;
}

static inline int hxl_make_sector(hxl_sector *sector, const hexlos *los, int id,
                                  const hexlos_sector *given) {
    double facing = given->facing, arc = given->arc;
    if (!(facing >= -1e9 && facing <= 1e9 && arc >= 0 && arc <= 360)) return HEXLOS_BAD_VALUE;
    if (given->max_range < 0) return HEXLOS_BAD_VALUE;
    facing -= 360 * (double)(int64_t)(facing / 360);
    sector->q = hxl_q(los, id);
    sector->r = hxl_r(los, id);
    sector->reach = hxl_min(given->max_range, HEXLOS_ANY_RANGE);
    sector->half = arc / 2 + 1e-7; /* less than lies between the directions of any two hexes */
    sector->left_x = hxl_sine(facing - sector->half);
    sector->left_y = hxl_sine(facing - sector->half - 90);
    sector->right_x = hxl_sine(facing + sector->half);
    sector->right_y = hxl_sine(facing + sector->half - 90);
    return HEXLOS_OK;
}

static inline int hxl_holds(const hxl_sector *sector, const hexlos *los, int id) {
    const double line_spacing = 0.86602540378443864676;
    int dq = hxl_q(los, id) - sector->q, dr = hxl_r(los, id) - sector->r;
    if (hxl_hex_distance(dq, dr) > sector->reach) return 0;
    double x = los->flat_topped ? dq * line_spacing : dq + dr / 2.0;
    double y = los->flat_topped ? dr + dq / 2.0 : dr * line_spacing;
    int past_left = sector->left_x * y >= sector->left_y * x;
    int before_right = sector->right_x * y <= sector->right_y * x;
    if (sector->half < 90) return past_left && before_right;
    return past_left || before_right || sector->half >= 180;
}

/* ---- Queries -------------------------------------------------------------------------------- */

static inline int hexlos_neighbours(const hexlos *los, int id, int neighbours[6]) {
    const hxl_land *land = NULL;
    int count = 0, error = hexlos_has(los, id) ? hxl_land_of(los, &land) : (int)HEXLOS_NO_SUCH_HEX;
    for (int side = 0; !error && side < 6; side++) {
        int address = land->places[id].address + land->around[side];
        if (!hxl_is_hole(land, address)) neighbours[count++] = land->ids[address];
    }
    return error ? error : count;
}

static inline int hexlos_get(const hexlos *los, int id, hexlos_hex *hex) {
    const hxl_land *land = NULL;
    int error = hexlos_has(los, id) ? hxl_land_of(los, &land) : (int)HEXLOS_NO_SUCH_HEX;
    memset(hex, 0, sizeof *hex);
    if (error) return error;
    const int16_t *fields = land->fields[land->places[id].address];
    hex->level = fields[HXL_LEVEL];
    hex->crest = fields[HXL_CREST];
    hex->obstacle = fields[HXL_OBSTACLE];
    hex->hindrance = fields[HXL_HINDRANCE];
    hex->smoke_levels = fields[HXL_SMOKE_LEVELS];
    hex->smoke_points = fields[HXL_SMOKE_POINTS];
    hex->opaque = fields[HXL_OPAQUE];
    hex->enemy = fields[HXL_ENEMY];
    hex->friendly = fields[HXL_FRIENDLY];
    hex->terrain = land->terrain ? land->terrain[id] : "";
    return HEXLOS_OK;
}

static inline int hexlos_wall(const hexlos *los, int a, int b) {
    const hxl_land *land = NULL;
    int distance = hexlos_distance(los, a, b);
    if (distance != 1) return distance < 0 ? distance : (int)HEXLOS_NOT_NEIGHBOURS;
    int error = hxl_land_of(los, &land);
    return error ? error : hxl_wall_levels(land, land->places[a].address, land->places[b].address);
}

/* The height's place among those stored, los->layers if lines to it must be walked, or an error. */
static inline int hxl_layer(const hexlos *los, int height) {
    for (int layer = 0; layer < (int)los->layers; layer++) {
        if (los->heights[layer] == height) return layer;
    }
    if (los->stored_only) return HEXLOS_NO_SUCH_HEIGHT;
    return height < 0 || height > HXL_MAX_LEVELS ? (int)HEXLOS_BAD_VALUE : (int)los->layers;
}

enum { HXL_NOT_STORED = 2 }; /* in place of a stored bit */

/* A line's bit, HXL_NOT_STORED or an error. */
static inline int hxl_stored_bit(const hexlos *los, int a, int b, int from_height, int to_height) {
    if (!hexlos_has(los, a) || !hexlos_has(los, b)) return HEXLOS_NO_SUCH_HEX;
    int first = hxl_layer(los, from_height), second = hxl_layer(los, to_height);
    if (first < 0 || second < 0) return first < 0 ? first : second;
    if (hxl_max(first, second) == (int)los->layers) return HXL_NOT_STORED;
    if (!hxl_is_same(los)) return HEXLOS_OVERWRITTEN;
    int swap =
        hxl_reversed(los->spots[a] / 64, (uint32_t)first, los->spots[b] / 64, (uint32_t)second);
    uint32_t from = los->spots[swap ? b : a], from_layer = (uint32_t)(swap ? second : first);
    uint32_t to = los->spots[swap ? a : b], to_layer = (uint32_t)(swap ? first : second);
    uint64_t block = hxl_tiers_block(los, from / 64, from_layer, to / 64, to_layer);
    int bit = hxl_packed_bit(los, block, from % 64, to % 64);
    return hxl_is_same(los) ? bit : (int)HEXLOS_OVERWRITTEN;
}

/* The stored bit where no change can matter, or else a walk. */
static inline int hxl_is_clear(const hexlos *los, int a, int b, int from_height, int to_height,
                               int bit) {
    if (bit != HXL_NOT_STORED && (!los->game || hxl_keeps(&los->game->land, a, b, bit))) return bit;
    const hxl_land *land = NULL;
    int error = hxl_land_of(los, &land);
    int points = error ? error : hxl_points(land, a, b, from_height, to_height);
    return points >= 0 ? (int)HEXLOS_CLEAR : points == HXL_BLOCKED ? (int)HEXLOS_BLOCKED : points;
}

static inline int hexlos_sees_at_heights(const hexlos *los, int a, int b, int from_height,
                                         int to_height) {
    int bit = hxl_stored_bit(los, a, b, from_height, to_height);
    return bit < 0 ? bit : hxl_is_clear(los, a, b, from_height, to_height, bit);
}

/* The same at height 0, with a short way for a file that is in memory as it was built. */
static inline int hexlos_sees(const hexlos *los, int a, int b) {
    if (los->walks) return hexlos_sees_at_heights(los, a, b, 0, 0);
    if ((uint32_t)a >= los->size || (uint32_t)b >= los->size) return HEXLOS_NO_SUCH_HEX;
    uint32_t from = los->spots[(uint32_t)a], to = los->spots[(uint32_t)b];
    if ((from | to) == HXL_NO_SPOT) return HEXLOS_NO_SUCH_HEX;
    if (!hxl_is_same(los)) return HEXLOS_OVERWRITTEN;
    /* The lesser tile stores the block. Which it is cannot be predicted, so swap with no branch. */
    uint32_t swap = (from ^ to) & (0 - (uint32_t)(from / 64 > to / 64));
    from ^= swap;
    to ^= swap;
    int bit = hxl_packed_bit(los, hxl_ground_block(los, from / 64, to / 64), from % 64, to % 64);
    return hxl_is_same(los) ? bit : (int)HEXLOS_OVERWRITTEN;
}

static inline int hexlos_hindrance(const hexlos *los, int a, int b, int from_height, int to_height,
                                   int *points) {
    const hxl_land *land = NULL;
    int error = hxl_land_for(los, a, b, from_height, to_height, &land);
    int bit = error ? error : hxl_stored_bit(los, a, b, from_height, to_height);
    *points = -1;
    if (bit < 0 || (bit == HEXLOS_BLOCKED && hxl_keeps(land, a, b, bit))) return bit;
    int found = hxl_points(land, a, b, from_height, to_height);
    if (found < 0) return found == HXL_BLOCKED ? (int)HEXLOS_BLOCKED : found;
    *points = found;
    return HEXLOS_CLEAR;
}

static inline void hexlos_free_sight(hexlos_sight *sight) {
    free(sight->line);
    free(sight->walls);
    free(sight->holes);
    memset(sight, 0, sizeof *sight);
}

static inline int hexlos_explain(const hexlos *los, int a, int b, int from_height, int to_height,
                                 hexlos_sight *sight) {
    const hxl_land *land = NULL;
    memset(sight, 0, sizeof *sight);
    int error = hxl_land_for(los, a, b, from_height, to_height, &land);
    if (error) return error;
    int a_end = hxl_end_height(land, a, from_height), b_end = hxl_end_height(land, b, to_height);
    int low = hxl_min(a_end, b_end), high = hxl_max(a_end, b_end);
    if (high > HXL_MAX_HEIGHT) return HEXLOS_BAD_VALUE;
    size_t runs = (size_t)hexlos_distance(los, a, b) + 1;
    sight->line = (hexlos_line_hex *)calloc(2 * runs, sizeof *sight->line);
    sight->walls = (hexlos_line_wall *)calloc(3 * runs, sizeof *sight->walls);
    sight->holes = (int *)calloc(2 * runs, sizeof *sight->holes);
    if (!sight->line || !sight->walls || !sight->holes) {
        hexlos_free_sight(sight);
        return HEXLOS_NO_MEMORY;
    }
    hxl_look(land, a_end == low ? a : b, a_end == low ? b : a, low, high, sight);
    if (sight->clear && low == high) {
        int back = hxl_walk(land, b, a, low, high);
        if (back == HXL_BLOCKED || back > sight->hindrance) hxl_look(land, b, a, low, high, sight);
    }
    return sight->clear ? HEXLOS_CLEAR : HEXLOS_BLOCKED;
}

/* Sets the bytes of one tile's bits, and leaves the others. */
static inline void hxl_paint(const hexlos *los, uint32_t row, uint32_t col, uint64_t bits,
                             uint8_t *seen) {
    uint32_t cols = los->cols, rows = los->rows, width = cols - 8 * col < 8 ? cols - 8 * col : 8;
    for (uint32_t y = 8 * row; bits && y < rows; y++, bits >>= 8) {
        uint8_t *first = seen + y * cols + 8 * col;
        for (uint32_t x = 0; x < width; x++) first[x] |= (uint8_t)(bits >> x & 1);
    }
}

/* Marks what one unit sees, and does not try the hexes that are already marked. */
static inline int hxl_add_view(const hexlos *los, int a, int from_height, int to_height,
                               const hxl_sector *sector, uint8_t *seen) {
    int from_layer = hxl_layer(los, from_height), to_layer = hxl_layer(los, to_height);
    if (from_layer < 0) return from_layer;
    int is_stored = hxl_max(from_layer, to_layer) < (int)los->layers;
    int as_built = is_stored && !sector && !(los->game && los->game->land.changed_count);
    int try_all = !is_stored || (los->game && los->game->land.opening);
    const hxl_land *land = NULL;
    int error = try_all ? hxl_land_of(los, &land) : (int)HEXLOS_OK;
    if (error) return error;
    int reach = hxl_min(sector ? sector->reach : (int)HXL_ENDLESS,
                        try_all ? land->rule.max_range : (int)HXL_ENDLESS);
    int rows = (int)los->rows, cols = (int)los->cols;
    int first_y = hxl_max(a / cols - reach, 0), last_y = hxl_min(a / cols + reach, rows - 1);
    int first_x = hxl_max(a % cols - reach, 0), last_x = hxl_min(a % cols + reach, cols - 1);
    for (int row = first_y / 8; row <= last_y / 8; row++) {
        for (int col = first_x / 8; col <= last_x / 8; col++) {
            uint32_t tile = (uint32_t)row * los->across + (uint32_t)col;
            uint64_t view = 0;
            if (is_stored) {
                error = hxl_packed_view(los, los->spots[a], (uint32_t)from_layer, tile,
                                        (uint32_t)to_layer, &view);
                if (error) return error;
            }
            if (as_built) {
                hxl_paint(los, (uint32_t)row, (uint32_t)col, view & hxl_present(los, tile), seen);
                continue;
            }
            for (uint64_t waiting = try_all ? UINT64_MAX : view; waiting; waiting &= waiting - 1) {
                int at = (int)hxl_count(~waiting & (waiting - 1));
                int y = 8 * row + at / 8, x = 8 * col + at % 8, b = y * cols + x;
                if (y >= rows || x >= cols || seen[b] || !hexlos_has(los, b)) continue;
                if (sector && !hxl_holds(sector, los, b)) continue;
                int bit = is_stored ? (int)(view >> at & 1) : (int)HXL_NOT_STORED;
                int verdict = hxl_is_clear(los, a, b, from_height, to_height, bit);
                if (verdict < 0) return verdict;
                seen[b] = (uint8_t)verdict;
            }
        }
    }
    return HEXLOS_OK;
}

static inline int hexlos_seen_by_in_sectors(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height,
                                            const hexlos_sector *sectors, uint8_t *seen) {
    if (los->size == 0) return HEXLOS_NO_SUCH_HEX; /* not open */
    if (!hxl_is_whole(los)) return HEXLOS_OVERWRITTEN;
    int error = hxl_min(hxl_layer(los, to_height), HEXLOS_OK);
    memset(seen, 0, los->size);
    for (size_t n = 0; n < count && !error; n++) {
        hxl_sector sector;
        if (!hexlos_has(los, units[n])) return HEXLOS_NO_SUCH_HEX;
        if (sectors && hxl_make_sector(&sector, los, units[n], &sectors[n])) {
            return HEXLOS_BAD_VALUE;
        }
        int from_height = from_heights ? from_heights[n] : 0;
        error = hxl_add_view(los, units[n], from_height, to_height, sectors ? &sector : NULL, seen);
    }
    return hxl_is_same(los) ? error : (int)HEXLOS_OVERWRITTEN;
}

static inline int hexlos_seen_by_at_heights(const hexlos *los, const int *units, size_t count,
                                            const int *from_heights, int to_height, uint8_t *seen) {
    return hexlos_seen_by_in_sectors(los, units, count, from_heights, to_height, NULL, seen);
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

#define HXL_WHY_STORED_ONLY                                                                        \
    "It is peak-to-peak, or from an older hexlos and needs `hexlos build OLD.h5 -o NEW.h5`"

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
    case HEXLOS_VERSION_1:
        return "the file is of format version 1; convert it with `hexlos build OLD.h5 -o NEW.h5`";
    case HEXLOS_NO_SUCH_HEIGHT: return "the file does not store that height. " HXL_WHY_STORED_ONLY;
    case HEXLOS_STORED_ONLY: return "the file has stored answers only. " HXL_WHY_STORED_ONLY;
    case HEXLOS_OVERWRITTEN: return "the file was overwritten while open; open it again";
    case HEXLOS_BAD_VALUE: return "a value is out of range";
    case HEXLOS_NO_LIMIT: return "smoke needs a hindrance limit: without one, make the hex opaque";
    case HEXLOS_NOT_NEIGHBOURS: return "the two hexes do not touch";
    case HEXLOS_NO_SUCH_MARK: return "no such mark: it has been undone, or is too old";
    case HEXLOS_NOT_A_GAME: return "only a game can be changed: start one with hexlos_live";
    case HEXLOS_LONG_LABEL: return "the label is too long; use hexlos_own_label";
    default: return "no error";
    }
}

#endif
