/* Answers the requests that asking.py describes, with the C reader. Also compiled as C++. */
static unsigned table_tiles = 2048; /* a variable, so that one build runs with and without */
#define HEXLOS_TABLE_TILES table_tiles
#include "hexlos.h"

static hexlos opened, los; /* the file, and what is asked: a copy of that, or a game */
static int marks[256], mark_count;
static uint8_t *copy;

static void release(void) {
    if (los.game) hexlos_close(&los);
    hexlos_close(&opened);
    free(copy);
    copy = NULL;
    mark_count = 0;
}

static uint8_t *read_all(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    fseek(file, 0, SEEK_END);
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = (uint8_t *)malloc(*size);
    *size = fread(bytes, 1, *size, file);
    fclose(file);
    return bytes;
}

/* The address sanitizer guards the heap and not a mapping, so this copies the file there. */
static int open_copy(const char *path) {
    size_t size;
    copy = read_all(path, &size);
    return hexlos_from_bytes(&opened, copy, size);
}

static void write_over(char *paths) {
    size_t size;
    uint8_t *bytes = read_all(strtok(paths, "|"), &size);
    FILE *file = fopen(strtok(NULL, "|"), "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
    free(bytes);
    fputs("ok", stdout);
}

static void put_number(int number) {
    const char *message = hexlos_message(number), *stop = strstr(message, ". ");
    if (number >= 0) printf("%d", number);
    else printf("%.*s", (int)(stop ? (size_t)(stop - message) : strcspn(message, ":")), message);
}

static void put_done(int error) {
    if (error < 0) put_number(error);
    else fputs("ok", stdout);
}

static void put_pairs(int from, int to) {
    for (int a = 0; a < (int)los.size; a++) {
        for (int b = 0; b < (int)los.size; b++) {
            int verdict = hexlos_sees_at_heights(&los, a, b, from, to);
            putchar(verdict == HEXLOS_NO_SUCH_HEX ? '-' : verdict < 0 ? '!' : '0' + verdict);
        }
    }
}

static void put_label(int a) {
    char label[HEXLOS_LABEL_SIZE];
    int error = hexlos_label(&los, a, label);
    if (error == HEXLOS_LONG_LABEL) fputs(hexlos_own_label(&los, a), stdout);
    else fputs(error ? hexlos_message(error) : label, stdout);
}

#define IS(name) (strcmp(op, name) == 0)

static void put_seen(const char *op, const int *n, size_t count) {
    uint8_t *seen = (uint8_t *)malloc(los.size);
    memset(seen, 7, los.size); /* the reader must set every byte */
    hexlos_sector sector = {n[3] < 0 ? (int)HEXLOS_ANY_RANGE : n[3], n[4] / 10.0, n[5] / 10.0};
    int error;
    if (IS("viewshed")) error = hexlos_viewshed(&los, n[0], seen);
    else if (IS("viewshed_at")) error = hexlos_viewshed_at_heights(&los, n[0], n[1], n[2], seen);
    else if (IS("sector"))
        error = hexlos_seen_by_in_sectors(&los, n, 1, n + 1, n[2], &sector, seen);
    else if (IS("seen_by")) error = hexlos_seen_by(&los, n, count, seen);
    else error = hexlos_seen_by_at_heights(&los, n, count / 2, n + count / 2, n[count - 1], seen);
    if (error) put_number(error);
    for (uint32_t id = 0; !error && id < los.size; id++) putchar('0' + seen[id]);
    free(seen);
}

static void put_neighbours(int a) {
    int ids[6], count = hexlos_neighbours(&los, a, ids);
    if (count < 0) put_number(count);
    for (int n = 0; n < count; n++) printf(n ? " %d" : "%d", ids[n]);
}

static void put_hex(int a) {
    hexlos_hex hex;
    int error = hexlos_get(&los, a, &hex);
    if (error) put_number(error);
    else
        printf("%d %d %d %d %d %d %d %d %d %s", hex.level, hex.crest, hex.obstacle, hex.hindrance,
               hex.smoke_levels, hex.smoke_points, hex.opaque, hex.enemy, hex.friendly,
               hex.terrain);
}

static void put_hindrance(const int *n) {
    int points, verdict = hexlos_hindrance(&los, n[0], n[1], n[2], n[3], &points);
    if (verdict < 0) put_number(verdict);
    else printf(verdict == (points >= 0) ? "%d" : "%d, with the wrong verdict", points);
}

static void put_wall(const hexlos_line_wall *w) {
    printf("|%d %d %d %d %d %d %s", w->nearer, w->farther, w->run, w->height, w->top, w->own,
           w->blocks ? w->blocks : "-");
}

static void put_sight(const int *n) {
    hexlos_sight s;
    int verdict = hexlos_explain(&los, n[0], n[1], n[2], n[3], &s);
    if (verdict < 0) put_number(verdict);
    else
        printf("%d %s %d %d %d %d %d %d %d %d %d", verdict, s.reason, s.blocker, s.hindrance,
               s.range, s.lower, s.higher, s.lower_height, s.higher_height,
               (int)(1000 * s.overall_slope), s.hole_count);
    for (int i = 0; i < s.line_count; i++) {
        const hexlos_line_hex *p = &s.line[i];
        printf("|%d %d %d %d %d %s %d %d %d", p->id, p->run, p->level, p->top,
               (int)(1000 * p->slope), p->blocks ? p->blocks : "-", p->beside, p->points,
               p->counted);
    }
    for (int i = 0; i < s.wall_count; i++) put_wall(&s.walls[i]);
    if (s.wall) put_wall(s.wall);
    hexlos_free_sight(&s);
}

static int start_game(void) {
    hexlos game;
    int error = hexlos_live(&los, &game);
    if (error) return error;
    if (los.game) hexlos_close(&los);
    los = game;
    return HEXLOS_OK;
}

static int set(const int *n) {
    hexlos_hex hex = {n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], NULL};
    return hexlos_set(&los, n[0], &hex);
}

static int churn_wall(const int *n) {
    int error = HEXLOS_OK;
    for (int i = 0; i < n[2] && error >= 0; i++)
        error = hexlos_set_wall(&los, n[0], n[1], 1 + i % 2);
    return error;
}

static void put_answer(const char *op, const char *rest) {
    int n[64] = {0};
    size_t count = 0;
    for (int used; count < 64 && sscanf(rest, "%d%n", &n[count], &used) == 1; count++) rest += used;
    if (IS("heights")) {
        for (uint32_t i = 0; i < los.layers; i++) printf(i ? " %d" : "%d", los.heights[i]);
    } else if (IS("at")) put_number(hexlos_id_at(&los, n[0], n[1]));
    else if (IS("label")) put_label(n[0]);
    else if (IS("distance")) put_number(hexlos_distance(&los, n[0], n[1]));
    else if (IS("pairs")) put_pairs(n[0], n[1]);
    else if (IS("sees")) put_number(hexlos_sees(&los, n[0], n[1]));
    else if (IS("sees_at")) put_number(hexlos_sees_at_heights(&los, n[0], n[1], n[2], n[3]));
    else if (IS("neighbours")) put_neighbours(n[0]);
    else if (IS("hex")) put_hex(n[0]);
    else if (IS("wall")) put_number(hexlos_wall(&los, n[0], n[1]));
    else if (IS("hindrance")) put_hindrance(n);
    else if (IS("explain")) put_sight(n);
    else if (IS("live")) put_done(start_game());
    else if (IS("set")) put_done(set(n));
    else if (IS("set_wall")) put_done(hexlos_set_wall(&los, n[0], n[1], n[2]));
    else if (IS("churn_wall")) put_done(churn_wall(n));
    else if (IS("mark")) put_done(marks[mark_count++] = hexlos_mark(&los));
    else if (IS("undo")) put_done(hexlos_undo(&los, marks[n[0]]));
    else put_seen(op, n, count);
}

static void answer(const char *op, char *rest, int on_heap) {
    if (IS("open") || IS("load")) {
        release();
        int error = on_heap || IS("load") ? open_copy(rest) : hexlos_open(&opened, rest);
        los = opened;
        if (error) put_number(error);
        else printf("%u %u", (unsigned)los.rows, (unsigned)los.cols);
    } else if (IS("copy")) write_over(rest);
    else if (los.size == 0) fputs("not open", stdout);
    else if (IS("id")) put_number(hexlos_id(&los, rest));
    else put_answer(op, rest);
    putchar('\n');
}

int main(int argc, char **argv) {
    char line[4096];
    if (argc > 2 && !strcmp(argv[2], "--no-table")) table_tiles = 0;
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = '\0';
        char *rest = line + strcspn(line, " ");
        if (*rest) *rest++ = '\0';
        if (!*line) fflush(stdout);
        else answer(line, rest, argc > 1 && !strcmp(argv[1], "--heap"));
    }
    release();
    return 0;
}
