/* What the drivers have in common: standard input in memory, a checksum and a generator. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A driver that makes its own data makes other data when it is built to record a profile. Only
   constants differ, so the profile fits both builds. */
#ifdef TRAINING
#define DATA(measured, training) training
#else
#define DATA(measured, training) measured
#endif

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

static inline unsigned char *read_input(size_t most, size_t *length) {
    unsigned char *data = calloc(most + 1, 1);
    *length = fread(data, 1, most, stdin);
    return data;
}

static inline uint32_t checksum(const void *data, size_t length) {
    uint32_t sum = 2166136261u;
    for (size_t i = 0; i < length; i++) sum = (sum ^ ((const unsigned char *)data)[i]) * 16777619u;
    return sum;
}

static inline uint32_t next_random(void) {
    static uint64_t state = DATA(88172645463325252u, 2463534242u);
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 33;
}
