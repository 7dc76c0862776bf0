/* Answers the requests that readers.py describes, with the C reader. Also compiled as C++. */
#include "hexlos.h"

static hexlos los;
static uint8_t *copy;

static void release(void) {
    hexlos_close(&los);
    free(copy);
    copy = NULL;
}

/* The address sanitizer guards the heap and not a mapping, so this copies the file there. */
static int open_copy(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return HEXLOS_CANNOT_OPEN;
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    rewind(file);
    copy = (uint8_t *)malloc(size);
    size = fread(copy, 1, size, file);
    fclose(file);
    return hexlos_from_bytes(&los, copy, size);
}

static void put_number(int number) {
    if (number < 0) fputs(hexlos_message(number), stdout);
    else printf("%d", number);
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
    int error;
    if (IS("viewshed")) error = hexlos_viewshed(&los, n[0], seen);
    else if (IS("viewshed_at")) error = hexlos_viewshed_at_heights(&los, n[0], n[1], n[2], seen);
    else if (IS("seen_by")) error = hexlos_seen_by(&los, n, count, seen);
    else error = hexlos_seen_by_at_heights(&los, n, count / 2, n + count / 2, n[count - 1], seen);
    if (error) put_number(error);
    for (uint32_t id = 0; !error && id < los.size; id++) putchar('0' + seen[id]);
    free(seen);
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
    else put_seen(op, n, count);
}

static void answer(const char *op, const char *rest, int on_heap) {
    if (IS("open") || IS("load")) {
        release();
        int error = on_heap || IS("load") ? open_copy(rest) : hexlos_open(&los, rest);
        if (error) put_number(error);
        else printf("%u %u", (unsigned)los.rows, (unsigned)los.cols);
    } else if (los.size == 0) fputs("not open", stdout);
    else if (IS("id")) put_number(hexlos_id(&los, rest));
    else put_answer(op, rest);
    putchar('\n');
}

int main(int argc, char **argv) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = '\0';
        char *rest = line + strcspn(line, " ");
        if (*rest) *rest++ = '\0';
        answer(line, rest, argc > 1 && !strcmp(argv[1], "--heap"));
    }
    release();
    return 0;
}
