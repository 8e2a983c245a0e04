/* A string knows its length. A single character is never made into one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned state = 12345;

static int below(int limit) {
    state = state * 1103515245 + 12345;
    return abs((int)state / 256) % limit;
}

typedef struct { int length; char bytes[]; } String;

static String *join(const char *a, int a_length, const char *b, int b_length) {
    String *both = malloc(sizeof *both + a_length + b_length);
    both->length = a_length + b_length;
    memcpy(both->bytes, a, a_length);
    memcpy(both->bytes + a_length, b, b_length);
    return both;
}

/* It frees `text`. */
static String *append(String *text, const char *more, int length) {
    String *longer = join(text->bytes, text->length, more, length);
    free(text);
    return longer;
}

static String *spelt(int n) {
    const char *digit = &"0123456789"[n % 10];
    return n < 10 ? join(digit, 1, "", 0) : append(spelt(n / 10), digit, 1);
}

static String *reversed(const String *text) {
    String *result = join(text->bytes, 1, "", 0);
    for (int i = 1; i < text->length; i++) {
        String *longer = join(text->bytes + i, 1, result->bytes, result->length);
        free(result);
        result = longer;
    }
    return result;
}

static int palindromes(const String *line) {
    int count = 0;
    for (int start = 0, i = 0; i < line->length; i++) {
        if (line->bytes[i] != ' ') continue;
        String *word = join(line->bytes + start, i - start, "", 0), *other = reversed(word);
        count += memcmp(word->bytes, other->bytes, word->length) == 0;
        free(word), free(other);
        start = i + 1;
    }
    return count;
}

int main(void) {
    int lines, count = 0;
    if (scanf("%d", &lines) != 1) return 1;
    String *longest = join("", 0, "", 0);
    for (; lines > 0; lines--) {
        String *line = join("", 0, "", 0);
        for (int words = 5 + below(30); words > 0; words--) {
            String *word = spelt(below(100000));
            line = append(append(line, word->bytes, word->length), " ", 1);
            free(word);
        }
        count += palindromes(line);
        if (longest->length < line->length) free(longest), longest = line;
        else free(line);
    }
    printf("%d\n%.*s.\n", count, longest->length, longest->bytes);
}
