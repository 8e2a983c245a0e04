/* Each function frees the cells of the lists that it is given, as it makes those of its result. */
#include <stdio.h>
#include <stdlib.h>

static unsigned state = 12345;

static int below(int limit) {
    state = state * 1103515245 + 12345;
    return abs((int)state / 256) % limit;
}

typedef struct List { int first; struct List *rest; } List;

static List *cons(int first, List *rest) {
    List *list = malloc(sizeof *list);
    *list = (List){first, rest};
    return list;
}

static int pop(List **list) {
    List cell = **list;
    free(*list);
    *list = cell.rest;
    return cell.first;
}

static List *scaled(List *list, int factor) {
    if (!list) return NULL;
    int first = pop(&list);
    return cons(first * factor + 1, scaled(list, factor));
}

static List *without_multiples(List *list, int divisor) {
    if (!list) return NULL;
    int first = pop(&list);
    return first % divisor ? cons(first, without_multiples(list, divisor)) : without_multiples(list, divisor);
}

static List *merge(List *left, List *right) {
    if (!left || !right) return left ? left : right;
    int first = left->first <= right->first ? pop(&left) : pop(&right);
    return cons(first, merge(left, right));
}

static List *sorted(List *list) {
    if (!list || !list->rest) return list;
    List *these = NULL, *those = NULL;
    while (list) {
        List *longer = cons(pop(&list), these);
        these = those, those = longer;
    }
    List *left = sorted(these);
    return merge(left, sorted(those));
}

int main(void) {
    int length;
    if (scanf("%d", &length) != 1) return 1;
    for (int round = 0; round < 16; round++) {
        List *list = NULL;
        for (int i = 0; i < length; i++) list = cons(below(10000), list);
        list = sorted(without_multiples(scaled(list, round + 2), round + 7));
        unsigned sum = 0;
        while (list) sum = sum * 31 + pop(&list);
        printf("%d\n", (int)sum);
    }
}
