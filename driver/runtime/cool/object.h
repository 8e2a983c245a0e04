/* What the parts of Cool's runtime share: the form of an object, and the calls between them.
 * The front end's `layout.rs` and `runtime.rs` say the same from the other side. */

typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long u64;

enum { WORD_BYTES = 8 };

/* A header is a class's tag above these bits. */
enum {
    IS_HEADER = 1,  /* Without it, the first word is the address that the object has moved to. */
    IS_WATCHED = 2, /* The object is old, and not remembered: a store of an address must be reported. */
    IS_PINNED = 4,  /* The object is old, and stays where it is until the next major collection. */
    TAG_SHIFT = 3,
};

enum { TAG_OBJECT, TAG_INT, TAG_BOOL, TAG_STRING };

struct object {
    u32 header;
    int value;  /* A boxed number, the length of a string, or an attribute. */
    u8 bytes[]; /* Those of a string, or more attributes. */
};

/* A line of the source, counted from 0 through all its files. */
typedef int site;

enum failure {
    DISPATCH_ON_VOID,
    CASE_ON_VOID,
    NO_BRANCH,
    DIVISION_BY_ZERO,
    ABORT,
    STACK_OVERFLOW,
    SUBSTR_OUT_OF_RANGE,
    OUT_OF_HEAP,
    BROKEN_HEAP,
};

enum { STRESS = 1, STATISTICS = 2 };

/* For each tag, the size of its objects and an index in this same array. There the offsets of
 * their addresses are listed, and then a zero. */
extern const u32 *class_shapes;

static inline u32 tag_of(const struct object *object) { return object->header >> TAG_SHIFT; }

static inline u32 header_for(u32 tag) { return tag << TAG_SHIFT | IS_HEADER; }

static inline u64 string_size(u64 length) { return (length + 2 * WORD_BYTES - 1) & -WORD_BYTES; }

static inline u64 size_of(const struct object *object) {
    u64 tag = tag_of(object);
    return tag == TAG_STRING ? string_size((u32)object->value) : class_shapes[2 * tag];
}

/* `size` is a multiple of a word, and at least one. */
static inline void copy_words(void *to, const void *from, u64 size) {
    u64 *target = to;
    const u64 *source = from, *end = (const u64 *)((const u8 *)from + size);
    do *target++ = *source++;
    while (source != end);
}

/* machine.ir */
long system_call(long number, long a, long b, long c, long d, long e);
u64 stack_pointer(void);
struct object *allocate(u64 size, site);
void collect_with_registers_spilled(void);

/* heap.c and collector.c */
void start_heap(u8 *start, u64 size, int options);
void print_statistics(void);

/* strings.c */
void start_strings(void);
void copy_bytes(u8 *to, const u8 *from, u64 count);
struct object *new_string(u64 length, site);
struct object *cool_substr(struct object *string, int start, int length, site);

/* streams.c */
void start_streams(void);
void flush(void);
void turn_to_errors(void);
void print(const char *text);
void print_number(long number);
void cool_out_string(const struct object *string);

/* process.c */
_Noreturn void end_process(int status);
_Noreturn void cool_fail(enum failure, u32 tag, site);
