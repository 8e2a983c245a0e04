#include "cJSON.h"
#include "common.h"

static cJSON *make(int depth) {
    static const char *const words[] = {DATA("north", "id-4711"), DATA("line\nbreak", "C:\\temp"), DATA("a \"quoted\" word", "two\tcolumns"),
                                        DATA("caf\xc3\xa9", "Z\xc3\xbcrich"), DATA("a rather longer run of plain text", "user@example.org, on leave")};
    unsigned kind = depth > 2 ? next_random() % 2 : depth ? next_random() % 5 : 2 + next_random() % 3;
    if (kind > 1) return kind == 2 ? cJSON_CreateBool(next_random() & 1) : cJSON_CreateString(words[next_random() % 5]);
    cJSON *node = kind ? cJSON_CreateArray() : cJSON_CreateObject();
    for (int i = 0; i < 7; i++) {
        char key[] = {'k', 'e', 'y', '_', 'a' + i, 0};
        kind ? cJSON_AddItemToArray(node, make(depth - 1)) : cJSON_AddItemToObject(node, key, make(depth - 1));
    }
    return node;
}

int main(void) {
    cJSON *tree = make(DATA(6, 5));
    for (int round = 0; round < 2; round++) {
        char *text = round ? cJSON_Print(tree) : cJSON_PrintUnformatted(tree);
        cJSON *copy = cJSON_Parse(text);
        REQUIRE(copy && cJSON_Compare(tree, copy, 0));
        cJSON_Minify(text);
        printf("%zu %08x\n", strlen(text), checksum(text, strlen(text)));
        cJSON_Delete(copy);
        free(text);
    }
    return 0;
}
