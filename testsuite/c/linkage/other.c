inline int twice(int x) { return 2 * x; }
extern int twice(int);
int thrice(int x) { return 3 * x; }
int (*other_twice(void))(int) { return twice; }

int replaced(void) { return 7; }
int true_name(void) { return 8; }
_Thread_local int shared = 9;
int shared_count;
int shared_count = 3;
static int own = 11;
int others_own(void) { return own; }

static const int listed __attribute__((used, section("entries"))) = 20;
