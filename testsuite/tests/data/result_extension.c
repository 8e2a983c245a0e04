/* Calls `result_extension.ir`. The status is 0 if the results are as the convention promises. */
int low(long x);
_Bool odd(long x);

int main(void) { return (low(0x1ffffffff) != -1) | (odd(6) != 0) << 1; }
