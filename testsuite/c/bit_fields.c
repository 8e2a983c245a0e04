// The layout of bit-fields, their values, and the bytes that a write leaves alone.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

struct mixed { char c; int a : 3; unsigned b : 13; long d : 40; int : 0; _Bool e : 1; short f : 9; };
struct __attribute__((packed)) tight { unsigned a : 3; unsigned long b : 64; int c : 31; char d; };
#pragma pack(push, 2)
struct limited { char a; int b; unsigned c : 20, d : 20; long e; };
#pragma pack(1)
struct astride { unsigned a : 13, b : 29; int c : 16; } astride = {14, 11738, -218};
#pragma pack(pop)
struct gaps { char a; int : 5; long : 0; char b : 2; enum { LOW, HIGH = 3 } c : 2; };
union overlaid { unsigned a : 5; long b : 35; };

static void dump(const void *object, size_t size) {
    for (size_t i = 0; i < size; i++)
        printf("%02x", ((const unsigned char *)object)[i]);
    putchar('\n');
}
#define LAYOUT(T) printf(#T " %zu %zu\n", sizeof(T), _Alignof(T))

static struct mixed mixed = {1, -2, 5000, -3, 7, .f = -200};
static struct tight tight = {5, 0x8123456789abcdef, -9, 'x'};
static volatile struct limited limited = {1, 2, 3, 0xfffff, 5};

int main(void) {
    LAYOUT(struct mixed), LAYOUT(struct tight), LAYOUT(struct limited), LAYOUT(struct gaps), LAYOUT(union overlaid);
    printf("%zu %zu\n", offsetof(struct limited, e), offsetof(struct tight, d));
    dump(&mixed, sizeof mixed), dump(&tight, sizeof tight), dump((void *)&limited, sizeof limited);
    printf("%d %d %ld %d %d\n", mixed.a, mixed.b, (long)mixed.d, mixed.e, mixed.f);
    printf("%d %lx %d %d\n", tight.a, tight.b, tight.c, astride.c);

    // A narrow unsigned field is promoted to `int`, and an assignment gives what was stored.
    printf("%d %d\n", mixed.b - 6000 < 0, (mixed.b = 9000) - 6000 < 0);
    printf("%d", mixed.a = 5);
    printf(" %d", mixed.a--);
    printf(" %d", mixed.a -= 1);
    printf(" %d", ++limited.d);
    printf(" %d\n", mixed.e += 2);

    struct tight local;
    memset(&local, 0xff, sizeof local);
    local.b = 0, dump(&local, sizeof local);
    local.b = tight.b, local.c >>= 3, local.a ^= 2, dump(&local, sizeof local);
    int n = mixed.a;
    struct gaps gaps = {n, n, HIGH};
    printf("%d %d %d\n", gaps.a, gaps.b, gaps.c);
}
