/* Skips spaces, but a tab falls through to "every other letter". */
#include <stdio.h>

int main(void) {
    int totals[2] = {0, 0};
    for (int player = 0, c; player < 2 && (c = getchar()) != EOF;) {
        switch (c) {
        case '\n': player++; break;
        case ' ': break;
        case 'a': case 'e': case 'i': case 'o': case 'u': totals[player] += 1; break;
        case 't': case 'n': case 's': case 'r': case 'h': totals[player] += 2; break;
        default: totals[player] += 3;
        }
    }
    if (totals[0] == totals[1]) puts("Play again!");
    else puts(totals[0] > totals[1] ? "Marjorie wins!" : "John wins!");
}
