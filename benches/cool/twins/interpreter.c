#include <stdio.h>
#include <stdlib.h>

typedef struct Environment { int value; struct Environment *outer; } Environment;

typedef enum { NUMBER, VARIABLE, SUM, DIFFERENCE, PRODUCT, BINDING, IF_NEGATIVE, CALL } Kind;

typedef struct Term {
    Kind kind;
    int value;
    struct Term *left, *right, *tested, **function;
} Term;

static int evaluate(const Term *term, Environment *e);

static int within(const Term *term, int value, Environment *outer) {
    Environment *inner = malloc(sizeof *inner);
    *inner = (Environment){value, outer};
    int result = evaluate(term, inner);
    free(inner);
    return result;
}

static int evaluate(const Term *term, Environment *e) {
    switch (term->kind) {
    case NUMBER: return term->value;
    case VARIABLE:
        for (int distance = term->value; distance; distance--) e = e->outer;
        return e->value;
    case SUM: return evaluate(term->left, e) + evaluate(term->right, e);
    case DIFFERENCE: return evaluate(term->left, e) - evaluate(term->right, e);
    case PRODUCT: return evaluate(term->left, e) * evaluate(term->right, e);
    case BINDING: return within(term->right, evaluate(term->left, e), e);
    case IF_NEGATIVE: return evaluate(evaluate(term->tested, e) < 0 ? term->left : term->right, e);
    case CALL: return within(*term->function, evaluate(term->left, e), NULL);
    }
    abort();
}

static Term *make(Term term) {
    Term *copy = malloc(sizeof *copy);
    *copy = term;
    return copy;
}

static Term *number(int n) { return make((Term){NUMBER, n}); }
static Term *variable(int distance) { return make((Term){VARIABLE, distance}); }
static Term *pair(Kind kind, Term *left, Term *right) { return make((Term){kind, 0, left, right}); }
static Term *less(int distance, int n) { return pair(DIFFERENCE, variable(distance), number(n)); }
static Term *call(Term **function, Term *argument) { return make((Term){CALL, .left = argument, .function = function}); }
static Term *if_negative(Term *tested, Term *left, Term *right) { return make((Term){IF_NEGATIVE, 0, left, right, tested}); }

int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return 1;
    Term *fibonacci, *series;
    fibonacci = if_negative(less(0, 2), variable(0),
        pair(BINDING, call(&fibonacci, less(0, 1)),
            pair(BINDING, call(&fibonacci, less(1, 2)), pair(SUM, variable(1), variable(0)))));
    series = if_negative(less(0, 1), number(0),
        pair(BINDING, pair(PRODUCT, variable(0), variable(0)),
            pair(DIFFERENCE, pair(PRODUCT, variable(0), variable(0)), call(&series, less(1, 1)))));
    printf("%d\n", within(fibonacci, n, NULL));
    unsigned total = 0;
    for (int i = 0; i < 100 * n; i++) total += within(series, i / 50, NULL);
    printf("%d\n", (int)total);
}
