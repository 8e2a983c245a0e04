#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include "common.h"
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"

enum { WIDTH = DATA(384, 272), HEIGHT = DATA(256, 168) };
static unsigned char picture[HEIGHT][WIDTH][3], small[150][230][3], file[1 << 20];
static int file_length;

static void append(void *unused, void *data, int length) {
    memcpy(file + file_length, data, length);
    file_length += length;
}

static void read_back(void) {
    int width, height, channels;
    unsigned char *pixels = stbi_load_from_memory(file, file_length, &width, &height, &channels, 3);
    REQUIRE(pixels);
    printf("%d %d %d %08x\n", file_length, width, height, checksum(pixels, width * height * 3));
    file_length = 0;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int c = 0; c < 3; c++)
                picture[y][x][c] = DATA((x * x + (c + 1) * y * y) / 300 + (x / 32 + y / 32) % 2 * 60 + next_random() % 6,
                                        x * y / (90 + 40 * c) + (x + 2 * y) / 23 % 3 * 35 + next_random() % 9);
    for (int quality = DATA(60, 50); quality <= 95; quality += 35) {
        REQUIRE(stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, 3, picture, quality));
        read_back();
    }
    REQUIRE(stbir_resize_uint8(**picture, WIDTH, HEIGHT, 0, **small, 230, 150, 0, 3));
    REQUIRE(stbi_write_png_to_func(append, NULL, 230, 150, 3, small, 0));
    read_back();
    return 0;
}
