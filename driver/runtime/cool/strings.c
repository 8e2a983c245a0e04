/* Strings, and the other work on whole objects.
 *
 * There is one copy of each string of at most one byte, outside the heap. So taking a string apart
 * allocates nothing, and a character is compared by its address. */

#include "object.h"

enum { EMPTY = 256, MAX_LENGTH = 0x7fffffff };

struct short_string {
    u32 header;
    int length;
    u64 byte;
} cool_short_strings[EMPTY + 1];

static struct object *short_string(u64 index) { return (struct object *)&cool_short_strings[index]; }

void start_strings(void) {
    for (int byte = 0; byte <= EMPTY; byte++) {
        struct short_string *string = &cool_short_strings[byte];
        string->header = header_for(TAG_STRING), string->length = byte != EMPTY, string->byte = byte;
    }
}

/* It may read the whole of a word in which `from` has a byte. */
void copy_bytes(u8 *to, const u8 *from, u64 count) {
    const u8 *end = from + count;
    if (count >= 2 * WORD_BYTES) {
        while ((u64)to % WORD_BYTES) *to++ = *from++;
        u64 skew = (u64)from % WORD_BYTES, size = (end - from) & -WORD_BYTES;
        if (skew == 0) {
            copy_words(to, from, size);
        } else {
            const u64 *source = (const u64 *)(from - skew);
            u64 low = *source, shift = 8 * skew;
            for (u64 *target = (u64 *)to; target != (u64 *)(to + size); target++) {
                u64 high = *++source;
                *target = low >> shift | high << (64 - shift);
                low = high;
            }
        }
        to += size, from += size;
    }
    while (from != end) *to++ = *from++;
}

struct object *new_string(u64 length, site site) {
    if (length > MAX_LENGTH) cool_fail(OUT_OF_HEAP, 0, site);
    struct object *string = allocate(string_size(length), site);
    string->header = header_for(TAG_STRING), string->value = length;
    return string;
}

struct object *cool_concat(struct object *first, struct object *second, site site) {
    u64 start = (u32)first->value, count = (u32)second->value;
    if (start == 0) return second;
    if (count == 0) return first;
    struct object *both = new_string(start + count, site);
    copy_words(both->bytes, first->bytes, string_size(start) - WORD_BYTES);
    copy_bytes(both->bytes + start, second->bytes, count);
    return both;
}

struct object *cool_substr(struct object *string, int start, int length, site site) {
    if ((start | length) < 0 || (long)start + length > string->value) cool_fail(SUBSTR_OUT_OF_RANGE, 0, site);
    if (length == 1) return short_string(string->bytes[start]);
    if (length == 0) return short_string(EMPTY);
    if (length == string->value) return string;
    struct object *part = new_string(length, site);
    copy_bytes(part->bytes, string->bytes + start, length);
    return part;
}

static int is_value(const struct object *object) { return tag_of(object) - TAG_INT <= TAG_STRING - TAG_INT; }

int cool_equal(const struct object *a, const struct object *b) {
    if (!a || !b || !is_value(a) || a->value != b->value || tag_of(a) != tag_of(b)) return 0;
    if (tag_of(a) != TAG_STRING) return 1;
    const u64 *left = (const u64 *)a->bytes, *right = (const u64 *)b->bytes;
    long rest = a->value;
    for (; rest >= WORD_BYTES; rest -= WORD_BYTES)
        if (*left++ != *right++) return 0;
    /* What follows the last byte may be anything. */
    return rest == 0 || (*left ^ *right) << (64 - 8 * rest) == 0;
}

struct object *cool_copy(struct object *object, site site) {
    /* Nothing can tell a number or a string from its copy. */
    if (is_value(object)) return object;
    u64 size = size_of(object);
    struct object *copy = allocate(size, site);
    copy_words(copy, object, size);
    copy->header = header_for(tag_of(object));
    return copy;
}
