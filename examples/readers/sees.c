/* Says whether one hex sees another, and how many hexes it sees.
 *
 *     cc -O2 sees.c -o sees && ./sees ridge.h5 12.07 15.09
 */
#include "hexlos.h"

static int report(const hexlos *los, const char *from, const char *to) {
    int a = hexlos_id(los, from), b = hexlos_id(los, to);
    if (a < 0 || b < 0) return a < 0 ? a : b;
    int verdict = hexlos_sees(los, a, b);
    if (verdict < 0) return verdict;

    uint8_t *seen = (uint8_t *)malloc(los->size);
    if (!seen) return HEXLOS_NO_MEMORY;
    int error = hexlos_viewshed(los, a, seen);
    if (!error) {
        int count = 0;
        for (uint32_t id = 0; id < los->size; id++) count += seen[id];
        printf("%s to %s: %s\n", from, to, verdict == HEXLOS_CLEAR ? "clear" : "blocked");
        printf("%s sees %d other hexes\n", from, count - 1);
    }
    free(seen);
    return error;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: sees FILE FROM TO\n");
        return 2;
    }
    hexlos los;
    int error = hexlos_open(&los, argv[1]);
    if (!error) error = report(&los, argv[2], argv[3]);
    if (error) fprintf(stderr, "%s\n", hexlos_message(error));
    hexlos_close(&los);
    return error ? 1 : 0;
}
