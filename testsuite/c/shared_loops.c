/* Loops that threads can share, over pointers and with the types that only C has. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART void multiply(double *c, const double *a, const double *b, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

APART void brighten(uint8_t *to, const uint8_t *from, size_t count, short gain) {
    for (size_t i = 0; i < count; i++) to[i] = from[i] * gain / (from[i] % 7 + 3) + i;
}

APART uint64_t digest(const uint32_t *words, long count) {
    uint64_t sum = 1, bits = 0;
    uint32_t most = 0;
    for (const uint32_t *word = words; word < words + count; word++) {
        uint64_t mixed = *word * 0x9e3779b97f4a7c15 % 1000003;
        sum += mixed << 20;
        bits ^= mixed;
        if (*word > most) most = *word;
    }
    return sum + bits + most;
}

APART double integral(int steps) {
    double area = 0;
    for (int i = 0; i < steps; i++) {
        double x = (i + 0.5) / steps, term = 1, sum = 1;
        for (int k = 1; k < 12; k++) sum += term *= x / k;
        area += sum / steps;
    }
    return area;
}

int main(void) {
    enum { N = 40, COUNT = 30001 };
    double *a = malloc(3 * N * N * sizeof *a), *b = a + N * N, *c = b + N * N;
    for (int i = 0; i < 2 * N * N; i++) a[i] = i % 13 * 0.01;
    multiply(c, a, b, N);
    multiply(c, c, b, N);
    printf("%a %a\n", c[N + 1], c[N * N - 1]);

    uint32_t *words = calloc(COUNT, sizeof *words);
    uint8_t *bytes = (uint8_t *)words;
    for (int i = 0; i < COUNT; i++) bytes[i] = i * 7;
    brighten(bytes + COUNT, bytes, COUNT, -3);
    brighten(bytes + 1, bytes, 2 * COUNT, 5);
    brighten(bytes + 2 * COUNT, bytes, 2 * COUNT, 9);
    printf("%lu %a\n", digest(words, COUNT), integral(5000));
}
