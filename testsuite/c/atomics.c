// Atomic objects of each size and kind, and thread-local ones, on one thread.
#include <stdatomic.h>
#include <stdio.h>

static struct { _Atomic signed char a, b; _Atomic unsigned short c; _Atomic int d; _Atomic long e; } s = {1, 2, 3, 4, 5};
static _Thread_local int counter = 5, zeros[3];
struct halves { short low, high; };

#define EXERCISE(x)                                                                  \
    do {                                                                             \
        __typeof__(x + 0) step = 100;                                                \
        __typeof__((void)0, x) expected = 0;                                         \
        printf("%ld", (long)x++);                                                    \
        printf(" %ld", (long)(x -= step));                                           \
        printf(" %ld", (long)(x *= 3));                                              \
        printf(" %ld", (long)atomic_fetch_xor(&x, 9));                               \
        printf(" %d", atomic_compare_exchange_strong(&x, &expected, 7));             \
        printf(" %d", atomic_compare_exchange_strong(&x, &expected, -7));            \
        printf(" %ld", (long)atomic_exchange(&x, 11));                               \
        printf(" %ld\n", (long)expected);                                            \
    } while (0)

int main(void) {
    EXERCISE(s.b);
    EXERCISE(s.c);
    EXERCISE(s.d);
    EXERCISE(s.e);
    s.b = -1;
    printf("%d %d %d\n", s.a, s.b, s.c);

    _Atomic double real = 1.5;
    real *= 3;
    int numbers[] = {1, 2, 3};
    int *_Atomic pointer = numbers;
    pointer += 2;
    _Atomic struct halves both = (struct halves){1, 2};
    struct halves seen = both, other = {3, 4};
    int swapped = __atomic_compare_exchange(&both, &seen, &other, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    seen = both;
    printf("%g %d %d %d\n", real, *pointer--, swapped, seen.high);

    // These are too large for the machine's atomics.
    _Atomic long double quad = 2;
    quad *= 1.5;
    struct triple { long a, b, c; } guess = {1, 2, 4}, next = {7, 8, 9};
    _Atomic struct triple triple = (struct triple){1, 2, 3};
    for (int i = 0; i < 2; i++)
        printf("%d ", atomic_compare_exchange_strong(&triple, &guess, next));
    next = atomic_exchange(&triple, guess);
    guess = triple;
    printf("%Lg %ld %ld\n", quad++, next.c, guess.c);

    unsigned plain = 12;
    printf("%u", __sync_fetch_and_or(&plain, 1));
    printf(" %u", __atomic_nand_fetch(&plain, 6, __ATOMIC_RELAXED));
    printf(" %d", __sync_bool_compare_and_swap(&plain, ~4u, 8));
    printf(" %u\n", __sync_val_compare_and_swap(&plain, 0, 1));
    __sync_lock_release(&plain);
    __sync_synchronize();
    atomic_flag flag = ATOMIC_FLAG_INIT;
    printf("%u %d", plain, atomic_flag_test_and_set(&flag));
    printf(" %d\n", atomic_flag_test_and_set(&flag));

    int *own = &zeros[1];
    *own += counter++;
    return counter + zeros[1];
}
