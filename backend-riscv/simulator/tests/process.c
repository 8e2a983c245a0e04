/* Looks at its arguments, its clocks and its machine, and sends itself signals. */
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "show.h"

#define COUNTER(name) ({ unsigned long count; __asm__ volatile("rd" name " %0" : "=r"(count)); count; })

static sigjmp_buf escape;
static void note(int signal) { printf("signal %d, %g\n", signal, sqrt(signal)); }
static void leave(int signal) { siglongjmp(escape, signal); }
static void once(void) { puts("once"); }

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
    printf("%d: '%s' '%s' %p\n", count, arguments[2], arguments[3], arguments[4]);

    unsigned long cycle = COUNTER("cycle"), ticks = COUNTER("time"), retired = COUNTER("instret");
    while (clock() < CLOCKS_PER_SEC / 25)
        for (volatile int i = 0; i < 10000; i++) continue;
    SHOW((COUNTER("cycle") > cycle) + (COUNTER("time") > ticks) + (COUNTER("instret") > retired));
    struct rusage usage;
    struct tms spent;
    SHOW(getrusage(RUSAGE_SELF, &usage) == 0 && (timerisset(&usage.ru_utime) || timerisset(&usage.ru_stime)));
    SHOW(times(&spent) != -1 && spent.tms_utime + spent.tms_stime > 0);
    SHOW(sysconf(_SC_CLK_TCK));
    double start = now(CLOCK_MONOTONIC), busy = now(CLOCK_PROCESS_CPUTIME_ID);
    SHOW(usleep(200000));
    SHOW(now(CLOCK_MONOTONIC) - start >= 0.2 && now(CLOCK_PROCESS_CPUTIME_ID) - busy < 0.1);

    struct utsname name;
    struct rlimit stack;
    uname(&name);
    printf("%s %s\n", name.sysname, name.machine);
    SHOW(getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur >= 1 << 20);
    SHOW(sysconf(_SC_PHYS_PAGES) > 1000 && sysconf(_SC_NPROCESSORS_ONLN) > 0);
    SHOW(getrandom(&ticks, sizeof ticks, 0));
    static pthread_once_t control = PTHREAD_ONCE_INIT;
    SHOW(pthread_once(&control, once) + pthread_once(&control, once));

    SHOW(signal(SIGUSR1, note) == SIG_DFL && signal(SIGUSR2, leave) == SIG_DFL);
    SHOW(signal(SIGKILL, note));
    SHOW(raise(SIGUSR1) + kill(getpid(), SIGUSR1) + raise(SIGCHLD));
    SHOW(signal(SIGTERM, SIG_IGN) == SIG_DFL && raise(SIGTERM) == 0);
    sigset_t set;
    sigfillset(&set);
    SHOW(sigprocmask(SIG_BLOCK, &set, 0) + raise(SIGUSR1));
    SHOW(sigprocmask(SIG_UNBLOCK, &set, 0));
    for (volatile int iteration = 0; iteration < 2; iteration++)
        if (sigsetjmp(escape, 1)) puts("escaped");
        else raise(SIGUSR2);
}
