/* The part of SysY's runtime that generated programs use, without a C library: linking that one
   would take longer than every other check together. Numbers in the input are whole.

   Each function ends by spoiling every register that a callee may change. */

enum { READ = 63, WRITE = 64, EXIT_GROUP = 94, SETITIMER = 103, ITIMER_VIRTUAL = 1 };
/* A generated program runs for milliseconds, so this much processor time means that it never ends. */
enum { SECONDS = 1 };

static char input[1 << 16], output[1 << 20];
static const char *next = input;
static long written;

static long system_call(long number, long first, const void *second, long third) {
    register long a0 __asm__("a0") = first, a1 __asm__("a1") = (long)second;
    register long a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

int main(void);
void start(void) {
    static const long timer[4] = {0, 0, SECONDS, 0};
    system_call(SETITIMER, ITIMER_VIRTUAL, timer, 0);
    system_call(READ, 0, input, sizeof input - 1);
    int status = main();
    for (long done = 0, step = 1; done < written && step > 0; done += step)
        step = system_call(WRITE, 1, output + done, written - done);
    system_call(EXIT_GROUP, status, 0, 0);
}

__asm__(".globl _start\n"
        "_start:\n"
        "    .option push\n"
        "    .option norelax\n"
        "    lla gp, __global_pointer$\n"
        "    .option pop\n"
        "    tail start\n"
        "spoil:\n"
        "    .irp r, t0, t1, t2, t3, t4, t5, t6, a1, a2, a3, a4, a5, a6, a7\n"
        "    li \\r, -1234\n"
        "    .endr\n"
        "    .irp r, ft0, ft1, ft2, ft3, ft4, ft5, ft6, ft7, ft8, ft9, ft10, ft11, "
        "            fa1, fa2, fa3, fa4, fa5, fa6, fa7\n"
        "    fmv.w.x \\r, t0\n"
        "    .endr\n"
        "    ret\n");
/* These return their argument. */
int spoil(int);
float spoil_float(float) __asm__("spoil");

static void put(int c) {
    if (written < (long)sizeof output) output[written++] = c;
}

static void put_text(const char *text) {
    while (*text) put(*text++);
}

static void put_digits(unsigned long x) {
    if (x > 9) put_digits(x / 10);
    put('0' + x % 10);
}

static void put_number(long x) {
    if (x < 0) put('-');
    put_digits(x < 0 ? -(unsigned long)x : x);
}

int getint(void) {
    while (*next && *next <= ' ') next++;
    int is_negative = *next == '-';
    unsigned x = 0;
    for (next += is_negative; *next >= '0'; next++) x = x * 10 + (*next - '0');
    return spoil(is_negative ? -x : x);
}

float getfloat(void) { return spoil_float(getint()); }

int getarray(int *a) {
    int n = getint();
    for (int i = 0; i < n; i++) a[i] = getint();
    return spoil(n);
}

int getfarray(float *a) {
    int n = getint();
    for (int i = 0; i < n; i++) a[i] = getfloat();
    return spoil(n);
}

void putch(int c) { put(c), spoil(0); }

/* The whole register is printed, which shows an argument that was not sign-extended. */
void putint(long x) { put_number(x), spoil(0); }

/* As printf's %a. */
static void put_real(double x) {
    union { double value; unsigned long long bits; } wide = {x};
    unsigned long long fraction = wide.bits << 12;
    long exponent = (long)(wide.bits >> 52 & 0x7ff) - 1023;
    if (wide.bits >> 63) put('-');
    if (exponent == 1024) put_text(fraction ? "nan" : "inf");
    else if (x == 0) put_text("0x0p+0");
    else {
        put_text(fraction ? "0x1." : "0x1");
        for (; fraction; fraction <<= 4) put("0123456789abcdef"[fraction >> 60]);
        put_text(exponent < 0 ? "p" : "p+");
        put_number(exponent);
    }
}

void putfloat(float x) { put_real(x), spoil(0); }

/* Formats hold only %d and %a. */
void putf(const char *format, ...) {
    __builtin_va_list rest;
    __builtin_va_start(rest, format);
    for (; *format; format++) {
        if (*format != '%') put(*format);
        else if (*++format == 'd') put_number(__builtin_va_arg(rest, long));
        else put_real(__builtin_va_arg(rest, double));
    }
    __builtin_va_end(rest);
    spoil(0);
}

void putarray(int n, int *a) {
    putint(n), put(':');
    for (int i = 0; i < n; i++) put(' '), putint(a[i]);
    putch('\n');
}

void putfarray(int n, float *a) {
    putint(n), put(':');
    for (int i = 0; i < n; i++) put(' '), putfloat(a[i]);
    putch('\n');
}
