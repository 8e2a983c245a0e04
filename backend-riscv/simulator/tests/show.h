#include <errno.h>
#include <stdio.h>

/* Prints an expression with its value, and with the error if that is -1. */
#define SHOW(expression)                                                         \
    do {                                                                         \
        long value = (long)(expression);                                         \
        printf("%s: %ld, %d\n", #expression, value, value == -1 ? errno : 0);    \
    } while (0)
