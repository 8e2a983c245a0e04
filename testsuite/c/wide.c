// `long double` and `__int128`.
#include <float.h>
#include <stdio.h>

typedef unsigned __int128 u128;
static u128 sum;
static void mix(u128 value) { sum = (sum ^ value) * 1099511628211u + (sum >> 77); }
static void show(const char *name) {
    printf("%s %016lx%016lx\n", name, (unsigned long)(sum >> 64), (unsigned long)sum);
}

static volatile __int128 samples[] = {0, 1, -1, -7, 1UL << 63, ~0UL, (u128)3 << 64 | 5, ~(u128)0 >> 1};
static long double third = 1.0L / 3, table[] = {-0.0L, 1e4000L, LDBL_MIN, 2.5};

static int classify(__int128 value) {
    switch (value) {
    case -1: return 1;
    case ~0UL: return 2;
    case (u128)1 << 65 ... (u128)1 << 66: return 3;
    }
    return 0;
}

int main(void) {
    for (int i = 0; i < 8; i++) {
        __int128 a = samples[i];
        for (int j = 0; j < 8; j++) {
            __int128 b = samples[j];
            mix(a + b), mix(a - b), mix(a * b), mix(a ^ b), mix(-a), mix(!a), mix(a ? b : 3);
            mix(a < b), mix(a <= b), mix(a != b), mix((u128)a > b);
            if (b)
                mix(a / b), mix(a % b), mix((u128)a / b), mix((u128)a % b);
        }
        for (int by = 0; by < 128; by++)
            mix(a << by), mix(a >> by), mix((u128)a >> by);
        mix((short)a), mix((unsigned)a), mix((_Bool)a), mix(classify(a));
        printf("%a %a %La\n", (float)a, (double)(u128)a, (long double)a);
    }
    show("integers");

    volatile long double x = third, nan = __builtin_nanl("");
    printf("%La %La %La %La %La\n", x + 1, x - 1, x * x, 1 / x, -x);
    printf("%d%d%d%d%d%d\n", x < 1, x <= x, x > 1, x >= 1, x == third, x != third);
    printf("%d%d%d%d%d%d%d\n", nan < x, nan <= x, nan > x, nan >= x, nan == nan, nan != nan, !nan);
    x *= 1e10;
    printf("%u %ld %lu %a %a\n", (unsigned)x, (long)-x, (unsigned long)x, (float)x, (double)x);
    mix(x * x * x), mix((__int128)-(double)x);
    show("converted");
    volatile unsigned u = -1;
    volatile signed char c = -3;
    x = u, x += c, x++, x -= 0.5f;
    printf("%Lf %La %La %La %La\n", x, table[0], table[1], table[2], table[3]);
}
