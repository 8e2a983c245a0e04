#include "../common.h"
#include "lzma.h"

/* A quick preset with hash chains, and the default one with binary trees and optimal parsing. */
int main(void) {
    static const struct { uint32_t preset; lzma_check check; } rounds[] = {{1, LZMA_CHECK_CRC32}, {6, LZMA_CHECK_CRC64}};
    size_t length;
    uint8_t *text = read_input(180000, &length), *packed = malloc(lzma_stream_buffer_bound(length)), *back = malloc(length);
    for (size_t i = 0; i < sizeof rounds / sizeof *rounds; i++) {
        lzma_options_lzma options;
        REQUIRE(!lzma_lzma_preset(&options, rounds[i].preset));
        /* A larger dictionary would only add the time to clear its tables. */
        options.dict_size = 1 << 19;
        lzma_filter filters[] = {{LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};
        size_t packed_length = 0;
        REQUIRE(lzma_stream_buffer_encode(filters, rounds[i].check, NULL, text, length, packed, &packed_length,
                                          lzma_stream_buffer_bound(length)) == LZMA_OK);
        for (int again = 0; again < 3; again++) {
            uint64_t memory = UINT64_MAX;
            size_t taken = 0, back_length = 0;
            REQUIRE(lzma_stream_buffer_decode(&memory, 0, NULL, packed, &taken, packed_length, back, &back_length, length) == LZMA_OK);
            REQUIRE(back_length == length && !memcmp(text, back, length));
        }
        printf("%u %zu %08x\n", rounds[i].preset, packed_length, checksum(packed, packed_length));
    }
    return 0;
}
