// Loops over pointers that overlap, are empty, go backwards, wrap, leave their rows or span gigabytes.
#include <limits.h>
#include <setjmp.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
enum { SIZE = 4096, MIDDLE = SIZE / 2 };
static int pool[SIZE];
static int grid[24][10];

APART static int *fresh(void) {
    for (int i = 0; i < SIZE; i++) pool[i] = i * 7 % 23 - 9;
    return pool + MIDDLE;
}
APART static void show(const int *from, int count) {
    unsigned hash = 0;
    while (count--) hash = hash * 33 + *from++;
    printf(" %08x", hash);
}

APART void product(int n, int *c, int *a, int *b) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
}
APART void walked_product(int n, int *c, int *a, int *b) {
    for (long i = 0; i < n; i++, a += n)
        for (long j = 0; j < n; j++) {
            int sum = 0, *q = b + j;
            for (int *p = a; p < a + n; p++, q += n) sum += *p * *q;
            *c++ = sum;
        }
}
APART void transpose(int n, int *c, int *a, int *b) {
    size_t side = abs(n);
    for (size_t i = 0; i != side; i++)
        for (size_t j = 0; j != side; j++) c[j * side + i] = a[i * side + j];
}
APART void bump(int n, int *c, int *a, int *b) {
    for (int *end = a + n; a < end;) *c++ = *a++ + *b;
}
APART void backwards(int n, int *c, int *a, int *b) {
    for (int i = n - 1; i >= 0; i -= 2) c[-i] = a[i] - b[n - i];
}
// The rows may be shorter than the loop over them, or have no length, or a negative one.
APART void by_columns(int n, int *c, int *a, int *b) {
    int width = (a - c) % 20;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) c[i * width + j] = c[i * width + j] * 3 + j;
}
APART void across_the_top(int n, int *c, int *a, int *b) {
    unsigned first = UINT_MAX - 5, end = first + abs(n);
    for (unsigned i = first; i != end; i++) c[i - first] += a[i - first] + (int)i;
    for (int i = INT_MAX - 9, last = i + n; i < last; i++) c[i - INT_MAX] ^= 1;
}
APART void wrapping_subscript(int n, int *c, int *a, int *b) {
    int shift = INT_MAX - 6 + (*b > 100);
    for (int i = 0; i < n; i++)
        if (i + shift > 0) (c - shift)[i + shift] = a[i];
}

APART void past_the_rows(int columns) {
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < 20; i++) grid[i][j] = grid[i][j] * 5 + i;
}

struct trailing { int count, items[1]; };
APART void past_the_member(struct trailing *list) {
    for (int i = 0, count = list->count; i < count; i++) list->items[i] = i * i;
}

APART void far_rows(int *a, size_t first, size_t rows, size_t width) {
    for (size_t j = 0; j < 12; j++)
        for (size_t i = 0; i < rows; i++) a[first + i * width + j] += i + j;
}

static jmp_buf out;
APART void leave(void) { longjmp(out, 1); }
APART void interrupted(int *restrict p) { *p = 1, leave(), *p = 2; }
APART int only_read(int *restrict a, int *restrict b, int *restrict sum) { return *sum = *a + *b; }
APART int reassigned(int *restrict p, int *q) {
    int *first = p;
    *first = 1;
    p = q + (first - q);
    *p = 2;
    return *first;
}

int main(void) {
    void (*const kernels[])(int, int *, int *, int *) = {
        product, walked_product, transpose, bump, backwards, by_columns, across_the_top, wrapping_subscript,
    };
    const int sizes[] = {-3, 0, 1, 9, 19}, distances[] = {0, 1, -1, 18, -19, 419, -700};
    for (int kernel = 0; kernel < 8; kernel++)
        for (int size = 0; size < 5; size++, puts(""))
            for (int distance = 0; distance < 7; distance++) {
                int *c = fresh();
                kernels[kernel](sizes[size], c, c + distances[distance], c + distances[6 - distance] * 2);
                show(pool, SIZE);
            }
    for (int columns = 9; columns < 40; columns += columns - 8) past_the_rows(columns), show(*grid, 240);

    struct trailing *list = malloc(sizeof *list + 30 * sizeof(int));
    list->count = 31;
    past_the_member(list);
    show(list->items, 31);

    const size_t third = 280 << 20;
    int *huge = calloc(2 * third + 400, sizeof(int));
    far_rows(huge, 0, 3, third);
    far_rows(huge, 2 * third, 20, 16);
    show(huge, 12), show(huge + third, 12), show(huge + 2 * third, 400);

    static int cell, other;
    if (!setjmp(out)) interrupted(&cell);
    printf("\n%d", cell);
    printf(" %d", only_read(&cell, &cell, &other));
    printf(" %d", reassigned(pool + 3, pool));

    volatile size_t too_much = SIZE_MAX / 2;
    int *error = &errno;
    *error = 0;
    void *volatile none = malloc(too_much);
    printf(" %d %d\n", !none, *error == ENOMEM);
}
