/* Prints the commonest words of its input. */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4096, SHOWN = 5 };

static struct entry {
    char word[28];
    int count;
} table[SLOTS];

static void count(const char *word) {
    unsigned hash = 0;
    for (const char *at = word; *at; at++)
        hash = hash * 31 + *at;
    for (int tries = 0; tries < SLOTS; tries++) {
        struct entry *entry = &table[(hash + tries) % SLOTS];
        if (entry->count == 0 || strcmp(entry->word, word) == 0) {
            strcpy(entry->word, word);
            entry->count++;
            return;
        }
    }
}

static int by_count(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    return a->count != b->count ? b->count - a->count : strcmp(a->word, b->word);
}

int main(void) {
    char word[sizeof table->word];
    size_t length = 0;
    for (int c = 0; c != EOF;) {
        c = getchar();
        if (isalpha(c)) {
            if (length + 1 < sizeof word)
                word[length++] = tolower(c);
        } else if (length > 0) {
            word[length] = '\0';
            count(word);
            length = 0;
        }
    }
    qsort(table, SLOTS, sizeof *table, by_count);
    for (int i = 0; i < SHOWN && table[i].count > 0; i++)
        printf("%4d %s\n", table[i].count, table[i].word);
}
