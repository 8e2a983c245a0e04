/* Tells how much input one read gives, and which of its arguments open as files. */
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    char input[100];
    printf("%zd bytes; ", read(0, input, sizeof input));
    for (int i = 1; i < count; i++) printf("%s %s; ", arguments[i], fopen(arguments[i], "r") ? "opens" : "does not");
}
