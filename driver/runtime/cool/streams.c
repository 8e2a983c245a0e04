/* Buffered input and output. What has been printed is passed on before the program waits for input. */

#include "object.h"

enum { IOCTL = 29, READ = 63, WRITE = 64, TCGETS = 0x5401, INTERRUPTED = -4 };
enum { STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR };
enum { BUFFER_BYTES = 8192, END = -1 };

static _Alignas(WORD_BYTES) u8 output[BUFFER_BYTES], input[BUFFER_BYTES];
static u64 written, consumed, available;
static int stream = STANDARD_OUTPUT, is_terminal;

void start_streams(void) { is_terminal = system_call(IOCTL, STANDARD_OUTPUT, TCGETS, (long)input, 0, 0) == 0; }

void flush(void) {
    for (u64 done = 0; done < written;) {
        long count = system_call(WRITE, stream, (long)(output + done), written - done, 0, 0);
        if (count > 0) done += count;
        else if (count != INTERRUPTED) end_process(1);
    }
    written = 0;
}

/* All that is printed from now on is a message. */
void turn_to_errors(void) {
    flush();
    stream = STANDARD_ERROR;
}

static void put(u8 byte) {
    output[written++] = byte;
    if (written == BUFFER_BYTES || (is_terminal && byte == '\n')) flush();
}

void print(const char *text) {
    while (*text) put(*text++);
}

void print_number(long number) {
    char digits[24], *first = digits + sizeof digits;
    u64 rest = number < 0 ? -number : number;
    *--first = 0;
    do *--first = '0' + rest % 10;
    while (rest /= 10);
    if (number < 0) *--first = '-';
    print(first);
}

void cool_out_int(int number) { print_number(number); }

void cool_out_string(const struct object *string) {
    u64 length = string->value;
    if (!is_terminal && written + length < BUFFER_BYTES) {
        copy_bytes(output + written, string->bytes, length);
        written += length;
    } else {
        for (u64 i = 0; i < length; i++) put(string->bytes[i]);
    }
}

/* The next byte of the input, which stays unread, or `END`. */
static int peek(void) {
    while (consumed == available) {
        flush();
        long count = system_call(READ, STANDARD_INPUT, (long)input, BUFFER_BYTES, 0, 0);
        if (count > 0) consumed = 0, available = count;
        else if (count != INTERRUPTED) return END;
    }
    return input[consumed];
}

int cool_in_int(void) {
    int next;
    while ((next = peek()) == ' ' || (next >= '\t' && next <= '\r')) consumed++;
    long sign = next == '-' ? -1 : 1, number = 0;
    if (next == '-' || next == '+') consumed++;
    for (; (next = peek()) >= '0' && next <= '9'; consumed++)
        if (number < 1l << 32) number = 10 * number + next - '0';
    while ((next = peek()) != END && input[consumed++] != '\n') continue;
    number *= sign;
    return number == (int)number ? number : 0;
}

struct object *cool_in_string(site site) {
    /* A line that runs on past the buffer is gathered in a string that doubles. */
    struct object *line = 0;
    u64 length = 0, room = 0;
    for (int has_ended = 0; !has_ended;) {
        has_ended = peek() == END;
        u64 count = 0;
        while (consumed + count < available && input[consumed + count] != '\n') count++;
        has_ended |= consumed + count < available;
        if (!line || length + count > room) {
            room = (length + count) << !has_ended;
            struct object *larger = new_string(room, site);
            if (line) copy_bytes(larger->bytes, line->bytes, length);
            line = larger;
        }
        copy_bytes(line->bytes + length, input + consumed, count);
        length += count;
        consumed += count + (consumed + count < available);
    }
    return cool_substr(line, 0, length, site);
}
