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

static void put_pairs(void) {
    for (int a = 0; a < (int)los.size; a++) {
        for (int b = 0; b < (int)los.size; b++) {
            int verdict = hexlos_sees(&los, a, b);
            putchar(verdict == HEXLOS_NO_SUCH_HEX ? '-' : verdict < 0 ? '!' : '0' + verdict);
        }
    }
}

static void put_viewshed(int a) {
    uint8_t *seen = (uint8_t *)malloc(los.size);
    memset(seen, 7, los.size); /* the reader must set every byte */
    int error = hexlos_viewshed(&los, a, seen);
    if (error) put_number(error);
    for (uint32_t id = 0; !error && id < los.size; id++) putchar('0' + seen[id]);
    free(seen);
}

static void answer(const char *op, const char *rest, int on_heap) {
    int a = 0, b = 0;
    if (!strcmp(op, "open")) {
        release();
        int error = on_heap ? open_copy(rest) : hexlos_open(&los, rest);
        if (error) put_number(error);
        else printf("%u %u", (unsigned)los.rows, (unsigned)los.cols);
    } else if (los.size == 0) {
        fputs("not open", stdout);
    } else if (!strcmp(op, "pairs")) {
        put_pairs();
    } else if (!strcmp(op, "id")) {
        put_number(hexlos_id(&los, rest));
    } else if (sscanf(rest, "%d %d", &a, &b) == 2) {
        put_number(!strcmp(op, "sees") ? hexlos_sees(&los, a, b) : hexlos_id_at(&los, a, b));
    } else if (!strcmp(op, "viewshed")) {
        put_viewshed(a);
    } else {
        char label[HEXLOS_LABEL_SIZE];
        int error = hexlos_label(&los, a, label);
        fputs(error ? hexlos_message(error) : label, stdout);
    }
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
