/* The duel as a student writes it. It is also the submission that the judges run, so it stands alone. */
#include <stdio.h>
#include <string.h>

static long long score_line(void) {
    long long score = 0;
    for (int c; (c = getchar()) != EOF && c != '\n';) {
        if (c >= 'a' && c <= 'z') score += strchr("aeiou", c) ? 1 : strchr("tnsrh", c) ? 2 : 3;
    }
    return score;
}

int main(void) {
    long long first = score_line();
    long long second = score_line();
    puts(first > second ? "Marjorie wins!" : first < second ? "John wins!" : "Play again!");
    return 0;
}
