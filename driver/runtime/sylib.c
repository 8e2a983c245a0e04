/* The SysY runtime: the functions that a program can call without a declaration.
 *
 * sysyc embeds this file and compiles it into every executable. src/runtime/ does the same work
 * for the interpreter and the simulator, and the two must agree. */

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int getint(void) {
    int value;
    return scanf("%d", &value) == 1 ? value : 0;
}

int getch(void) { return getchar(); }

float getfloat(void) {
    float value;
    return scanf("%a", &value) == 1 ? value : 0;
}

int getarray(int array[]) {
    int count = getint();
    for (int i = 0; i < count; i++) array[i] = getint();
    return count;
}

int getfarray(float array[]) {
    int count = getint();
    for (int i = 0; i < count; i++) array[i] = getfloat();
    return count;
}

void putint(int value) { printf("%d", value); }

void putch(int value) { putchar(value); }

/* RISC-V widens every NaN to the positive one. Other machines, which run our LLVM IR, keep its sign. */
static double widen(float value) { return isnan(value) ? NAN : value; }

void putfloat(float value) { printf("%a", widen(value)); }

void putarray(int count, const int array[]) {
    printf("%d:", count);
    for (int i = 0; i < count; i++) printf(" %d", array[i]);
    putchar('\n');
}

void putfarray(int count, const float array[]) {
    printf("%d:", count);
    for (int i = 0; i < count; i++) printf(" %a", widen(array[i]));
    putchar('\n');
}

void putf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

/* One stretch from starttime() to stoptime(). They are printed at exit, so as not to be timed. */
struct timer {
    int start_line, stop_line;
    long long microseconds;
};

static struct timer *timers;
static size_t timer_count, timer_capacity;
static int start_line;
static long long start_time, total_time;

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

void _sysy_starttime(int line) {
    start_line = line;
    start_time = now();
}

void _sysy_stoptime(int line) {
    long long elapsed = start_line ? now() - start_time : 0;
    total_time += elapsed;
    if (timer_count == timer_capacity) {
        size_t capacity = 2 * timer_capacity + 16;
        struct timer *grown = realloc(timers, capacity * sizeof *timers);
        if (!grown) return;
        timers = grown;
        timer_capacity = capacity;
    }
    timers[timer_count++] = (struct timer){start_line, line, elapsed};
}

static void print_duration(long long microseconds) {
    long long seconds = microseconds / 1000000;
    fprintf(stderr, "%lldH-%lldM-%lldS-%lldus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
            microseconds % 1000000);
}

__attribute__((destructor)) static void _sysy_print_timers(void) {
    fflush(stdout);
    for (size_t i = 0; i < timer_count; i++) {
        fprintf(stderr, "Timer@%04d-%04d: ", timers[i].start_line, timers[i].stop_line);
        print_duration(timers[i].microseconds);
    }
    if (timer_count > 0) {
        fputs("TOTAL: ", stderr);
        print_duration(total_time);
    }
}
