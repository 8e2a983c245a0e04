// The builtins, on constants and on values that are computed.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define BITS(x) __builtin_popcount(x), __builtin_popcountl(x), __builtin_parityll(x), __builtin_clzl(x), \
    __builtin_clz(x | 1), __builtin_ctzl(x), __builtin_ffs(x), __builtin_clrsb(x), __builtin_clrsbl(x),  \
    __builtin_bswap16(x), __builtin_bswap32(x), __builtin_bswap64(x)
static const unsigned long folded[] = {BITS(0x12f45678a0ul)};

#define CLASSES(T, tiny)                                                                              \
    for (int i = 0; i < 6; i++) {                                                                     \
        volatile T x = (T[]){-0.0, tiny / 4, -1.5, INFINITY, -INFINITY, NAN}[i];                      \
        printf("%d%d%d%d%d%d ", __builtin_fpclassify(1, 2, 3, 4, 5, x), !!__builtin_isnan(x),         \
               __builtin_isinf_sign(x), !!__builtin_isfinite(x), !!__builtin_isnormal(x),             \
               !!__builtin_signbit(x));                                                               \
        printf("%d%d%d ", isless(x, 0), islessgreater(x, 0), isunordered(1, x));                      \
    }                                                                                                 \
    putchar('\n');

#define OVERFLOW(operation, a, b, T) ({                              \
    volatile __typeof__(a) left = a;                                 \
    T result;                                                        \
    int overflows = __builtin_##operation##_overflow(left, b, &result); \
    printf("%d:%lx ", overflows, (long)result);                      \
})

#define NAME(x) _Generic(x, char: "char", const char *: "text", char *: "buffer", default: "other")

int main(void) {
    volatile unsigned long x = 0x12f45678a0;
    unsigned long computed[] = {BITS(x)};
    for (int i = 0; i < 12; i++)
        printf("%lx=%lx ", folded[i], computed[i]);
    int sum = 0;
    for (x = 1; x; x <<= 1)
        sum = sum * 3 % 1000003 + __builtin_ctzl(x * 5) + 2 * __builtin_clzl(x | 1);
    printf("%d\n", sum);

    CLASSES(float, FLT_MIN) CLASSES(double, DBL_MIN) CLASSES(long double, LDBL_MIN)
    volatile double minus = -2;
    printf("%g %g %Lg %g\n", fabs(minus), copysignf(3, minus), __builtin_fabsl(minus), __builtin_sqrt(-minus));

    OVERFLOW(add, INT_MAX, 1, int), OVERFLOW(add, -1, 1u, unsigned char), OVERFLOW(sub, 0ul, 1, long);
    OVERFLOW(mul, UINT_MAX, UINT_MAX, int), OVERFLOW(mul, ULONG_MAX, ULONG_MAX, long);
    OVERFLOW(mul, LONG_MIN, -1, unsigned long), OVERFLOW(usubl, 1, 2, unsigned long), OVERFLOW(smul, 4, 5, int);

    char buffer[8] = "abcdefg";
    printf("\n%s", (char *)memmove(buffer + 1, __builtin_memset(buffer, 'x', 2), 4));
    printf(" %s %s %s %s %s\n", NAME(*buffer), NAME(buffer), NAME(__func__), NAME('a'), __func__);
    printf("%d %d %d %d %zu\n", __builtin_constant_p(3 * 4), __builtin_constant_p(x),
           __builtin_types_compatible_p(const int, signed), __builtin_types_compatible_p(int[], long[2]),
           sizeof __builtin_choose_expr(1, buffer, 0.0));
    if (__builtin_expect(sum > 0 && !x, 0))
        return __builtin_abs(sum % 7 - 9) + __builtin_strlen("four");
    __builtin_unreachable();
}
