/* The stress mode's check of the heap, before each collection. It finds an address that a lost root
 * has left dangling, and a store that the write barrier has missed. */

#include "heap.h"

/* As a header it has no class, and as an address it leads nowhere. */
#define POISON 0xdeadbeefdeadbeeful

void poison(u8 *start, u8 *end) {
    for (u64 *word = (u64 *)start; word != (u64 *)end; word++) *word = POISON;
}

static void require(int holds) {
    if (!holds) cool_fail(BROKEN_HEAP, 0, heap.site);
}

static int looks_like_object(const struct object *object) {
    /* The first list of addresses follows the pairs of all the tags. */
    u32 tag_count = class_shapes[1] / 2;
    return object->header & IS_HEADER && tag_of(object) < tag_count;
}

static int is_old(const struct object *object) { return heap.states[block_of(object)] == OLD || object->header & IS_PINNED; }

/* Gives how many of the objects in the block must be remembered. */
static u64 check_block(u64 index) {
    u64 unwatched = 0;
    for (u8 *next = start_of(index); next < start_of(index + 1);) {
        struct object *object = (struct object *)next;
        require(looks_like_object(object));
        next += size_of(object);
        const u32 *offset = addresses_in(object);
        unwatched += *offset && is_old(object) && !(object->header & IS_WATCHED);
        for (; *offset; offset++) {
            struct object *target = *field(object, *offset);
            u64 block = block_of(target);
            require((u64)target % WORD_BYTES == 0);
            if (block >= heap.capacity) continue;
            require((heap.states[block] == OLD || heap.states[block] == YOUNG) && looks_like_object(target));
            require(is_old(target) || !(object->header & IS_WATCHED));
        }
    }
    return unwatched;
}

void check_heap(void) {
    u64 unwatched = 0;
    close_survivors();
    for (u64 index = 1; index < heap.frontier; index++)
        if (heap.states[index] == YOUNG || heap.states[index] == OLD) unwatched += check_block(index);
    require(unwatched == heap.remembered_count);
}
