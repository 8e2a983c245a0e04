/* Awkward and random operands, the same on every machine. */

#include <stdint.h>

static uint64_t state = 1;

static uint64_t next(void) {
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

/* Often a run of ones or of zeros, give or take one. */
static uint64_t integer(void) {
    uint64_t bits = next() % 2 ? next() : -(next() % 2);
    bits = (bits >> next() % 64 << next() % 64) + next() % 3 - 1;
    return next() % 2 ? bits : -bits;
}

/* Often at an end of the range of exponents, or near 1, where sums cancel. */
static uint64_t real(int exponent_bits, int fraction_bits) {
    uint64_t top = (1 << exponent_bits) - 1;
    uint64_t exponents[] = {next() % 2, top - next() % 2, top / 2 - next() % 3, top / 2 + next() % 66, next() & top};
    uint64_t sign = next() % 2 << exponent_bits;
    return (sign | exponents[next() % 5]) << fraction_bits | integer() >> (64 - fraction_bits);
}
