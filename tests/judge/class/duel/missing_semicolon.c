#include <stdio.h>

int main(void) {
    puts("Play again!")
    return 0;
}
