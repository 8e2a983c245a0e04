#include "../common.h"
#include "jpeglib.h"

typedef struct { unsigned char *pixels; unsigned width, height; } Picture;

static struct jpeg_error_mgr errors;

/* The picture in `file`, at `eighths` / 8 of its size. */
static Picture decode(const unsigned char *file, size_t length, unsigned eighths) {
    struct jpeg_decompress_struct state = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, file, length);
    REQUIRE(jpeg_read_header(&state, TRUE) == JPEG_HEADER_OK);
    state.scale_num = eighths, state.scale_denom = 8;
    jpeg_start_decompress(&state);
    Picture picture = {malloc(3 * state.output_width * state.output_height), state.output_width, state.output_height};
    while (state.output_scanline < picture.height) {
        JSAMPROW row = picture.pixels + 3 * picture.width * state.output_scanline;
        jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
    jpeg_destroy_decompress(&state);
    return picture;
}

/* `picture`, `times` times across and down. */
static Picture tile(Picture picture, unsigned times) {
    size_t row = 3 * picture.width;
    Picture wall = {malloc(row * picture.height * times * times), picture.width * times, picture.height * times};
    for (size_t i = 0; i < wall.height * times; i++) memcpy(wall.pixels + i * row, picture.pixels + i / times % picture.height * row, row);
    return wall;
}

/* Saves a photograph in three usual ways, and opens each in full and as a thumbnail. */
int main(void) {
    static const struct { int quality, sampling; boolean is_optimised, is_progressive; } ways[] = {
        {DATA(75, 65), 2, FALSE, FALSE}, {DATA(93, 90), 1, TRUE, FALSE}, {DATA(85, 80), 2, TRUE, TRUE}};
    size_t length;
    unsigned char *given = read_input(1 << 20, &length);
    Picture picture = tile(decode(given, length, DATA(8, 6)), DATA(3, 2));
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        struct jpeg_compress_struct state = {.err = jpeg_std_error(&errors)};
        unsigned char *file = NULL;
        unsigned long file_length = 0;
        jpeg_create_compress(&state);
        jpeg_mem_dest(&state, &file, &file_length);
        state.image_width = picture.width, state.image_height = picture.height;
        state.input_components = 3, state.in_color_space = JCS_RGB;
        jpeg_set_defaults(&state);
        jpeg_set_quality(&state, ways[i].quality, TRUE);
        state.comp_info[0].h_samp_factor = state.comp_info[0].v_samp_factor = ways[i].sampling;
        state.optimize_coding = ways[i].is_optimised;
        if (ways[i].is_progressive) jpeg_simple_progression(&state);
        jpeg_start_compress(&state, TRUE);
        while (state.next_scanline < picture.height) {
            JSAMPROW row = picture.pixels + 3 * picture.width * state.next_scanline;
            jpeg_write_scanlines(&state, &row, 1);
        }
        jpeg_finish_compress(&state);
        jpeg_destroy_compress(&state);
        for (unsigned eighths = 8; eighths >= 2; eighths /= 4) {
            Picture back = decode(file, file_length, eighths);
            printf("%lu %u %u %08x\n", file_length, back.width, back.height, checksum(back.pixels, 3 * back.width * back.height));
            free(back.pixels);
        }
        free(file);
    }
    return 0;
}
