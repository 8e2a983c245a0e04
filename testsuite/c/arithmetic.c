// Promotions, conversions and every operator on each integer type, both folded and computed.
#include <limits.h>
#include <stdio.h>

static unsigned long sum;
static void mix(unsigned long value) { sum = (sum ^ value) * 1099511628211u + (sum >> 29); }

static volatile long samples[] = {0, 1, -1, 7, -128, 255, 32768, -40000, INT_MAX, 1L << 32, LONG_MAX};
#define COUNT (int)(sizeof samples / sizeof *samples)

#define PAIR(A, B)                                                                   \
    for (int i = 0; i < COUNT; i++)                                                  \
        for (int j = 0; j < COUNT; j++) {                                            \
            A a = samples[i], c = a;                                                 \
            B b = samples[j];                                                        \
            mix(a + b), mix(a - b), mix(a * b), mix(a & b), mix(a | b), mix(a ^ b);  \
            mix(a < b), mix(a >= b), mix(a == b), mix(a && b), mix(j & 1 ? a : b);   \
            mix(a << (b & 15)), mix(a >> (b & 15)), mix(-a), mix(~a), mix(!a);       \
            if (b && b != (B)-1)                                                     \
                mix(a / b), mix(a % b), mix(c /= b);                                 \
            mix(c += b), mix(c *= b), mix(c++), mix(--c), mix(c >>= 1), mix(c = b);  \
        }
#define ROW(name, A)                                                 \
    static void name(void) {                                         \
        PAIR(A, signed char) PAIR(A, unsigned) PAIR(A, long)         \
        printf("%s %lx\n", #A, sum);                                 \
    }
ROW(booleans, _Bool)
ROW(bytes, char)
ROW(shorts, short)
ROW(ints, int)
ROW(sizes, unsigned long)

#define BOTH(format, T, value, expression)                             \
    do {                                                               \
        volatile T x = value;                                          \
        printf(#expression ": " format, expression(x));                \
        printf(" " format "\n", expression((T)value));                 \
    } while (0)
#define TO_BYTE(x) (unsigned char)x
#define TO_FLOAT(x) (float)x
#define TO_SIZE(x) (unsigned long)x
#define THIRD(x) x / 3
#define TO_BOOL(x) (_Bool)x

enum small { NEGATIVE = -1 };
enum large { HUGE = 1UL << 40, NEXT };
enum __attribute__((packed)) tiny { TINY = 200 };

int main(void) {
    booleans(), bytes(), shorts(), ints(), sizes();
    BOTH("%d", double, 200.9, TO_BYTE);
    BOTH("%a", unsigned long, 0xffffff7fffffffff, TO_FLOAT);
    BOTH("%a", double, 0.1, TO_FLOAT);
    BOTH("%lu", float, 1e19, TO_SIZE);
    BOTH("%a", float, 1, THIRD);
    BOTH("%d", int, -8, THIRD);
    BOTH("%d", double, 0.25, TO_BOOL);
    printf("%zu %zu %zu %zu\n", sizeof 2147483648, sizeof 0x80000000, sizeof 'a', sizeof(1 ? 'a' : 1L));
    printf("%d %d %d %d\n", '\377', 'ab', L'\u20ac', 0b101 + 017);
    printf("%zu %zu %zu %lx\n", sizeof(enum small), sizeof NEXT, sizeof(enum tiny), NEXT);
    return -1 < 0u;
}
