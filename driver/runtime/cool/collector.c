/* A generational, mostly-copying collector (after Bartlett), with no recursion (after Cheney).
 *
 * Any word on the stack that points into an object is taken for a root, and *pins* that object: it
 * stays where it is. So the optimiser may keep addresses wherever it likes, interior ones too. The
 * objects themselves are known exactly, and all others that are alive are copied. A minor collection
 * takes the young blocks, and a major one first calls every block young. Whatever survives is old.
 * A pinned object stays pinned until the next major collection, so that its block can be young again
 * while the gaps around it are filled.
 *
 * An old object is either watched, so that the program reports a store to it, or remembered. One
 * that the stack points to is never made watched. Compiled code relies on that: it tests an
 * object once, however many allocations follow while it holds it. */

#include "heap.h"

/* The nursery fits the second-level cache. */
enum { NURSERY_BLOCKS = (256 << 10) / BLOCK_BYTES };
/* A smaller gap would hold too few objects for the call that finds it. */
enum { USEFUL_GAP_BYTES = 64 };
/* Every collection reads the whole stack, so the nursery is at least this many times as large. */
enum { NURSERY_PER_STACK = 4 };
enum { MIN_MAJOR_BLOCKS = (8 << 20) / BLOCK_BYTES };
/* The heap grows by so many quarters between major collections. With the copies it stays under three times what lives. */
enum { GROWTH_QUARTERS = 3 };
enum { STRESSED_MINORS_PER_MAJOR = 7 };
enum { CLOCK_GETTIME = 113, MONOTONIC = 1 };

/* Where survivors go: a list of old blocks, which is filled from `next` up to `end`. */
static struct {
    u32 block;
    u8 *next, *end;
} survivors;

static u64 major_threshold, stack_blocks;

static struct {
    u64 minors, majors, total_pause, longest_pause;
} statistics;

u64 nursery_blocks(void) {
    u64 for_stack = NURSERY_PER_STACK * stack_blocks;
    return heap.is_stressed ? 0 : for_stack > NURSERY_BLOCKS ? for_stack : NURSERY_BLOCKS;
}

static void add_word(word_set set, u64 address) {
    u64 word = address % BLOCK_BYTES / WORD_BYTES;
    set[word / 64] |= 1ul << word % 64;
}

/* The lowest word of `bits`, which are one `part` of a set of the block `index`. */
static u8 *first_word(u64 index, u64 part, u64 bits) { return start_of(index) + WORD_BYTES * (64 * part + __builtin_ctzl(bits)); }

static void remember(struct object *object) {
    heap.remembered[heap.remembered_count++] = ((u8 *)object - heap.start) / WORD_BYTES;
}

static struct object *remembered(u64 index) { return (struct object *)(heap.start + WORD_BYTES * (u64)heap.remembered[index]); }

void cool_remember(struct object *object) {
    /* The program may have read the header before a collection that has remembered the object. */
    if (!(object->header & IS_WATCHED)) return;
    object->header &= ~IS_WATCHED;
    remember(object);
}

/* Keeps `object` in place. As a remembered one, it is then scanned. */
static void pin(struct object *object) {
    object->header = (object->header & ~IS_WATCHED) | IS_PINNED;
    struct block *block = &heap.blocks[block_of(object)];
    block->has_pinned = 1, add_word(block->pins, (u64)object);
    if (*addresses_in(object)) remember(object);
}

void close_survivors(void) { fill_gap(survivors.next, survivors.end); }

static void extend_survivors(void) {
    close_survivors();
    u32 block = take_block(OLD);
    heap.blocks[survivors.block].next = block;
    survivors.block = block, survivors.next = start_of(block), survivors.end = start_of(block + 1);
}

/* Gives the address that a young object has from now on. */
static inline __attribute__((always_inline)) struct object *evacuate(struct object *object) {
    u64 first = *(u64 *)object;
    if (!(first & IS_HEADER)) return (struct object *)first;
    if (first & IS_PINNED) return object;
    u64 size = size_of(object);
    if (__builtin_expect(survivors.next + size > survivors.end, 0)) {
        if (size > BLOCK_BYTES) return pin(object), object;
        extend_survivors();
    }
    u64 *copy = (u64 *)survivors.next;
    survivors.next += size;
    *copy = first | IS_WATCHED;
    for (u64 offset = WORD_BYTES; offset != size; offset += WORD_BYTES)
        *(u64 *)((u8 *)copy + offset) = *(u64 *)((u8 *)object + offset);
    return *(struct object **)object = (struct object *)copy;
}

static inline __attribute__((always_inline)) void scan(struct object *object) {
    for (const u32 *offset = addresses_in(object); *offset; offset++) {
        struct object **place = field(object, *offset);
        /* Void and the constants lie outside the heap. */
        u64 block = block_of(*place);
        if (block < heap.frontier && heap.states[block] == YOUNG) *place = evacuate(*place);
    }
}

/* Scans what is remembered and what has been copied, until neither gives more. */
static void trace(void) {
    if (survivors.block == NO_BLOCK) extend_survivors();
    u64 block = survivors.block, scanned = 0;
    u8 *next = survivors.next, *end = survivors.end;
    for (;;) {
        struct object *object = (struct object *)next;
        /* The end of one block may be the start of another, so the address alone does not tell. */
        if (next == survivors.next && block == survivors.block) {
            if (scanned == heap.remembered_count) return;
            object = remembered(scanned++);
        } else if (next == end) {
            block = heap.blocks[block].next, next = start_of(block), end = next + BLOCK_BYTES;
            continue;
        } else {
            next += size_of(object);
        }
        scan(object);
    }
}

/* The first block of the object that `word` points into, if it is an address of the heap. */
static u64 block_held_by(u64 word) {
    u64 block = block_of((void *)word);
    if (block >= heap.frontier || heap.states[block] == FREE) return NO_BLOCK;
    return heap.states[block] == TAIL ? heap.blocks[block].next : block;
}

static void note_roots(const u64 *roots) {
    for (const u64 *root = roots; root < (u64 *)heap.start; root++) {
        u64 index = block_held_by(*root);
        if (index == NO_BLOCK) continue;
        struct block *block = &heap.blocks[index];
        block->is_held = 1;
        if (heap.states[index] == YOUNG) add_word(block->roots, block->length > 1 ? 0 : *root);
    }
}

/* Pins each object of a young block that has a root in it. */
static void pin_held(u64 index) {
    struct object *object = (struct object *)start_of(index);
    u8 *end = (u8 *)object + size_of(object);
    for (u64 part = 0; part < SET_PARTS; part++) {
        u64 *roots = &heap.blocks[index].roots[part];
        for (; *roots; *roots &= *roots - 1) {
            u8 *root = first_word(index, part, *roots);
            while (end <= root) object = (struct object *)end, end += size_of(object);
            if (!(object->header & IS_PINNED)) pin(object);
        }
    }
}

/* Makes a gap of the bytes from `start` to `end`, and gives how many are worth allocating in. */
static u64 release(u8 *start, u8 *end) {
    if (heap.is_stressed) poison(start, end);
    fill_gap(start, end);
    return end - start >= USEFUL_GAP_BYTES ? end - start : 0;
}

/* Makes gaps of all but the pinned objects, so that a stray word can never bring one of those back. */
static void keep_pinned(u64 index) {
    u8 *gap = start_of(index), *end = gap + BLOCK_BYTES;
    u64 room = 0;
    for (u64 part = 0; part < SET_PARTS; part++) {
        for (u64 pins = heap.blocks[index].pins[part]; pins; pins &= pins - 1) {
            u8 *pinned = first_word(index, part, pins);
            room += release(gap, pinned);
            gap = pinned + size_of((struct object *)pinned);
        }
    }
    if (gap < end) room += release(gap, end);
    heap.states[index] = OLD;
    if (room >= BLOCK_BYTES / 2) heap.blocks[index].next = heap.recyclable, heap.recyclable = index;
}

static void unpin_all(u64 index) {
    for (u64 part = 0; part < SET_PARTS; part++)
        for (u64 *pins = &heap.blocks[index].pins[part]; *pins; *pins &= *pins - 1)
            ((struct object *)first_word(index, part, *pins))->header &= ~IS_PINNED;
    heap.blocks[index].has_pinned = 0;
}

/* Watches the remembered objects again, but for those that the stack may point to. */
static void forget(const u64 *roots) {
    u64 kept = 0;
    for (u64 index = 0; index < heap.remembered_count; index++) {
        struct object *object = remembered(index);
        if (heap.blocks[block_of(object)].is_held) heap.remembered[kept++] = heap.remembered[index];
        else object->header |= IS_WATCHED;
    }
    heap.remembered_count = kept;
    for (const u64 *root = roots; root < (u64 *)heap.start; root++) heap.blocks[block_held_by(*root)].is_held = 0;
}

static void condemn_old(void) {
    close_survivors();
    survivors.block = NO_BLOCK, survivors.next = survivors.end = 0;
    heap.remembered_count = 0, heap.recyclable = NO_BLOCK;
    for (u64 block = 1; block < heap.frontier; block++) {
        if (heap.blocks[block].has_pinned) unpin_all(block);
        if (heap.states[block] == OLD) make_young(block);
    }
}

static u64 nanoseconds(void) {
    long time[2] = {0, 0};
    system_call(CLOCK_GETTIME, MONOTONIC, (long)time, 0, 0, 0);
    return time[0] * 1000000000 + time[1];
}

/* `roots` is the lowest word of the stack that the program uses. */
__attribute__((noinline)) void collect(const u64 *roots) {
    u64 start = heap.is_timed ? nanoseconds() : 0;
    /* In a small address space, there must still be room for the copies. */
    u64 least = MIN_MAJOR_BLOCKS < heap.capacity / 4 ? MIN_MAJOR_BLOCKS : heap.capacity / 4;
    int is_major = heap.used >= major_threshold && heap.used >= least;
    if (heap.is_stressed) {
        is_major = statistics.minors >= STRESSED_MINORS_PER_MAJOR * (statistics.majors + 1);
        check_heap();
    }
    if (is_major) condemn_old();

    note_roots(roots);
    for (u64 block = heap.young; block != NO_BLOCK; block = heap.blocks[block].next)
        if (heap.blocks[block].is_held) pin_held(block);
    trace();
    forget(roots);
    while (heap.young != NO_BLOCK) {
        u64 block = heap.young;
        heap.young = heap.blocks[block].next;
        if (heap.blocks[block].has_pinned) keep_pinned(block);
        else free_run(block);
    }

    stack_blocks = ((u64 *)heap.start - roots) / BLOCK_WORDS;
    if (is_major) {
        major_threshold = heap.used + heap.used * GROWTH_QUARTERS / 4;
        statistics.majors++;
    } else {
        statistics.minors++;
    }
    if (heap.is_timed) {
        u64 pause = nanoseconds() - start;
        statistics.total_pause += pause;
        if (pause > statistics.longest_pause) statistics.longest_pause = pause;
    }
}

void print_statistics(void) {
    print("collections: "), print_number(statistics.minors), print(" minor, "), print_number(statistics.majors), print(" major\n");
    print("pauses: "), print_number(statistics.total_pause / 1000), print(" us in all, ");
    print_number(statistics.longest_pause / 1000), print(" us at most\n");
    print("peak of the heap: "), print_number(heap.frontier * BLOCK_BYTES >> 10), print(" KiB\n");
}
