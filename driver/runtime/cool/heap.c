/* Hands out blocks, and serves the allocations that find their block full.
 *
 * Compiled code allocates by moving the first word of `cool_region`. The free blocks are a stack,
 * so that those of the nursery are used again while they are still in the cache. Before those come the
 * gaps between pinned objects, of which a deep recursion leaves many. */

#include "heap.h"

/* The back end reaches a far attribute from a base that may lie up to 2 KiB past it. That must still
 * hold the object. */
enum { LARGE_OBJECT_SLACK = 2048 };

struct heap heap;
struct region {
    u8 *next, *end;
} cool_region;

/* An object that does not fit in a rest of this size goes elsewhere, and leaves it to smaller ones (as in Immix). */
enum { KEPT_REST_BYTES = 256 };

/* Where such objects go, and the part of a recycled block that has not been looked at for gaps. */
static struct region overflow, unsearched;
static u64 young_count, search_start = 1;
static u32 first_free;

void start_heap(u8 *start, u64 size, int options) {
    /* Any object with an address in it may be remembered, and it has two words or more. */
    enum { PER_BLOCK = BLOCK_BYTES + sizeof(struct block) + 1 + sizeof(u32) * BLOCK_WORDS / 2 };
    heap.start = start;
    heap.capacity = size / PER_BLOCK;
    heap.blocks = (struct block *)start_of(heap.capacity);
    heap.remembered = (u32 *)(heap.blocks + heap.capacity);
    heap.states = (u8 *)(heap.remembered + heap.capacity * BLOCK_WORDS / 2);
    heap.frontier = 1;
    heap.is_stressed = options & STRESS, heap.is_timed = options & STATISTICS;
}

static u64 advance_frontier(u64 count) {
    if (count > heap.capacity - heap.frontier) cool_fail(OUT_OF_HEAP, 0, heap.site);
    return (heap.frontier += count) - count;
}

static u32 claim(u64 first, u64 length, enum state state) {
    heap.states[first] = state;
    heap.blocks[first].length = length;
    heap.used += length;
    return first;
}

u32 take_block(enum state state) {
    while (first_free != NO_BLOCK) {
        u64 block = first_free;
        first_free = heap.blocks[block].next_free;
        heap.blocks[block].is_listed = 0;
        if (heap.states[block] == FREE) return claim(block, 1, state);
    }
    return claim(advance_frontier(1), 1, state);
}

/* The search goes on from where the last one ended, or from where a run has been freed since. */
static u32 take_run(u64 length) {
    u64 first = search_start, end = first;
    while (end - first < length && end < heap.frontier)
        if (heap.states[end++] != FREE) first = end;
    if (end - first < length) advance_frontier(first + length - end);
    for (u64 tail = first + 1; tail < first + length; tail++) heap.states[tail] = TAIL, heap.blocks[tail].next = first;
    search_start = first + length;
    return claim(first, length, YOUNG);
}

void free_run(u64 first) {
    u64 length = heap.blocks[first].length;
    if (heap.is_stressed) poison(start_of(first), start_of(first + length));
    if (first < search_start) search_start = first;
    heap.used -= length;
    for (u64 index = first; index < first + length; index++) {
        struct block *block = &heap.blocks[index];
        heap.states[index] = FREE;
        if (!block->is_listed) block->is_listed = 1, block->next_free = first_free, first_free = index;
    }
}

/* Adds a run to the nursery, and gives its first block. */
static struct region add_to_nursery(u64 block) {
    make_young(block);
    young_count += heap.blocks[block].length;
    return (struct region){start_of(block), start_of(block + 1)};
}

static void close_region(struct region *region) {
    fill_gap(region->next, region->end);
    region->end = region->next;
}

/* Makes `cool_region` the next gap of the recycled block that has room, if there is one. */
static int find_gap(u64 size) {
    while (unsearched.next < unsearched.end) {
        struct object *object = (struct object *)unsearched.next;
        unsearched.next += size_of(object);
        if (object->header & IS_PINNED || unsearched.next < (u8 *)object + size) continue;
        cool_region = (struct region){(u8 *)object, unsearched.next};
        return 1;
    }
    return 0;
}

static struct region *find_room(u64 size) {
    if (cool_region.end - cool_region.next >= KEPT_REST_BYTES) {
        if (overflow.next + size > overflow.end) close_region(&overflow), overflow = add_to_nursery(take_block(YOUNG));
        return &overflow;
    }
    close_region(&cool_region);
    if (find_gap(size)) return &cool_region;
    if (heap.recyclable != NO_BLOCK) {
        u64 block = heap.recyclable;
        heap.recyclable = heap.blocks[block].next;
        unsearched = add_to_nursery(block);
        if (find_gap(size)) return &cool_region;
    }
    cool_region = add_to_nursery(take_block(YOUNG));
    return &cool_region;
}

struct object *cool_refill(u64 size, site site) {
    heap.site = site;
    if (young_count >= nursery_blocks()) {
        close_region(&cool_region), close_region(&overflow);
        unsearched.end = unsearched.next, young_count = 0;
        collect_with_registers_spilled();
    }
    if (size > BLOCK_BYTES) return (struct object *)add_to_nursery(take_run((size + LARGE_OBJECT_SLACK) / BLOCK_BYTES + 1)).next;
    struct region *region = find_room(size);
    struct object *object = (struct object *)region->next;
    region->next += size;
    /* The next allocation then comes here too. */
    if (heap.is_stressed) close_region(region);
    return object;
}
