/* The two C loops that lookups.py times. It loads them as a shared library. */
#include "hexlos.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

EXPORT hexlos *open_file(const char *path) {
    hexlos *los = malloc(sizeof *los);
    if (los && hexlos_open(los, path) == HEXLOS_OK) return los;
    free(los);
    return NULL;
}

EXPORT void close_file(hexlos *los) {
    hexlos_close(los);
    free(los);
}

/* `restrict`, or each byte written might be part of *los, which would have to be read again. */
EXPORT void reader_loop(const hexlos *los, const int64_t *a, const int64_t *b, int64_t count,
                        int8_t *restrict answers) {
    for (int64_t i = 0; i < count; i++) answers[i] = (int8_t)hexlos_sees(los, (int)a[i], (int)b[i]);
}

EXPORT void dense_loop(const uint8_t *dense, int64_t stride, const int64_t *a, const int64_t *b,
                       int64_t count, int8_t *restrict answers) {
    for (int64_t i = 0; i < count; i++) {
        answers[i] = dense[a[i] * stride + (b[i] >> 3)] >> (b[i] & 7) & 1;
    }
}
