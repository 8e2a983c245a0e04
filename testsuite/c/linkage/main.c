// What two files know of each other: inline, weak and renamed symbols, sections and constructors.
#include <stdint.h>
#include <stdio.h>

inline int twice(int x) { return 2 * x; }
extern inline __attribute__((gnu_inline)) int thrice(int x) { return 3 * x; }
int (*other_twice(void))(int);

__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((weak)) int kept = 2;
extern int missing(void) __attribute__((weak));
#pragma weak also_missing
extern int also_missing;

static int original(void) { return 4; }
int second_name(void) __attribute__((alias("original")));
extern int renamed(void) __asm__("true_name");
extern _Thread_local int shared;
static int own = 5;
int others_own(void);

static const int listed __attribute__((used, section("entries"))) = 10;
extern const int __start_entries[], __stop_entries[];
static char small __attribute__((aligned(8))), page[3] __attribute__((aligned(256)));
typedef int byte __attribute__((mode(QI)));

__attribute__((constructor)) static void last(void) { puts("last constructor"); }
__attribute__((constructor(200))) static void first(void) { puts("first constructor"); }
__attribute__((destructor)) static void end(void) { puts("destructor"); }

int main(void) {
    printf("%d %d %d\n", twice(4), thrice(4), other_twice() == twice);
    printf("%d %d %d %d\n", replaced(), kept, missing ? missing() : -1, &also_missing == 0);
    int own = 6;
    {
        extern int shared_count;
        printf("%d %d %d %d %d %d\n", second_name(), renamed(), shared, own, others_own(), shared_count);
    }
    int sum = 0;
    for (const int *entry = __start_entries; entry < __stop_entries; entry++)
        sum += *entry;
    volatile uintptr_t addresses[] = {(uintptr_t)&small, (uintptr_t)page};
    printf("%d %d %d %zu\n", sum, (int)(addresses[0] % 8), (int)(addresses[1] % 256), sizeof(byte));
}
