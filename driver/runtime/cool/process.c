/* How a program starts and ends. It runs on a stack of its own, so that it has as much under every
 * system, and knows where that ends. */

#include "object.h"

enum { EXIT_GROUP = 94,  MMAP = 222, READ_AND_WRITE = 3, PRIVATE_ANONYMOUS_UNRESERVED = 0x4022 };

/* For the stack, the heap and the collector's tables together. The stack gets a share of that. */
#define MAX_BYTES (2816ul << 20)
#define MIN_BYTES (2ul << 20)
enum { STACK_SHARE = 11, PAGE_BYTES = 4096 };

/* This share of the stack is left for the calls that are not tested, and for the collector. */
enum { MARGIN_SHARE = 16 };

struct file {
    long first_site;
    const struct object *name;
};

const u32 *class_shapes;
static const struct object *const *class_names;
static const struct file *files;
static int options;
static u64 stack_limit;

/* Maps `*size` bytes, or else as many as the system gives. Pages take memory only once they are touched. */
static u8 *reserve(u64 *size) {
    for (; *size >= MIN_BYTES; *size = *size / 4 * 3 & -PAGE_BYTES) {
        long address = system_call(MMAP, 0, *size, READ_AND_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1);
        if (address > 0) return (u8 *)address;
    }
    cool_fail(OUT_OF_HEAP, 0, 0);
}

void *cool_start(const u32 *shapes, const struct object *const *names, const struct file *sources, int chosen) {
    class_shapes = shapes, class_names = names, files = sources, options = chosen;
    start_strings();
    start_streams();
    /* The interpreter makes objects itself, and has no stack in memory. */
    if (stack_pointer() == 0) return 0;

    u64 size = MAX_BYTES;
    u8 *bottom = reserve(&size), *top = bottom + (size / STACK_SHARE & -PAGE_BYTES);
    stack_limit = (u64)bottom + (top - bottom) / MARGIN_SHARE;
    start_heap(top, bottom + size - top, options);
    return top;
}

u64 cool_stack_limit(void) { return stack_limit; }

_Noreturn void end_process(int status) {
    for (;;) system_call(EXIT_GROUP, status, 0, 0, 0, 0);
}

static _Noreturn void finish(int status) {
    if (options & STATISTICS) print_statistics();
    flush();
    end_process(status);
}

_Noreturn void cool_exit(void) {
    turn_to_errors();
    finish(0);
}

_Noreturn void cool_fail(enum failure failure, u32 tag, site site) {
    static const char *const causes[] = {
        [DISPATCH_ON_VOID] = "dispatch on void",
        [CASE_ON_VOID] = "`case` on void",
        [NO_BRANCH] = "`case` has no branch for an object of class ",
        [DIVISION_BY_ZERO] = "division by zero",
        [ABORT] = "`abort` was called on an object of class ",
        [STACK_OVERFLOW] = "out of stack",
        [SUBSTR_OUT_OF_RANGE] = "`substr` out of range",
        [OUT_OF_HEAP] = "out of heap",
        [BROKEN_HEAP] = "the heap is broken, which is a fault of the compiler",
    };
    const struct file *file = files;
    while (file[1].first_site <= site) file++;
    turn_to_errors();
    cool_out_string(file->name);
    print(":");
    print_number(site - file->first_site + 1);
    print(": ");
    print(causes[failure]);
    if (failure == NO_BRANCH || failure == ABORT) cool_out_string(class_names[tag]);
    print("\n");
    finish(1);
}
