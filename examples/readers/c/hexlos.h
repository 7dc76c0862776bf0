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
    HEXLOS_OWN_LABELS = -10
};

enum { HEXLOS_LABEL_SIZE = 48 };

/* Up to this many 8x8 tiles, opening makes lookups faster with a table of 4 bytes for each pair of
 * tiles: 16 MiB at the most. Define it as 0, before the #include, to save that memory. */
#ifndef HEXLOS_TABLE_TILES
#define HEXLOS_TABLE_TILES 2048
#endif

typedef struct hexlos {
    uint32_t rows, cols;
    uint32_t size; /* rows * cols: ids run from 0 to size - 1 */

    /* The rest is private. */
    uint32_t across, down, tile_count, layers;
    uint64_t per_across; /* 2^32 / across, rounded up, so that no query divides */
    int32_t first_col, first_row;
    int rows_rise_up, own_labels;
    int packed; /* version 2 */
    const uint8_t *tiers, *words;
    const uint8_t *index; /* in version 2, the index is among the words */
    uint64_t word_count;
    uint32_t *spots; /* for each id: tile * 64 + place, or HEXLOS_PRIVATE_HOLE */
    uint32_t *table; /* for each pair of tiles: their block, at height 0. NULL on a large map */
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

/* Returns the id of a CC.RR label, or an error: HEXLOS_OWN_LABELS if the map has others. */
static inline int hexlos_id(const hexlos *los, const char *label);

/* Writes the hex's CC.RR label. Returns HEXLOS_OK or an error. */
static inline int hexlos_label(const hexlos *los, int id, char label[HEXLOS_LABEL_SIZE]);

/* Returns HEXLOS_CLEAR, HEXLOS_BLOCKED or an error. An error is not 0, so compare the result. */
static inline int hexlos_sees(const hexlos *los, int a, int b);

/* Sets each of los->size bytes to 1 if a sees that id, or else 0. Returns HEXLOS_OK or an error. */
static inline int hexlos_viewshed(const hexlos *los, int a, uint8_t *seen);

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

/* Sets *bits to what the hex at a spot sees in a tile: a row of the block if the hex's own tile
 * stores it, or else a column. */
static inline int hexlos_private_packed_view(const hexlos *los, uint32_t from, uint32_t tile,
                                             uint64_t *bits) {
    uint32_t place = from % 64, column = from / 64 > tile;
    uint64_t block = column ? hexlos_private_ground_block(los, tile, from / 64)
                            : hexlos_private_ground_block(los, from / 64, tile);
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
    if (entries < (los->packed ? 3u : 4u) || entries > 62) return HEXLOS_DAMAGED;
    if (size < length) return HEXLOS_TRUNCATED;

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
    if (!error) error = hexlos_private_list_spots(los);
    if (!error) hexlos_private_fill_table(los);
    if (error) memset(los, 0, sizeof *los); /* an empty map, on which every query is an error */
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

static inline int hexlos_id(const hexlos *los, const char *label) {
    if (los->own_labels) return HEXLOS_OWN_LABELS;
    int64_t col, row;
    const char *rest = hexlos_private_number(label, '.', &col);
    if (!rest || !hexlos_private_number(rest, '\0', &row)) return HEXLOS_NO_SUCH_HEX;
    return hexlos_id_at(los, col, row);
}

static inline int hexlos_label(const hexlos *los, int id, char label[HEXLOS_LABEL_SIZE]) {
    label[0] = '\0';
    if (los->own_labels) return HEXLOS_OWN_LABELS;
    if (!hexlos_has(los, id)) return HEXLOS_NO_SUCH_HEX;
    uint32_t x = (uint32_t)id % los->cols, y = (uint32_t)id / los->cols;
    long long col = (long long)los->first_col + x;
    long long row = (long long)los->first_row + (los->rows_rise_up ? los->rows - 1 - y : y);
    snprintf(label, HEXLOS_LABEL_SIZE, "%02lld.%02lld", col, row);
    return HEXLOS_OK;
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

static inline int hexlos_viewshed(const hexlos *los, int a, uint8_t *seen) {
    if (!hexlos_has(los, a)) return HEXLOS_NO_SUCH_HEX;
    uint32_t from = los->spots[(uint32_t)a];
    /* In version 2, any earlier tile may store a block with this one. */
    hexlos_private_rectangle reach = {0, 0, 0, los->down, los->across};
    if (!los->packed) reach = hexlos_private_reach(los, from / 64);
    memset(seen, 0, los->size);
    for (uint32_t row = reach.top; row < reach.top + reach.height; row++) {
        for (uint32_t col = reach.left; col < reach.left + reach.width; col++) {
            uint32_t tile = row * los->across + col;
            uint64_t word = 0;
            int error = los->packed ? hexlos_private_packed_view(los, from, tile, &word)
                                    : hexlos_private_plain_view(los, from, tile, &word);
            if (error) return error;
            word &= hexlos_private_present(los, tile);
            for (uint32_t y = 8 * row; word && y < los->rows; y++, word >>= 8) {
                for (uint32_t x = 8 * col; x < 8 * col + 8 && x < los->cols; x++) {
                    seen[y * los->cols + x] = (uint8_t)(word >> x % 8 & 1);
                }
            }
        }
    }
    return HEXLOS_OK;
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
    case HEXLOS_OWN_LABELS: return "this map has labels of its own; use ids, or columns and rows";
    default: return "no error";
    }
}

#endif
