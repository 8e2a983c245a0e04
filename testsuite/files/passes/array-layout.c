// RUN: -x c -O2 -S -o - --verify-each --remarks=array-layout

static int proved[64][1024], guessed[64][1024];

// CHECK-NOT: `guessed` padded
// CHECK: `proved` padded
// CHECK-NOT: `guessed` padded
__attribute__((noinline)) static int sum(int rows[][1024]) {
    int total = 0;
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 1024; j++) total += rows[i][j] += i;
    return total;
}
int whole_rows(void) { return sum(proved); }

int any_columns(int columns) {
    int total = 0;
    for (int i = 0; i < 60; i++)
        for (int j = 0; j < columns; j++) total += guessed[i][j] += i;
    return total;
}
