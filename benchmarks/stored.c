/* For readers.py: stored FILE ROUNDS QUERY COUNT prints the best round's time and its count. */
#include <time.h>

#include "hexlos.h"

int main(int argc, char **argv) {
    hexlos los;
    if (argc != 5 || hexlos_open(&los, argv[1])) return 1;
    int count = atoi(argv[4]), *ids = malloc((count + 1) * sizeof *ids);
    for (long long n = 0, random = 1; n <= count; n++) {
        random = random * 48271 % 2147483647;
        ids[n] = (int)(random % los.size);
    }
    uint8_t *seen = malloc(los.size);
    double best = 1e9;
    long clear = 0;
    for (int round = 0; round < atoi(argv[2]); round++) {
        clock_t start = clock();
        clear = 0;
        if (strcmp(argv[3], "sees") == 0) {
            for (int n = 0; n < count; n++) clear += hexlos_sees(&los, ids[n], ids[n + 1]);
        } else {
            for (int n = 0; n < count && hexlos_viewshed(&los, ids[n], seen) == HEXLOS_OK; n++) {
                clear += seen[ids[n + 1]];
            }
        }
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        if (seconds < best) best = seconds;
    }
    printf("%.9f %ld\n", best, clear);
    return 0;
}
