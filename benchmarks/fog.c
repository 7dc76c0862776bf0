/* For readers.py: fog FILE ROUNDS SMOKE... UNITS... prints the best round's time and its count. */
#include <time.h>

#include "hexlos.h"

enum { SMOKE_HEXES = 10, UNITS = 12 };

int main(int argc, char **argv) {
    hexlos los, game;
    if (hexlos_open(&los, argv[1]) || hexlos_live(&los, &game)) return 1;
    int *ids = malloc(argc * sizeof *ids), count = argc - 3;
    for (int n = 0; n < count; n++) ids[n] = atoi(argv[3 + n]);
    for (int n = 0; n < SMOKE_HEXES; n++) {
        hexlos_hex hex;
        hexlos_get(&game, ids[n], &hex);
        hex.smoke_levels = 2;
        hex.smoke_points = 1;
        if (hexlos_set(&game, ids[n], &hex)) return 1;
    }
    uint8_t *seen = malloc(los.size);
    double best = 1e9;
    long clear = 0;
    for (int round = 0; round < atoi(argv[2]); round++) {
        clock_t start = clock();
        clear = 0;
        for (int first = SMOKE_HEXES; first < count; first += UNITS) {
            if (hexlos_seen_by(&game, ids + first, UNITS, seen)) return 1;
            for (uint32_t id = 0; id < los.size; id++) clear += seen[id];
        }
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < best) best = seconds;
    }
    printf("%.9f %ld\n", best, clear);
    return 0;
}
