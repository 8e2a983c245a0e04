// Designators, braces that are left out, overriding, and constant addresses: static and automatic alike.
#include <stddef.h>
#include <stdio.h>
#include <wchar.h>

struct point { int x, y; };
struct shape { char name[4]; struct point corners[2]; union { int i; char c; }; struct { int u, v; }; };

static void dump(const char *name, const void *object, size_t size) {
    printf("%s", name);
    for (size_t i = 0; i < size / sizeof(int); i++)
        printf(" %x", ((const int *)object)[i]);
    putchar('\n');
}
#define BOTH(T, ...)                                     \
    {                                                    \
        static __typeof__(T) fixed = __VA_ARGS__;        \
        __typeof__(T) local = __VA_ARGS__;               \
        dump(#T, &fixed, sizeof fixed);                  \
        dump(#T, &local, sizeof local);                  \
    }

int numbers[10] = {[2] = 20, 30};
static const int limit = 4;
static const struct point origin = {3, 4};
static struct { int *p; long n; const char *s; void *self; } addresses = {
    &numbers[limit] - 1, (long)(numbers + 2) + 4, "hello" + 1, &addresses.s};
static long constants[] = {&numbers[7] - &numbers[2], (size_t) & ((struct shape *)0)->corners[1].y,
                           &numbers[0] != 0, origin.y * 2, "abc"[1]};
static int *literal = (int[]){7, 8, 9};
static struct point copied = (struct point){5, 6};
static struct { int count; short items[]; } flexible = {3, {10, 20, 30}};
int tentative[];
int tentative[3];

static int calls;
static int next(void) { return ++calls; }

int main(void) {
    BOTH(int[], {1, [4] = 5, 6, [1] = 2})
    BOTH(int[2][3], {1, 2, 3, {4}})
    BOTH(int[][2], {[1][1] = 1, 2, 3, [0] = {9}})
    BOTH(int[8], {[1 ... 5] = 7, [3] = 0, 1})
    BOTH(int, {3})
    BOTH(int[20], {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17})
    BOTH(struct point[3], {[0 ... 2].y = 1, [1].x = 2, [2] = {3}})
    BOTH(struct shape, {"abcd", 1, 2, 3, 4, 5, 6, 7})
    BOTH(struct shape, {.corners[1] = {1, 2}, 3, .v = 4, .name = "xyz", .name[1] = 0})
    BOTH(struct shape, {.i = 0x1234, .c = 1})
    BOTH(struct shape[], {{}, [1].corners[0].y = 1, 2, 3})
    BOTH(char[][4], {"a", {"bc"}, {'d', 'e'}})
    BOTH(wchar_t[], L"a\u20ac" "b")
    BOTH(unsigned short[4], u"\U0001F600")

    printf("%d %d %s %d\n", *addresses.p, *(int *)addresses.n, addresses.s, addresses.self == &addresses.s);
    dump("constants", constants, sizeof constants);
    printf("%d %d %d %zu\n", literal[2], copied.y, flexible.items[2], sizeof tentative);

    int once[4] = {[0 ... 3] = next()};
    dump("once", once, sizeof once);
    struct point p = {1, 2};
    struct shape shape = {.corners = {p, p.y}};
    dump("shape", &shape, sizeof shape);
    p = (struct point){p.y, p.x};
    dump("swapped", &p, sizeof p);
    for (int i = 0; i < 2; i++) {
        int *fresh = (int[2]){i};
        printf("%d %d\n", fresh[0], fresh[1]++);
    }
}
