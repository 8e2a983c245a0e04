// What an attribute applies to, and what `section` and `used` promise of a symbol.
#include <stdio.h>
#include <stdlib.h>

static void quit(void) { exit(0); }
static int calls;
static int square(int x) { return x * x; }

// These describe the function that is pointed to, and not the one that gives the pointer.
void (__attribute__((noreturn)) *ending(void))(void) { return quit; }
int (__attribute__((const)) *counted(void))(int) { return calls++, square; }
struct holder { char c; int (__attribute__((aligned(16))) *p); };
// These describe the name.
char first, __attribute__((aligned(64))) *second, *__attribute__((aligned(128))) third;

#define ENTRY(section_name) __attribute__((used, section(section_name)))
struct triple { int a, b, c; };
static int one ENTRY("numbers") = 1, two ENTRY("numbers") = 2, four ENTRY("numbers") = 4;
static struct triple low ENTRY("triples") = {1, 2, 3}, high ENTRY("triples") = {4, 5, 6};
extern int __start_numbers[], __stop_numbers[];
extern struct triple __start_triples[], __stop_triples[];

static int variable __attribute__((used)) = 7;
__attribute__((used)) static int function(void) { return 8; }

int main(void) {
    int sum = counted()(2) + counted()(3);
    printf("%d %d %zu\n", sum, calls, sizeof(struct holder));
    printf("%zu %zu\n", __alignof__(second), __alignof__(third));

    sum = 0;
    for (int *it = __start_numbers; it < __stop_numbers; it++) sum += 10 + *it;
    printf("%d %td\n", sum, (char *)__stop_triples - (char *)__start_triples);

    int loaded, (*found)(void);
    __asm__("lw %0, variable" : "=r"(loaded));
    __asm__("lla %0, function" : "=r"(found));
    printf("%d %d\n", loaded, found());

    void (*end)(void) = ending();
    puts("returned");
    end();
}
