// Checks the module from outside.
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

extern int counter;
extern short visible[2];
extern const struct { int (*twice)(int); short *half; char text[8]; int *theirs; } table;
extern char aligned[3];
extern __thread long ours;
int read_data(void), through_an_alias(void), weak_symbols(void), jump_back(jmp_buf, int);
void *address_of_next(void), count(long *, int *);
long step_thread_locals(void);

int theirs = 30;
__thread long their_local = 1;
int replaced(void) { return 20; }
int next(int x) { return x + 1; }
void leave(jmp_buf buffer) { _longjmp(buffer, 1); }

enum { STEPS = 20000 };
static long up;
static int down;

static void *work(void *unused) {
    assert(step_thread_locals() == 41);
    ours = 50;
    assert(step_thread_locals() == 52);
    for (int i = 0; i < STEPS; i++) count(&up, &down);
    return unused;
}

int main(void) {
    assert(counter == 4);
    counter = 5;
    assert(read_data() == 35);
    assert(table.twice(4) == 8 && *table.half == -6 && !strcmp(table.text, "ok"));
    assert(table.theirs == &theirs && address_of_next() == next);
    volatile uintptr_t address = (uintptr_t)aligned;
    assert(address % 4096 == 0);
    assert(through_an_alias() == 8 && visible[0] == 8);
    assert(weak_symbols() == 21);

    pthread_t thread;
    assert(pthread_create(&thread, NULL, work, NULL) == 0);
    work(NULL);
    pthread_join(thread, NULL);
    assert(up == 2 * STEPS && down == -2 * STEPS);

    jmp_buf buffer;
    assert(jump_back(buffer, 6) == 107);
    puts("passed");
}
