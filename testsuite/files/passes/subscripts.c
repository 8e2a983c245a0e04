// RUN: -x c --passes=mem2reg,subscripts --verify-each --emit=ir -o -
int grid[8][16];
extern int foreign[8];

// A column may run past its row, but not past the whole.
// CHECK: @rows(
// CHECK: elem @grid, {{.*}}, stride 4, extent 128
void rows(int i, int n) {
    for (int j = 0; j < n; j++) grid[i][j] = 0;
}

// CHECK: @unknown_sizes(
// CHECK-NOT: , extent
void unknown_sizes(int *p, int n) {
    for (int j = 0; j < n; j++) p[j] = foreign[j];
}
