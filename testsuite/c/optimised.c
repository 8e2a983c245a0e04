// What the attributes and the C library let the optimiser assume, beside what they do not.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf escape;
static int calls;

static void fail(int code) { longjmp(escape, code); }
static int checked(int x) {
    if (x < 0) fail(-x);
    return calls++, x;
}
__attribute__((noinline)) static int kept(int x) { return x + calls; }
static inline __attribute__((always_inline)) int forced(int x) { return kept(x) * 2; }

static long interpret(const unsigned char *code) {
    static const void *const labels[] = {&&halt, &&up, &&twice, &&up};
    long value = 0;
    goto *labels[*code++];
up:
    value++;
    goto *labels[*code++];
twice:
    value *= 2;
    goto *labels[*code++];
halt:
    return value;
}

union word { double real; unsigned char bytes[8]; struct { int low, high; }; char *text; };

int main(int argc, char **argv) {
    // `ldiv` is `const`, and yet its result comes back through memory.
    ldiv_t first = ldiv(16 + argc, 5), second = ldiv(-16 - argc, 5);
    printf("%ld %ld %ld %ld\n", first.quot, first.rem, second.quot, second.rem);

    char text[16] = "abcdef";
    size_t before = strlen(text);
    *strchr(text, 'd') = 0;
    printf("%zu %zu\n", before, strlen(text));

    char row[] = "0123456789abcdef";
    memmove(row + 1, row, 9);
    unsigned loose;
    memcpy(&loose, row + argc + 2, sizeof loose);
    printf("%s %x\n", row, loose);

    union word word = {.real = argc};
    word.bytes[6] ^= 0x18;
    printf("%g %x", word.real, word.high);
    word.text = text;
    word.text[0] = 'A';
    printf(" %s\n", text);

    unsigned long large = -argc;
    printf("%lu %lu %ld %u\n", large / 7, large % 1000, (long)(large << 63) / -10, (unsigned)large / 7);
    printf("%ld\n", interpret((const unsigned char[]){argc, 2, 3, 2, 0}));

    if (setjmp(escape) == 0)
        for (int i = 3;; i--) checked(i);
    printf("%d %d\n", calls, forced(1));
    return argv[argc] != NULL;
}
