/* Starts threads, which count under a lock and by atomics, wait for one another, and are joined. */
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#include "show.h"

enum { THREADS = 3, ROUNDS = 2000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static long locked, turn;
static atomic_long added, swapped;
static _Thread_local long own;

static void *count(void *number) {
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        locked++;
        pthread_mutex_unlock(&lock);
        added += 2;
        for (long old = swapped; !atomic_compare_exchange_weak(&swapped, &old, old + 3);) {}
        own += (long)number;
    }
    pthread_mutex_lock(&lock);
    while (turn != (long)number) pthread_cond_wait(&changed, &lock);
    SHOW(turn--);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return (void *)own;
}

int main(void) {
    /* The second time, the cores of those that have ended are used again. */
    for (int time = 0; time < 2; time++) {
        pthread_t threads[THREADS];
        int failures = 0;
        turn = THREADS - 1;
        for (long it = 0; it < THREADS; it++) failures += pthread_create(&threads[it], 0, count, (void *)it);
        void *results[THREADS];
        for (int it = 0; it < THREADS; it++) failures += pthread_join(threads[it], &results[it]);
        for (int it = 0; it < THREADS; it++) SHOW(results[it]);
        SHOW(failures + locked + added + swapped + own);
    }
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    pthread_mutex_lock(&lock);
    SHOW(pthread_cond_timedwait(&changed, &lock, &soon) == ETIMEDOUT);
}
