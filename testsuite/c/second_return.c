// A local that has not changed since `setjmp` keeps its value, though what it was copied from has.
#include <setjmp.h>
#include <stdio.h>

static jmp_buf mark;
static volatile int when = 2, count = 5;

__attribute__((noinline)) static void jump(void) { longjmp(mark, 1); }

static int scalar(void) {
    int kept = -1;
    for (int i = 0; i < count; i++) {
        if (i != when) continue;
        kept = i;
        if (setjmp(mark)) return kept;
    }
    jump();
    return -2;
}

static int member(void) {
    struct { int kept, other; } pair = {-1, 0};
    for (int i = 0; i < count; i++) {
        if (i != when) continue;
        pair.kept = i;
        if (setjmp(mark)) return pair.kept;
    }
    jump();
    return -2;
}

int main(void) {
    printf("%d\n", scalar());
    printf("%d\n", member());
}
