/* The SysY runtime for RV32, where a distribution has no C library. It makes its own calls of Linux, and computes with
 * 32-bit integers only, so it needs no libgcc either.
 *
 * It agrees with sylib.c, except on a number in the input that is past 64 bits. And it has no `putf`: a program that calls that
 * is told so, and stops. */

typedef unsigned int word;

enum { READ = 63, WRITE = 64, EXIT = 93, CLOCK_GETTIME = 403, CLOCK_MONOTONIC = 1, END_OF_INPUT = -1 };

static int system_call(int number, int first, const void *second, int third) {
    register int a7 __asm__("a7") = number, a0 __asm__("a0") = first, a2 __asm__("a2") = third;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

/* Output */

static char output[4096];
static int output_length, output_stream = 1;

static void flush(void) {
    for (int done = 0, count = 1; done < output_length && count > 0; done += count)
        count = system_call(WRITE, output_stream, output + done, output_length - done);
    output_length = 0;
}

void putch(int value) {
    if (output_length == sizeof output) flush();
    output[output_length++] = value;
}

static void put_text(const char *text) {
    while (*text) putch(*text++);
}

static void put_digits(word value, int least) {
    if (value >= 10 || least > 1) put_digits(value / 10, least - 1);
    putch('0' + value % 10);
}

void putint(int value) {
    if (value < 0) putch('-');
    put_digits(value < 0 ? -(word)value : value, 1);
}

void putarray(int count, const int array[]) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) putch(' '), putint(array[i]);
    putch('\n');
}

static void use_standard_error(void) {
    flush();
    output_stream = 2;
}

void putf(const char *format, ...) {
    use_standard_error();
    put_text("putf needs a C library: run this program on the simulator, or link it with --runtime\n");
    flush();
    system_call(EXIT, 1, 0, 0);
}

/* Input */

static unsigned char input[4096];
static int input_length, input_position;

static int peek(void) {
    if (input_position >= input_length) {
        flush();
        input_position = 0;
        input_length = system_call(READ, 0, input, sizeof input);
    }
    return input_length > 0 ? input[input_position] : END_OF_INPUT;
}

int getch(void) { return peek() == END_OF_INPUT ? END_OF_INPUT : input[input_position++]; }

static int lower_case(int byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; }

static int eat(int byte) { return lower_case(peek()) == byte && getch() != END_OF_INPUT; }

static int eat_minus(void) { return !eat('+') && eat('-'); }

static void skip_space(void) {
    while (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) getch();
}

/* The next digit, or -1 if there is none. */
static int eat_digit(int radix) {
    int byte = lower_case(peek());
    int digit = byte >= '0' && byte <= '9' ? byte - '0' : byte >= 'a' ? byte - 'a' + 10 : radix;
    return digit < radix ? (getch(), digit) : -1;
}

int getint(void) {
    skip_space();
    int is_negative = eat_minus();
    word value = 0;
    for (int digit; (digit = eat_digit(10)) >= 0;) value = 10 * value + digit;
    return is_negative ? -value : value;
}

int getarray(int array[]) {
    int count = getint();
    for (int i = 0; i < count; i++) array[i] = getint();
    return count;
}

#ifdef __riscv_flen

enum { FRACTION_BITS = 23, BIAS = 127, INFINITY_BITS = 0x7f800000, NAN_BITS = 0x7fc00000 };

union number {
    float value;
    word bits;
};

/* As `%a` prints it, once it is a double. */
void putfloat(float value) {
    word bits = (union number){value}.bits, magnitude = bits << 1 >> 1;
    if (magnitude > INFINITY_BITS) return put_text("nan");
    if (bits != magnitude) putch('-');
    if (magnitude == INFINITY_BITS) return put_text("inf");
    if (magnitude == 0) return put_text("0x0p+0");
    int exponent = (magnitude >> FRACTION_BITS) - BIAS;
    if (exponent == -BIAS)
        for (exponent++; !(magnitude >> FRACTION_BITS); exponent--) magnitude <<= 1;
    word fraction = magnitude << (32 - FRACTION_BITS);
    put_text(fraction ? "0x1." : "0x1");
    for (; fraction; fraction <<= 4) putch("0123456789abcdef"[fraction >> 28]);
    put_text(exponent < 0 ? "p" : "p+");
    putint(exponent);
}

void putfarray(int count, const float array[]) {
    putint(count);
    putch(':');
    for (int i = 0; i < count; i++) putch(' '), putfloat(array[i]);
    putch('\n');
}

/* A number in the input's radix, exactly enough to round it: `digit[POINT]` is the first after the point. The range of a float,
 * and the places that can decide a tie, fit on either side. */
enum { POINT = 50, PLACES = 250 };
struct fixed {
    unsigned char digit[PLACES];
    int radix, is_inexact;
};

static void twice(struct fixed *x) {
    for (int i = PLACES - 1, carry = 0; i >= 0; i--) {
        carry += 2 * x->digit[i];
        x->digit[i] = carry % x->radix;
        carry /= x->radix;
    }
}

static void halve(struct fixed *x) {
    int rest = 0;
    for (int i = 0; i < PLACES; i++) {
        rest = rest * x->radix + x->digit[i];
        x->digit[i] = rest / 2;
        rest %= 2;
    }
    x->is_inexact |= rest;
}

static int has_digits(const struct fixed *x, int from, int to) {
    while (from < to && !x->digit[from]) from++;
    return from < to;
}

/* The bits of the float that is nearest to `x` times two to the `exponent`. */
static word nearest(struct fixed *x, int exponent) {
    if (!has_digits(x, 0, PLACES)) return 0;
    for (; !has_digits(x, 0, POINT); exponent--) twice(x);
    for (; has_digits(x, 0, POINT); exponent++) halve(x);
    /* The first bit after the point is now set, and is worth two to the `exponent - 1`. */
    int biased = exponent - 1 + BIAS, count = FRACTION_BITS + 1 + (biased < 1 ? biased - 1 : 0);
    if (biased > 2 * BIAS) return INFINITY_BITS;
    word bits = 0;
    for (int i = 0; i <= count; i++) {
        twice(x);
        bits = 2 * bits + x->digit[POINT - 1];
        x->digit[POINT - 1] = 0;
    }
    int rounds_up = (bits & 1) && ((bits & 2) || x->is_inexact || has_digits(x, POINT, PLACES));
    return (biased > 1 ? (word)(biased - 1) << FRACTION_BITS : 0) + bits / 2 + rounds_up;
}

static word read_magnitude(void) {
    if (eat('n')) return eat('a') && eat('n') ? NAN_BITS : 0;
    if (eat('i')) {
        for (const char *rest = "nfinity"; *rest && eat(*rest);) rest++;
        return INFINITY_BITS;
    }
    struct fixed x = {.radix = eat('0') && eat('x') ? 16 : 10};
    unsigned char significant[PLACES - 2 * POINT];
    /* The number is 0.`significant` times the radix to the `places`. */
    int count = 0, places = 0, is_fraction = 0;
    for (int digit; (digit = eat_digit(x.radix)) >= 0 || (!is_fraction && (is_fraction = eat('.')));) {
        if (digit < 0) continue;
        if (count == 0 && digit == 0) places -= is_fraction;
        else if (places += !is_fraction, count < sizeof significant) significant[count++] = digit;
        else x.is_inexact |= digit != 0;
    }
    int exponent = 0;
    if (eat(x.radix == 16 ? 'p' : 'e')) {
        int sign = eat_minus() ? -1 : 1;
        for (int digit; (digit = eat_digit(10)) >= 0;) exponent = exponent < 10000000 ? 10 * exponent + digit : exponent;
        exponent *= sign;
    }
    if (x.radix == 16) exponent += 4 * places, places = 0;
    else places += exponent, exponent = 0;
    if (count == 0 || places <= -POINT) return 0;
    if (places >= POINT) return INFINITY_BITS;
    for (int i = 0; i < count; i++) x.digit[POINT - places + i] = significant[i];
    return nearest(&x, exponent);
}

float getfloat(void) {
    skip_space();
    word sign = (word)eat_minus() << 31;
    return (union number){.bits = sign | read_magnitude()}.value;
}

int getfarray(float array[]) {
    int count = getint();
    for (int i = 0; i < count; i++) array[i] = getfloat();
    return count;
}

#endif

/* Timers. They are printed at exit, so as not to be timed. Those past the table still count in the total. */

enum { MILLION = 1000000, MAX_TIMERS = 1024 };

struct duration {
    int seconds, microseconds;
};

static struct timer {
    int start_line, stop_line;
    struct duration elapsed;
} timers[MAX_TIMERS];
static int timer_count, start_line;
static struct duration start_time, total_time;

static struct duration sum(struct duration a, int sign, struct duration b) {
    int microseconds = a.microseconds + sign * b.microseconds + MILLION;
    return (struct duration){a.seconds + sign * b.seconds + microseconds / MILLION - 1, microseconds % MILLION};
}

static struct duration now(void) {
    long long time[2] = {0};
    system_call(CLOCK_GETTIME, CLOCK_MONOTONIC, time, 0);
    return (struct duration){time[0], (int)time[1] / 1000};
}

void _sysy_starttime(int line) {
    start_line = line;
    start_time = now();
}

void _sysy_stoptime(int line) {
    struct duration elapsed = start_line ? sum(now(), -1, start_time) : (struct duration){0};
    total_time = sum(total_time, 1, elapsed);
    if (timer_count < MAX_TIMERS) timers[timer_count++] = (struct timer){start_line, line, elapsed};
}

static void put_duration(struct duration time) {
    putint(time.seconds / 3600), put_text("H-");
    putint(time.seconds / 60 % 60), put_text("M-");
    putint(time.seconds % 60), put_text("S-");
    putint(time.microseconds), put_text("us\n");
}

void _sysy_print_timers(void) {
    use_standard_error();
    for (int i = 0; i < timer_count; i++) {
        put_text("Timer@"), put_digits(timers[i].start_line, 4);
        putch('-'), put_digits(timers[i].stop_line, 4);
        put_text(": "), put_duration(timers[i].elapsed);
    }
    if (timer_count > 0) put_text("TOTAL: "), put_duration(total_time);
    flush();
}

/* Other compilers call these for loops. They move four words a turn where they can, so that a comparison is fair. */

typedef word __attribute__((may_alias)) any_word;

__attribute__((weak)) void *memset(void *start, int byte, word count) {
    unsigned char *to = start, *end = to + count;
    if ((word)to % 4 == 0) {
        word pattern = (unsigned char)byte * 0x01010101u;
        for (any_word *it; it = (any_word *)to, end - to >= 16; to += 16) it[0] = it[1] = it[2] = it[3] = pattern;
        for (; end - to >= 4; to += 4) *(any_word *)to = pattern;
    }
    while (to < end) *to++ = byte;
    return start;
}

__attribute__((weak)) void *memmove(void *start, const void *source, word count) {
    unsigned char *to = start;
    const unsigned char *from = source;
    int is_aligned = ((word)to | (word)from | count) % 4 == 0;
    if ((word)to - (word)from < count) {
        while (is_aligned && count) count -= 4, *(any_word *)(to + count) = *(const any_word *)(from + count);
        while (count) count--, to[count] = from[count];
        return start;
    }
    for (; is_aligned && count >= 16; count -= 16, to += 16, from += 16) {
        const any_word *in = (const any_word *)from;
        word a = in[0], b = in[1], c = in[2], d = in[3];
        any_word *out = (any_word *)to;
        out[0] = a, out[1] = b, out[2] = c, out[3] = d;
    }
    for (; is_aligned && count; count -= 4, to += 4, from += 4) *(any_word *)to = *(const any_word *)from;
    while (count--) *to++ = *from++;
    return start;
}

void *memcpy(void *start, const void *source, word count) __attribute__((weak, alias("memmove")));

/* The start. The linker may address data through `gp`, so that is set first. */

__asm__(".text\n"
        ".globl _start\n"
        ".type _start, @function\n"
        "_start:\n"
        ".option push\n"
        ".option norelax\n"
        "    lla gp, __global_pointer$\n"
        ".option pop\n"
        "    call main\n"
        "    mv s0, a0\n"
        "    call _sysy_print_timers\n"
        "    mv a0, s0\n"
        "    li a7, 93\n"
        "    ecall\n"
        ".size _start, . - _start\n");
