#include <stdio.h>
#include <stdlib.h>

static unsigned state = 12345;

static int below(int limit) {
    state = state * 1103515245 + 12345;
    return abs((int)state / 256) % limit;
}

typedef struct Tree { struct Tree *left, *right; } Tree;

static Tree *grow(int depth) {
    Tree *tree = malloc(sizeof *tree);
    tree->left = depth > 0 ? grow(depth - 1) : NULL;
    tree->right = depth > 0 ? grow(depth - 1) : NULL;
    return tree;
}

static int size(const Tree *tree) { return tree->left ? 1 + size(tree->left) + size(tree->right) : 1; }

static void fell(Tree *tree) {
    if (tree->left) fell(tree->left), fell(tree->right);
    free(tree);
}

typedef struct Node { int key; struct Node *smaller, *larger; } Node;

static Node *new_node(int key) {
    Node *node = malloc(sizeof *node);
    *node = (Node){key, NULL, NULL};
    return node;
}

static void insert(Node *node, int key) {
    Node **place = &node;
    while (*place) place = key < (*place)->key ? &(*place)->smaller : &(*place)->larger;
    *place = new_node(key);
}

static int depths(const Node *node, int depth) {
    return depth + (node->smaller ? depths(node->smaller, depth + 1) : 0) + (node->larger ? depths(node->larger, depth + 1) : 0);
}

int main(void) {
    int most;
    if (scanf("%d", &most) != 1) return 1;
    Tree *lasting = grow(most);
    for (int depth = 4, count = 4096; depth <= most; depth += 3, count /= 8) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            Tree *tree = grow(depth);
            total += size(tree);
            fell(tree);
        }
        printf("%d\n", total);
    }
    printf("%d\n", size(lasting));
    Node *root = new_node(500000);
    for (int i = 0; i < 2000 * most; i++) insert(root, below(1000000));
    printf("%d\n", depths(root, 0));
}
