/* The heap is one range of addresses, cut into blocks. Objects fill a block from its start to its
 * end, so it can be walked; what is unused looks like a string. An object that is larger than a
 * block has a run of blocks to itself. */

#include "object.h"

enum { BLOCK_BYTES = 2048, BLOCK_WORDS = BLOCK_BYTES / WORD_BYTES };

/* The first block is never used, so its index ends a list. */
enum { NO_BLOCK };

enum state {
    FREE,
    YOUNG, /* The next collection moves or frees what is in it. */
    OLD,
    TAIL, /* Of a large object. */
};

/* A bit for each word of a block. */
enum { SET_PARTS = BLOCK_WORDS / 64 };
typedef u64 word_set[SET_PARTS];

struct block {
    word_set roots; /* During a collection: the words in it that the stack points to. */
    word_set pins;  /* The first word of each pinned object. */
    u32 next;       /* In the young, the recyclable or the survivors' blocks. A tail has its head here. */
    u32 next_free;
    u32 length;      /* Of its run. */
    u8 is_held;      /* During a collection: the stack points into it. */
    u8 has_pinned;   /* Some object in it is pinned. */
    u8 is_listed;    /* It is on the list of free blocks, though a large object may have taken it since. */
};

struct heap {
    u8 *start; /* The stack ends here. */
    u8 *states;
    struct block *blocks;
    u64 capacity; /* How many blocks there are. */
    u64 frontier; /* No block from here on has been used yet. */
    u64 used;     /* How many blocks are not free. */
    u32 young;    /* The first of their list. */
    u32 recyclable; /* The same for the old blocks that are mostly gaps between pinned objects. */
    /* The objects that may point to young ones, each as a count of words from `start`. */
    u32 *remembered;
    u64 remembered_count;
    int is_stressed, is_timed;
    site site; /* Of the allocation that is being served. */
};

extern struct heap heap;

static inline u64 block_of(const void *address) { return ((u64)address - (u64)heap.start) / BLOCK_BYTES; }

static inline u8 *start_of(u64 block) { return heap.start + block * BLOCK_BYTES; }

/* The offsets of the addresses in `object`, and then a zero. */
static inline const u32 *addresses_in(const struct object *object) {
    return class_shapes + class_shapes[2 * (u64)tag_of(object) + 1];
}

static inline struct object **field(struct object *object, u64 offset) {
    return (struct object **)((u8 *)object + offset);
}

/* Makes the unused bytes from `start` to `end` look like one object. */
static inline void fill_gap(u8 *start, u8 *end) {
    struct object *gap = (struct object *)start;
    if (start != end) gap->header = header_for(TAG_STRING), gap->value = end - start - WORD_BYTES;
}

static inline void make_young(u64 block) {
    heap.states[block] = YOUNG;
    heap.blocks[block].next = heap.young, heap.young = block;
}

/* heap.c */
u32 take_block(enum state);
void free_run(u64 first);

/* collector.c */
u64 nursery_blocks(void);
void close_survivors(void);

/* check.c */
void check_heap(void);
void poison(u8 *start, u8 *end);
