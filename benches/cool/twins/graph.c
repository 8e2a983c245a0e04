#include <stdio.h>
#include <stdlib.h>

static unsigned state = 12345;

static int below(int limit) {
    state = state * 1103515245 + 12345;
    return abs((int)state / 256) % limit;
}

typedef struct Vertex { int distance; struct Edge *edges; struct Vertex *next; } Vertex;
typedef struct Edge { int weight; Vertex *target; struct Edge *next; } Edge;
typedef struct Heap { int key; Vertex *vertex; struct Heap *left, *right; } Heap;

static Vertex *vertices;

static void connect(Vertex *from, Vertex *to, int weight) {
    Edge *edge = malloc(sizeof *edge);
    *edge = (Edge){weight, to, from->edges};
    from->edges = edge;
}

static void join(Vertex *a, Vertex *b) { connect(a, b, 1 + below(99)), connect(b, a, 1 + below(99)); }

static void build(int side) {
    for (int row = 0; row < side; row++) {
        Vertex *above = vertices;
        for (int column = 0; column < side; column++) {
            Vertex *vertex = malloc(sizeof *vertex);
            *vertex = (Vertex){0, NULL, vertices};
            vertices = vertex;
            if (column > 0) join(vertex, vertex->next);
        }
        Vertex *first = vertices;
        for (int column = 0; row > 0 && column < side; column++, first = first->next, above = above->next) join(first, above);
    }
}

static Heap *single(int key, Vertex *vertex) {
    Heap *heap = malloc(sizeof *heap);
    *heap = (Heap){key, vertex, NULL, NULL};
    return heap;
}

static Heap *meld(Heap *a, Heap *b) {
    if (!a || !b) return a ? a : b;
    Heap *top = a->key <= b->key ? a : b, *melded = meld(top == a ? b : a, top->right);
    top->right = top->left, top->left = melded;
    return top;
}

static int total_from(Vertex *source) {
    int total = 0;
    for (Vertex *vertex = vertices; vertex; vertex = vertex->next) vertex->distance = 1000000000;
    source->distance = 0;
    for (Heap *heap = single(0, source); heap;) {
        Heap top = *heap;
        free(heap);
        heap = meld(top.left, top.right);
        if (top.key != top.vertex->distance) continue;
        total += top.key;
        for (Edge *edge = top.vertex->edges; edge; edge = edge->next) {
            int through = top.key + edge->weight;
            if (through < edge->target->distance) heap = meld(single(edge->target->distance = through, edge->target), heap);
        }
    }
    return total;
}

int main(void) {
    int side;
    if (scanf("%d", &side) != 1) return 1;
    build(side);
    for (Vertex *source = vertices; side > 0; side--, source = source->next) printf("%d\n", total_from(source));
}
