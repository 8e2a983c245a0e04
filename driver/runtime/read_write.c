/* The library of `read` and `write`, on top of either runtime. */

int getint(void);
void putint(int value);
void putch(int value);

int read(void) { return getint(); }

void write(int value) {
    putint(value);
    putch('\n');
}
